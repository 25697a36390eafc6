"""Which findings are new. A baseline and an earlier revision share this one idea of "the same"."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from nodevet.catalogue import SUCCESSORS
from nodevet.check.results import Result
from nodevet.check.secrecy import safe_text
from nodevet.check.subjects import NODE_GROUP
from nodevet.core.findings import Pinned
from nodevet.core.groups import grouped
from nodevet.core.records import NamedTuple
from nodevet.suppress.identity import KnownFinding

Claim = tuple[Result, KnownFinding]  # a present finding, for one of its objects
_Test = Callable[[KnownFinding, KnownFinding], bool]


class Record(NamedTuple):
    """Known findings, with what can be told of the change since. The tests take old, then new."""

    findings: Iterable[KnownFinding]
    is_same_deployment: _Test
    has_moved: _Test  # to another file
    is_renamed: _Test  # its object


def unaccounted(claims: list[Claim], record: Record) -> list[Claim]:
    """Each known finding hides one claim that has not outgrown it, the most alike first."""
    spare = dict(enumerate(record.findings))
    for likeness, is_fitting in _steps(record):
        if not (claims and spare):
            break
        alike = grouped(spare.items(), lambda item: likeness(item[1]))  # noqa: B023
        left = []
        for claim in claims:
            new = claim[1]
            fitting = (
                number
                for number, old in alike.get(likeness(new), ())
                if number in spare and is_fitting(old, new) and covers(old, new)
            )
            if (number := next(fitting, None)) is None:
                left.append(claim)
            else:
                del spare[number]
        claims = left
    return claims


_Step = tuple[Callable[[KnownFinding], Hashable], _Test]


def _steps(record: Record) -> Iterator[_Step]:
    stayed = record.is_same_deployment

    def got_its_name(old: KnownFinding, new: KnownFinding) -> bool:
        return "/" not in old.occurrence.object and stayed(old, new)

    def moved(old: KnownFinding, new: KnownFinding) -> bool:
        return stayed(old, new) and record.has_moved(old, new)

    def moved_with_its_name(old: KnownFinding, new: KnownFinding) -> bool:
        is_script = new.occurrence.object.startswith(NODE_GROUP)
        return is_script and old.occurrence.path != new.occurrence.path and moved(old, new)

    def renamed(old: KnownFinding, new: KnownFinding) -> bool:
        return "/" in old.occurrence.object and stayed(old, new) and record.is_renamed(old, new)

    yield lambda one: (one.occurrence, one.deployment, one.context), stayed
    yield lambda one: (one.occurrence, one.deployment), stayed
    yield lambda one: (one.occurrence.path, one.deployment, subject_of(one), one.context), stayed
    yield lambda one: (one.occurrence.path, one.deployment, subject_of(one)), stayed
    yield lambda one: (one.occurrence.path, subject_of(one)), stayed
    yield lambda one: one.occurrence._replace(object=_kind(one)), got_its_name
    yield lambda one: (one.deployment, one.occurrence.path.split("/")[-1], subject_of(one)), moved
    yield subject_of, moved
    # A script that stands alone is named after its file.
    yield lambda one: one.occurrence._replace(path="", object=_kind(one)), moved_with_its_name
    yield lambda one: (one.occurrence.rule, _kind(one), one.deployment, one.home), renamed
    yield lambda one: (one.occurrence.rule, _kind(one)), renamed


def _kind(known: KnownFinding) -> str:
    """An object that is migrated to a newer API stays itself."""
    kind = known.occurrence.object.partition("/")[0]
    return SUCCESSORS.get(kind, kind)


def subject_of(known: KnownFinding) -> tuple[str, str, str]:
    return known.occurrence.rule, _kind(known), known.occurrence.object.partition("/")[2]


def covers(old: KnownFinding, new: KnownFinding) -> bool:
    """Whether it is the same fault, and no worse. Early baselines lack `field` and `pinned`."""
    if old.field not in ("", new.field) and safe_text(old.field) != new.field:
        return False
    gained = new.advisories - old.advisories
    if new.pinned is None:
        if old.occurrence.digest != new.occurrence.digest:
            return False
    elif old.pinned and not _is_successor(old.pinned, new.pinned):
        return False
    elif old.pinned and gained and new.pinned.unproven_gains:
        has_advanced = _release(old.pinned) != _release(new.pinned)
        return has_advanced and gained.issubset(new.pinned.unproven_gains(old.pinned.version))
    is_graver = new.severity > old.severity or new.graded > old.graded or new.fails > old.fails
    return not (gained or is_graver)


def _is_successor(old: Pinned, new: Pinned) -> bool:
    """Dates and dotted versions have no order between them, as from AL2023 to Bottlerocket."""
    before, after = _release(old), _release(new)
    is_comparable = (len(before) > 2) == (len(after) > 2)
    return {*new.name.split()} <= {*old.name.split()} and (before <= after or not is_comparable)


def _release(pinned: Pinned) -> tuple[float, ...]:
    """A release follows its candidates."""
    main, _, candidate = pinned.version.rpartition("/")[2].partition("-")
    numbers = [tuple(map(int, re.findall(r"\d{1,9}", part))) for part in (main, candidate)]
    return (*numbers[0], *(numbers[1] or [float("inf")])) if numbers[0] else ()
