"""The disks that a class gives its nodes."""

from math import ceil

from nodevet.core.records import NamedTuple
from nodevet.core.trees import opened
from nodevet.core.units import quantity
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted

_GIB = 1024**3
_SMALLEST_VALID_SIZE = 10**9  # anything less has a unit that the schema rejects


class Volume(NamedTuple):
    """One of the `blockDeviceMappings`."""

    mapping: Value

    @property
    def device(self) -> str | None:
        return self.mapping.get("deviceName").string

    @property
    def label(self) -> str:
        return f"volume {quoted(self.device)}" if self.device else "a volume"

    @property
    def ebs(self) -> Value:
        return self.mapping.get("ebs")

    @property
    def size(self) -> Value:
        return self.ebs.get("volumeSize")

    @property
    def gib(self) -> int | None:
        """The size that EC2 is asked for: whole GiB, rounded up."""
        size = quantity(self.size)
        return ceil(size / _GIB) if size is not None and size >= _SMALLEST_VALID_SIZE else None


class Volumes:
    def __init__(self, written: Value, *, partial: bool) -> None:
        self.written = written
        mappings = (item for item in written.items if isinstance(item, Mapping))
        self.listed = [Volume(opened(item) if partial else item) for item in mappings]
        is_whole = isinstance(written, Sequence) and not written.open and not partial
        named = sum(volume.device is not None for volume in self.listed)
        self._all_devices_known = is_whole and named == len(written.items)

    def on(self, device: str) -> Volume | None:
        return next((volume for volume in self.listed if volume.device == device), None)

    def omit(self, device: str) -> bool:
        """Whether there are mappings, and certainly none for this device."""
        return bool(self.listed) and self._all_devices_known and self.on(device) is None
