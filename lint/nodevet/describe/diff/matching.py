"""Tells which object of one revision is which of the other, wherever its file has gone."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from typing import Any

from nodevet.core.groups import grouped
from nodevet.describe.diff.sides import Subject
from nodevet.describe.diff.stored import Object
from nodevet.describe.diff.values import differences, effective
from nodevet.expand.model import TargetKind

_Clue = Callable[[Subject[Any]], Hashable]

# The surest come first.
_SAME_DEPLOYMENT: tuple[_Clue, ...] = (
    lambda one: (one.deployment.name, one.name, one.file),
    lambda one: (one.deployment.name, one.name, one.key),
    lambda one: (one.deployment.name, one.name),
)


def matched(
    olds: list[Subject[Object]], news: list[Subject[Object]]
) -> Iterator[tuple[Subject[Object] | None, Subject[Object] | None]]:
    """Yield every object once, with its other self or None."""
    lasting = {one.deployment.name for one in olds} & {one.deployment.name for one in news}
    left = dict.fromkeys(olds), dict.fromkeys(news)

    def may_have_moved(old: Subject[Object], new: Subject[Object]) -> bool:
        """Two deployments that are both there before and after may be two clusters."""
        are_folders = old.deployment.kind is new.deployment.kind is TargetKind.FOLDER
        both_last = old.deployment.name in lasting and new.deployment.name in lasting
        return not both_last or (are_folders and old.key == new.key)

    for clue in _SAME_DEPLOYMENT:
        yield from _paired(*left, clue, lambda old, new: True)
    yield from _paired(*left, lambda one: one.name, may_have_moved)
    yield from _paired(*left, lambda one: (one.deployment.name, one.file), _may_be_named_alike)
    yield from ((old, None) for old in left[0])
    yield from ((None, new) for new in left[1])


def _paired(
    olds: dict[Subject[Object], None],
    news: dict[Subject[Object], None],
    clue: _Clue,
    allows: Callable[[Subject[Object], Subject[Object]], bool],
) -> Iterator[tuple[Subject[Object], Subject[Object]]]:
    """Take the pairs that share a clue out of both sides, the most alike first."""
    index = grouped(news, lambda new: (clue(new), new.object.patch))
    alike = ((old, new) for old in olds for new in index[clue(old), old.object.patch])
    pairs = [pair for pair in alike if allows(*pair)]
    for old, new in sorted(pairs, key=_likeness, reverse=True):
        if old in olds and new in news:
            del olds[old], news[new]
            yield old, new


def _likeness(pair: tuple[Subject[Object], Subject[Object]]) -> tuple[int, bool]:
    old, new = pair
    words = (_words(f"{one.deployment.name}/{one.file}") for one in pair)
    return len(next(words) & next(words)), old.key == new.key


@lru_cache(maxsize=4096)
def _words(place: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", place))


def _may_be_named_alike(old: Subject[Object], new: Subject[Object]) -> bool:
    if old.object.document.inferred or new.object.document.inferred:
        return False
    names = (effective(one.object.written.get("metadata", "name")) for one in (old, new))
    return not any(one.certain for one in differences(next(names), next(names)))
