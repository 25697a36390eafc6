"""What makes a finding the same one after lines have moved or a file was reformatted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from nodevet.check.results import Hit, Result
from nodevet.check.secrecy import safe_line
from nodevet.check.subjects import name_of, owner_of
from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.suppress.growth import Grade, Reach, Turnover, own_grade, reach_of, take

# Quotes, brackets, commas, dashes, escapes and the stars over a secret are not part of a word.
_NOT_CODE = regex(r"\\[nrt]|(?<!\S)#.*")
_WORD = regex(r"\w(?:[\w./@+-]*\w)?")
# Beyond this it is a script or a whole object, which may change without the finding being new.
_MOST_WORDS = 40
_LONGEST_CONTEXT = 500


class Occurrence(NamedTuple):
    """Equal occurrences are counted, never merged."""

    path: str
    rule: str
    object: str
    digest: str  # of the words that the finding points at


class Sighting(NamedTuple):
    occurrence: Occurrence
    grade: Grade
    context: str  # a digest of the lines around it, to tell which of equal occurrences is new
    reach: Reach  # a baseline does not record it


class Identities:
    """`name_path` gives the name by which a path is recorded."""

    def __init__(self, results: Sequence[Result], name_path: Callable[[str], str]) -> None:
        self._results = results
        self._name_path = name_path

    def sightings(self, results: Iterable[Result]) -> list[Sighting]:
        return [sighting for result in results for sighting in self._sightings(result)]

    def fingerprint(self, result: Result) -> str:
        return self._fingerprints[result]

    def new(
        self,
        accepted: Iterable[Sighting],
        earlier: Iterable[Sighting] = (),
        turnover: Turnover | None = None,
    ) -> list[Result]:
        """Return the results that neither a baseline nor a revision accounts for."""
        records = ((_grouped(accepted), None), (_grouped(earlier), turnover))
        fresh: set[Result] = set()
        for occurrence, claims in self.by_occurrence.items():
            surpluses = (_surplus(claims, record[occurrence], since) for record, since in records)
            least = min(surpluses, key=len)
            fresh.update(least)
        return [result for result in self._results if result in fresh]

    @cached_property
    def by_occurrence(self) -> dict[Occurrence, dict[Result, Sighting]]:
        claims: dict[Occurrence, dict[Result, Sighting]] = defaultdict(dict)
        for result in self._results:
            for sighting in self._sightings(result):
                claims[sighting.occurrence][result] = sighting
        return claims

    @cached_property
    def _fingerprints(self) -> dict[Result, str]:
        seen: Counter[Occurrence] = Counter()
        fingerprints = {}
        for result in self._results:
            occurrence = min(self._occurrences(result))
            seen[occurrence] += 1
            fingerprints[result] = _digest([*occurrence, str(seen[occurrence])], 32)
        return fingerprints

    def _sightings(self, result: Result) -> Iterator[Sighting]:
        by_object: dict[str, list[Hit]] = defaultdict(list)
        for hit in result.hits:
            owner = owner_of(hit.subject)
            by_object[name_of(owner) if owner else ""].append(hit)
        context = _context(result.span)
        for occurrence in self._occurrences(result):
            hits = by_object[occurrence.object]
            yield Sighting(occurrence, own_grade(hits), context, reach_of(hits))

    def _occurrences(self, result: Result) -> list[Occurrence]:
        """One for each object, so that another pool from the same template is a new finding."""
        path, digest = self._name_path(result.span.path), _digest(_words(result.finding.span), 12)
        return [Occurrence(path, result.rule.id, name, digest) for name in result.objects or [""]]


def united(first: Iterable[Sighting], second: Iterable[Sighting]) -> list[Sighting]:
    """Join two records of the same findings: the counts of an occurrence do not add up."""
    groups = _grouped(first)
    for occurrence, others in _grouped(second).items():
        groups[occurrence] = max(others, groups[occurrence], key=len)
    return [sighting for group in groups.values() for sighting in group]


def _grouped(sightings: Iterable[Sighting]) -> defaultdict[Occurrence, list[Sighting]]:
    groups = defaultdict(list)
    for sighting in sightings:
        groups[sighting.occurrence].append(sighting)
    return groups


def _surplus(
    claims: dict[Result, Sighting], known: list[Sighting], turnover: Turnover | None
) -> list[Result]:
    """Each known sighting hides one that has not outgrown it, first among the same lines."""

    def is_hidden(claim: Sighting, spare: list[Sighting]) -> bool:
        return take(
            spare,
            lambda one: (
                one.grade.covers(claim.grade)
                and (turnover is None or turnover.covers(one.reach, claim.reach))
            ),
        )

    near = defaultdict(list)
    for sighting in known:
        near[sighting.context].append(sighting)
    strangers = [one for one, claim in claims.items() if not is_hidden(claim, near[claim.context])]
    far = [sighting for group in near.values() for sighting in group]
    return [one for one in strangers if not is_hidden(claims[one], far)]


def _words(span: Span) -> list[str]:
    """Return the words of a place, sorted, since the order of keys means nothing."""
    file = span.file
    words: list[str] = []
    for number in range(span.line, file.position(span.end)[0] + 1):
        offset = file.line_starts[number - 1]
        words += _words_in(safe_line(file, number)[max(span.start - offset, 0) : span.end - offset])
        if len(words) > _MOST_WORDS:
            return []
    return sorted(words)


def _words_in(text: str) -> list[str]:
    return _WORD.findall(_NOT_CODE.sub(" ", text))


def _context(span: Span) -> str:
    file, line = span.file, span.line
    numbers = range(max(line - 1, 1), min(line + 1, len(file.line_starts)) + 1)
    lines = (safe_line(file, number)[:_LONGEST_CONTEXT] for number in numbers)
    return _digest([word for text in lines for word in _words_in(text)], 6)


def _digest(parts: Iterable[str], length: int) -> str:
    from hashlib import sha256  # loads OpenSSL, and the text report needs no digest

    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:length]
