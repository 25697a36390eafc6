"""Kubelet settings, which are a class's in v1 and a pool's before it."""

from nodevet.core.platforms import OS
from nodevet.core.units import quantity
from nodevet.core.values import Value

MIB = 1024**2


class Kubelet:
    def __init__(self, settings: Value, family: OS | None) -> None:
        self.settings = settings
        self.family = family  # for which Karpenter passes them on; None if it may not

    def reserved(self, field: str, resource: str, default: float | None = 0) -> float | None:
        """Return an entry of `kubeReserved` or `systemReserved` in bytes or cores, if known."""
        node = self.settings.get(field, resource)
        return default if node.absent else quantity(node)


def percentage(node: Value) -> float | None:
    """Return 5 for `5%`, and None for any other sort of value."""
    written = node.string or ""
    digits = written[:-1].replace(".", "", 1)
    is_share = written.endswith("%") and digits.isascii() and digits.isdigit()
    return float(written[:-1]) if is_share and float(written[:-1]) <= 100 else None
