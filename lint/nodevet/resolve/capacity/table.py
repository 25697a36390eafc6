"""The bundled instance types. A set of them is a bit mask over the rows, smallest row first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

from nodevet.core.facts import bundled_text


class InstanceType:
    def __init__(self, cells: dict[str, str]) -> None:
        self.cells = cells  # by column; an empty one is a label that the type lacks
        self.name = cells["name"]
        self.arch = cells["arch"]
        self.cpu = int(cells["cpu"])
        self.memory_mib = int(cells["memory"])

    @property
    def eni_limit(self) -> int:
        """How many pods get an address without prefix delegation."""
        if not self.cells["default_card_enis"]:  # a few types come with only the result
            return int(self.cells["allocatable_pods"])
        return int(self.cells["default_card_enis"]) * (int(self.cells["ipv4_per_eni"]) - 1) + 2


class InstanceSet:
    """Some rows of the table. They come in order of memory, then vCPUs, then name."""

    __slots__ = ("mask",)

    def __init__(self, mask: int = 0) -> None:
        self.mask = mask

    @staticmethod
    def everything() -> InstanceSet:
        return InstanceSet((1 << len(_table()[1])) - 1)

    def __and__(self, other: InstanceSet) -> InstanceSet:
        return InstanceSet(self.mask & other.mask)

    def __or__(self, other: InstanceSet) -> InstanceSet:
        return InstanceSet(self.mask | other.mask)

    def __sub__(self, other: InstanceSet) -> InstanceSet:
        return InstanceSet(self.mask & ~other.mask)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, InstanceSet) and self.mask == other.mask

    def __hash__(self) -> int:
        return hash(self.mask)

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __iter__(self) -> Iterator[InstanceType]:
        return map(_instance_type, set_bits(self.mask))

    @property
    def names(self) -> list[str]:
        return [one.name for one in self]

    @property
    def smallest(self) -> InstanceType | None:
        return next(iter(self), None)

    @property
    def accelerated(self) -> InstanceSet:
        """Those with a GPU or another accelerator."""
        return self - self.having("gpu_name", None).having("accelerator_name", None)

    def having(self, column: str, *values: str | None) -> InstanceSet:
        """Keep those with one of these values. None stands for a label that is not there."""
        masks = _masks(column)
        return InstanceSet(self.mask & sum(masks.get(value, 0) for value in set(values)))

    def where(self, column: str, accepts: Callable[[str], bool]) -> InstanceSet:
        """Keep those that have the label, with an accepted value."""
        values = (value for value in _masks(column) if value is not None and accepts(value))
        return self.having(column, *values)

    def values(self, column: str) -> list[str]:
        """Return the distinct values of a label among them."""
        masks = _masks(column).items()
        return [value for value, mask in masks if value is not None and mask & self.mask]


def set_bits(mask: int) -> Iterator[int]:
    """Yield the positions of the ones, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def names_without_labels() -> list[str]:
    """The types that are only known to exist. No set holds them."""
    header, *rows = _rows()
    name, cpu = map(header.index, ("name", "cpu"))
    return [row[name] for row in rows if not row[cpu]]


@cache
def _rows() -> list[list[str]]:
    import csv  # a scan with no pool never gets here

    return list(csv.reader(bundled_text("facts/instance-types.csv").splitlines()))


@cache
def _table() -> tuple[list[str], list[list[str]]]:
    header, *rows = _rows()
    name, cpu, memory = map(header.index, ("name", "cpu", "memory"))
    whole = (row for row in rows if row[cpu])
    return header, sorted(whole, key=lambda row: (int(row[memory]), int(row[cpu]), row[name]))


@cache
def _instance_type(position: int) -> InstanceType:
    header, rows = _table()
    return InstanceType(dict(zip(header, rows[position], strict=True)))


@cache
def _masks(column: str) -> dict[str | None, int]:
    header, rows = _table()
    cell = header.index(column)
    blank = "" if column == "hypervisor" else None  # metal has that label, with an empty value
    masks: dict[str | None, int] = {}
    for position, row in enumerate(rows):
        value = row[cell] or blank
        masks[value] = masks.get(value, 0) | 1 << position
    return masks
