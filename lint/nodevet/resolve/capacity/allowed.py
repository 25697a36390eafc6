"""The values that requirements leave for one label, combined as Karpenter combines them."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf

from nodevet.core.patterns import regex

_INTEGER = regex(r"[+-]?[0-9]{1,18}")


def as_integer(value: str) -> int | None:
    return int(value) if _INTEGER.fullmatch(value) else None


@dataclass(frozen=True, slots=True)
class Allowed:
    """Either the values in `only`, or all within the bounds but `excluded`. False if none."""

    only: frozenset[str] | None = None
    excluded: frozenset[str] = frozenset()
    low: float = -inf
    high: float = inf

    @staticmethod
    def of(*values: str) -> Allowed:
        return Allowed(frozenset(values))

    def __contains__(self, value: str) -> bool:
        if self.only is not None:
            return value in self.only
        if value in self.excluded:
            return False
        if not self._is_bounded:
            return True
        number = as_integer(value)
        return number is not None and self.low <= number <= self.high

    def __and__(self, other: Allowed) -> Allowed:
        if self.only is not None:
            return Allowed(frozenset(value for value in self.only if value in other))
        if other.only is not None:
            return other & self
        bounds = Allowed(low=max(self.low, other.low), high=min(self.high, other.high))
        excluded = self.excluded | other.excluded
        if bounds._is_bounded:
            excluded = frozenset(value for value in excluded if value in bounds)
        return Allowed(None, excluded, bounds.low, bounds.high)

    def __bool__(self) -> bool:
        if self.only is not None:
            return bool(self.only)
        return self.high - self.low >= len(set(map(as_integer, self.excluded)))

    def __le__(self, other: Allowed) -> bool:
        if self.only is not None:
            return all(value in other for value in self.only)
        if other.only is not None:
            inside = {as_integer(value) for value in other.only if value in self}
            return self.high - self.low < len(inside) + len(self.excluded)
        is_within = other.low <= self.low and self.high <= other.high
        return is_within and not any(value in self for value in other.excluded)

    @property
    def admits_absence(self) -> bool:
        """Whether a node without the label passes.

        Karpenter asks this of the combined requirement: with no value left it counts as
        `DoesNotExist`, and with any value excluded as `NotIn`.
        """
        return bool(self.excluded) or not self

    @property
    def _is_bounded(self) -> bool:
        return self.low > -inf or self.high < inf


ANYTHING = Allowed()
