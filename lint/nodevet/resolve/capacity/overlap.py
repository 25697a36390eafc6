"""Finds pools that can launch the same node, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from nodevet.resolve.capacity.pool import Capacity
from nodevet.resolve.capacity.table import set_bits


def overlaps(capacities: Sequence[Capacity]) -> Iterator[tuple[int, int]]:
    """For each pool that overlaps an earlier one, yield the first such position and its own."""
    # Masks of the pools so far that list values for a key, and of those that list a certain value.
    listing: dict[str, int] = defaultdict(int)
    allowing: dict[tuple[str, str], int] = defaultdict(int)
    for position, capacity in enumerate(capacities):
        bit = 1 << position
        possible = bit - 1
        for key, allowed in capacity.allowed_by_key.items():
            if allowed.only:
                sharing = reduce(or_, (allowing[key, value] for value in allowed.only))
                possible &= sharing | ~listing[key]
                listing[key] |= bit
                for value in allowed.only:
                    allowing[key, value] |= bit
        for earlier in set_bits(possible):
            if _share_a_node(capacities[earlier], capacity):
                yield earlier, position
                break


def _share_a_node(first: Capacity, second: Capacity) -> bool:
    if not first.launchable & second.launchable:
        return False
    keys = first.allowed_by_key.keys() & second.allowed_by_key.keys()
    pairs = ((first.allowed(key), second.allowed(key)) for key in keys)
    return all(one & other or (one.admits_absence and other.admits_absence) for one, other in pairs)
