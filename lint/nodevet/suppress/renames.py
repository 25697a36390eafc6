"""Follows findings into renamed files, whether or not Git has been told of the move."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sized

from nodevet.check.subjects import NODE_GROUP
from nodevet.core.groups import grouped
from nodevet.suppress.identity import KnownFinding, Occurrence


def after_renames(
    old: Iterable[KnownFinding],
    current: Mapping[Occurrence, Sized],
    *,
    existed: Callable[[str], bool],
    exists: Callable[[str], bool],
) -> list[KnownFinding]:
    """Move each known finding whose file is gone to a like finding in a file that is new."""
    unclaimed = Counter({occurrence: len(found) for occurrence, found in current.items()})
    arrivals = grouped((one for one in unclaimed if not existed(one.path)), _likeness)
    followed = []
    for known in old:
        occurrence = known.occurrence
        if not exists(occurrence.path):
            free = [one for one in arrivals[_likeness(occurrence)] if unclaimed[one] > 0]
            occurrence = _most_like(occurrence, free)
            unclaimed[occurrence] -= 1
        followed.append(known._replace(occurrence=occurrence))
    return followed


def _likeness(occurrence: Occurrence) -> Occurrence:
    """A script that stands alone is named after its file, so its name may have changed too."""
    name = NODE_GROUP if occurrence.object.startswith(NODE_GROUP) else occurrence.object
    return occurrence._replace(path="", object=name)


def _most_like(old: Occurrence, candidates: list[Occurrence]) -> Occurrence:
    parts = set(old.path.split("/"))
    return max(candidates, key=lambda one: len(parts & set(one.path.split("/"))), default=old)
