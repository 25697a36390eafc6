"""The answer of `nodevet diff`."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

from nodevet.core.diagnostics import Skipped
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.resolve.capacity.changes import Extent
from nodevet.resolve.disruption.budgets import Allowance
from nodevet.resolve.inventory.matching import Hit
from nodevet.resolve.objects import KarpenterObject


class Effect(StrEnum):
    """The gravest comes first."""

    REMOVED = "removed"
    REPLACES_ALL = "replaces-all"
    REPLACES_SOME = "replaces-some"
    UNKNOWN = "unknown"
    ADDED = "added"
    NONE = "none"

    @staticmethod
    def of(extent: Extent) -> Effect:
        return (Effect.NONE, Effect.UNKNOWN, Effect.REPLACES_SOME, Effect.REPLACES_ALL)[extent]

    @property
    def ends_nodes(self) -> bool:
        return self in (Effect.REMOVED, Effect.REPLACES_ALL, Effect.REPLACES_SOME)


class Cause(NamedTuple):
    extent: Extent
    owner: str  # "EC2NodeClass `default`"
    field: str  # `spec.userData`; empty if no one field is the cause
    change: str  # follows the field: "changes from `1h` to `2h`". It holds no secret.
    span: Span
    in_revision: bool = False  # the place is the revision's, as the work tree has none

    def at_most(self, extent: Extent, doubt: str) -> Cause:
        if self.extent <= extent:
            return self
        return self._replace(extent=extent, change=f"{self.change}, {doubt}")


def extent_of(causes: Iterable[Cause]) -> Extent:
    return max((cause.extent for cause in causes), default=Extent.NONE)


class Pace(NamedTuple):
    summary: str
    minutes: dict[Allowance, int]  # of a week; empty if budgets have no say
    span: Span | None = None  # None: no budget is written


class Package(NamedTuple):
    name: str
    before: tuple[str, ...]  # several if the images differ; none if it is not known
    after: tuple[str, ...]


class Software(NamedTuple):
    packages: list[Package]
    gained: list[Hit]
    lost: list[Hit]
    comparable: bool  # False: one side's packages are not known, so `gained` may not be new


class Impact(NamedTuple):
    """What the change does to one pool or class."""

    name: str
    object: KarpenterObject  # the work tree's, else the revision's
    effect: Effect
    causes: list[Cause]
    paths: frozenset[str]  # the files that make it and its class, on either side
    pace: Pace | None = None
    software: Software | None = None
    types_gained: tuple[str, ...] = ()
    types_lost: tuple[str, ...] = ()


class BlastRadius(NamedTuple):
    pools: list[Impact]
    classes: list[Impact]  # those that no visible pool uses; their pools may be kept elsewhere
    unread: list[Skipped]  # files that changed, and that one side could not read in full
    lost: list[str]  # deleted files that cannot be read, and are likely to have held pools
