"""Works out what some requirements allow. A term that is not wholly known removes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cache, lru_cache, reduce
from itertools import combinations
from math import comb
from operator import and_
from typing import TypeVar

from nodevet.core.records import NamedTuple
from nodevet.resolve.capacity import labels
from nodevet.resolve.capacity.allowed import ANYTHING, Allowed, as_integer
from nodevet.resolve.capacity.requirements import COMPARISONS, Term
from nodevet.resolve.capacity.table import InstanceSet

_OTHER_CLOUDS_ARCHITECTURES = ("arm", "ppc64le", "riscv64", "s390x")
_Set = TypeVar("_Set", Allowed, InstanceSet)

_MOST_COMBINATIONS = 5000


class Clash(Enum):
    NO_VALID_VALUE = auto()  # for capacity type, architecture or OS
    MISPLACED_VALUES = auto()  # all that one `In` lists belongs to other keys
    NO_VALUE = auto()  # for another label that every node has
    NO_INSTANCE_TYPE = auto()
    NO_OPTIONAL_VALUE = auto()  # for an instance label that some types lack: only those launch
    NO_CUSTOM_VALUE = auto()


class Solution(NamedTuple):
    allowed: dict[str, Allowed]  # by key
    candidates: InstanceSet
    open_ended: bool
    narrowable: bool  # an unknown value may remove candidates
    clash: Clash | None  # the gravest one
    culprits: tuple[int, ...]  # the positions of the fewest terms that cause it


@lru_cache(maxsize=4096)
def solve(terms: tuple[Term, ...], prefix: str | None) -> Solution:
    """`prefix` is that of the provider's instance labels; None if the table does not apply."""
    by_key: dict[str, dict[int, Allowed]] = defaultdict(dict)
    for position, term in enumerate(terms):
        if (own := term.allowed) is not None:
            by_key[term.key][position] = own
    allowed = {key: reduce(and_, sets.values()) for key, sets in by_key.items()}
    clashes = list(_clashes_on_keys(terms, by_key, prefix))
    candidates, open_ended, narrowable = InstanceSet(), True, False
    if prefix is not None:
        selecting = [(c, term) for term in terms if (c := labels.column_of(term.key, prefix))]
        matches = _matches(terms, allowed, prefix)
        candidates = reduce(and_, matches.values(), InstanceSet.everything())
        wanted = by_column(allowed, prefix)
        open_ended = _is_open_ended(selecting, wanted)
        clashes += _misplaced(terms, prefix)
        narrowable = any(term.allowed is None for _, term in selecting)
        if not candidates and not open_ended:
            from nodevet.resolve.capacity.unlisted import unlisted_meeting

            open_ended = bool(unlisted_meeting(wanted))
        if not candidates and not open_ended:
            clashes.append((Clash.NO_INSTANCE_TYPE, _without_type(terms, matches, prefix)))
    clash, culprits = min(clashes, key=lambda one: (one[0].value, len(one[1])), default=(None, ()))
    return Solution(allowed, candidates, open_ended, narrowable, clash, culprits)


def by_column(allowed: Mapping[str, Allowed], prefix: str | None) -> dict[str, Allowed]:
    return {c: values for key, values in allowed.items() if (c := labels.column_of(key, prefix))}


def _misplaced(terms: tuple[Term, ...], prefix: str) -> Iterator[tuple[Clash, tuple[int, ...]]]:
    """Find lists that nothing could meet, whatever types and zones AWS may add."""
    for position, term in enumerate(terms):
        place = labels.column_of(term.key, prefix) or term.key
        if term.operator != "In" or term.allowed is None:
            continue
        if place in labels.NAME_SHAPES and types_with(place, term.allowed, False):
            continue
        if place in labels.NAME_SHAPES or place in labels.PLACEMENT:
            if all(labels.mistaken_for(place, value) for value in term.values):
                yield Clash.MISPLACED_VALUES, (position,)
            elif place in labels.NAME_SHAPES and not _opens(place, term, {}):
                yield Clash.NO_INSTANCE_TYPE, (position,)


@lru_cache(maxsize=4096)
def types_with(column: str, allowed: Allowed, or_without: bool) -> InstanceSet:
    """Return the types whose label has an allowed value, and perhaps those that lack the label."""
    everything = InstanceSet.everything()
    if allowed.only is None:
        found = everything.where(column, allowed.__contains__)
    else:
        found = everything.having(column, *allowed.only)
    return found | everything.having(column, None) if or_without else found


def _matches(
    terms: tuple[Term, ...], allowed: dict[str, Allowed], prefix: str
) -> dict[int, InstanceSet]:
    """Return the types that each term admits. Those without its label depend on its fellows."""
    unsure = {term.key for term in terms if term.allowed is None and term.operator == "NotIn"}
    lenient = {key for key, left in allowed.items() if left.admits_absence}
    lenient |= {key for key in unsure if key in allowed and allowed[key].only is None}
    return {
        position: types_with(column, own, term.key in lenient)
        for position, term in enumerate(terms)
        if (column := labels.column_of(term.key, prefix)) and (own := term.allowed) is not None
    }


def _without_type(
    terms: tuple[Term, ...], matches: dict[int, InstanceSet], prefix: str
) -> tuple[int, ...]:
    """Return terms that leave no type by themselves: one may lean on a fellow with its key."""

    def leave_none(positions: Iterable[int]) -> bool:
        own = tuple(terms[at] for at in positions)
        allowed: dict[str, Allowed] = {}
        for term in own:
            if term.allowed is not None:
                allowed[term.key] = allowed.get(term.key, ANYTHING) & term.allowed
        return not reduce(and_, _matches(own, allowed, prefix).values(), InstanceSet.everything())

    fewest = _smallest_conflict(matches, InstanceSet.everything())
    if leave_none(fewest):
        return fewest
    keys = {terms[at].key for at in fewest}
    needed = [at for at in matches if terms[at].key in keys]
    for position in tuple(needed):
        if leave_none(rest := [at for at in needed if at != position]):
            needed = rest
    return tuple(needed)


def _clashes_on_keys(
    terms: tuple[Term, ...], by_key: dict[str, dict[int, Allowed]], prefix: str | None
) -> Iterator[tuple[Clash, tuple[int, ...]]]:
    for key, sets in by_key.items():
        culprits = _contradiction(terms, sets)
        if key in labels.VALID_VALUES:
            valid = labels.VALID_VALUES[key]
            if key == labels.ARCH and prefix is None:
                valid += _OTHER_CLOUDS_ARCHITECTURES
            invalid = _smallest_conflict(sets, Allowed.of(*valid))
            if invalid and (not culprits or len(invalid) < len(culprits)):
                yield Clash.NO_VALID_VALUE, invalid
        if culprits:
            yield _clash_on(key, prefix), culprits


def _contradiction(terms: tuple[Term, ...], sets: dict[int, Allowed]) -> tuple[int, ...]:
    """Return the terms of one key that ask for a value and leave none."""
    if len(sets) < 2:
        return ()
    demanding = [at for at in sets if terms[at].operator in ("In", *COMPARISONS)]
    forbidding = [at for at in sets if terms[at].operator == "DoesNotExist"]
    if not demanding:
        return ()
    if forbidding:
        return tuple(sorted((demanding[0], forbidding[0])))
    return _smallest_conflict(sets, ANYTHING)


def _clash_on(key: str, prefix: str | None) -> Clash:
    if column := labels.column_of(key, prefix):
        is_optional = InstanceSet.everything().having(column, None)
        return Clash.NO_OPTIONAL_VALUE if is_optional else Clash.NO_VALUE
    is_universal = key in (labels.INSTANCE_TYPE, *labels.VALID_VALUES, *labels.PLACEMENT)
    return Clash.NO_VALUE if is_universal else Clash.NO_CUSTOM_VALUE


def _is_open_ended(selecting: list[tuple[str, Term]], wanted: dict[str, Allowed]) -> bool:
    if any(_opens(column, term, wanted) for column, term in selecting):
        return True
    # A placeholder may name a type that the table lacks, unless the families are fixed anyway.
    lists = [(column, term) for column, term in selecting if term.operator in ("In", None)]
    if any(column in ("name", "family") and term.allowed is not None for column, term in lists):
        return False
    return any(column in labels.NAME_SHAPES and term.allowed is None for column, term in lists)


def _opens(column: str, term: Term, wanted: dict[str, Allowed]) -> bool:
    """Whether it asks for a type beyond the table, whose name the other terms do not rule out."""
    if column == "generation":
        listed = map(as_integer, term.values if term.operator == "In" else ())
        lowest = ANYTHING.low if term.allowed is None else term.allowed.low
        return any(one and one > _newest_generation() for one in (lowest, *listed))
    if term.operator != "In":
        return False
    if column not in labels.NAME_SHAPES:
        return column == "cpu_manufacturer" and "apple" in term.values  # the table has no Mac
    everything = InstanceSet.everything()
    unlisted = (value for value in term.values if not everything.having(column, value))
    return any(
        all(own in wanted.get(at, ANYTHING) for at, own in labels.spelt_by(column, value).items())
        for value in unlisted
        if labels.is_well_formed(column, value)
    )


@cache
def _newest_generation() -> int:
    return max(map(int, InstanceSet.everything().values("generation")))


def _smallest_conflict(sets: Mapping[int, _Set], whole: _Set) -> tuple[int, ...]:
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
