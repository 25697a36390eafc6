"""Finds the fewest sets, among many, that have nothing in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import combinations
from math import comb
from operator import and_
from typing import TypeVar

from nodevet.resolve.capacity.allowed import Allowed
from nodevet.resolve.capacity.table import InstanceSet

_Set = TypeVar("_Set", Allowed, InstanceSet)

_MOST_COMBINATIONS = 5000


def smallest_conflict(sets: Mapping[int, _Set], whole: _Set) -> tuple[int, ...]:
    """Return the keys of the fewest sets that share nothing of `whole`; none if all share some.

    With too many combinations to try, the answer is one from which no set can be dropped.
    """

    def shared(keys: Iterable[int]) -> _Set:
        return reduce(and_, (sets[key] for key in keys), whole)

    if shared(sets):
        return ()
    needed: list[int] = []
    while left := shared(needed):
        for key, one in sets.items():
            if not (left := left & one):
                needed.append(key)
                break
    for size in range(1, len(needed)):
        if comb(len(sets), size) > _MOST_COMBINATIONS:
            break
        for keys in combinations(sets, size):
            if not shared(keys):
                return keys
    return tuple(sorted(needed))
