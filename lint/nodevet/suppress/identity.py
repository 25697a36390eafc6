"""What makes a finding the same one after lines have moved or a file was reformatted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from nodevet.check.results import Result
from nodevet.check.secrecy import safe_line
from nodevet.core.findings import Severity
from nodevet.core.patterns import regex
from nodevet.core.source import Span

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
    severity: Severity  # as the rule gave it, so that settings do not disturb a baseline
    context: str  # a digest of the lines around it, to tell which of equal occurrences is new


class Identities:
    """`name_path` gives the name by which a path is recorded."""

    def __init__(self, results: Sequence[Result], name_path: Callable[[str], str]) -> None:
        self._results = results
        self._name_path = name_path

    def sightings(self, results: Iterable[Result]) -> list[Sighting]:
        return [
            Sighting(occurrence, _own_severity(result), _context(result.span))
            for result in results
            for occurrence in self._occurrences(result)
        ]

    def fingerprint(self, result: Result) -> str:
        return self._fingerprints[result]

    def new(self, *records: Iterable[Sighting]) -> list[Result]:
        """Return the results that the records do not account for. Each sighting hides one."""
        known = [_grouped(record) for record in records]
        fresh: set[Result] = set()
        for occurrence, claimants in self.by_occurrence.items():
            mildest = min(map(_own_severity, claimants))  # a finding that grew worse is new
            contexts = (
                [one.context for one in record[occurrence] if one.severity >= mildest]
                for record in known
            )
            fresh.update(_surplus(claimants, max(contexts, key=len)))
        return [result for result in self._results if result in fresh]

    @cached_property
    def by_occurrence(self) -> dict[Occurrence, list[Result]]:
        results = defaultdict(list)
        for result in self._results:
            for occurrence in self._occurrences(result):
                results[occurrence].append(result)
        return results

    @cached_property
    def _fingerprints(self) -> dict[Result, str]:
        seen: Counter[Occurrence] = Counter()
        fingerprints = {}
        for result in self._results:
            occurrence = min(self._occurrences(result))
            seen[occurrence] += 1
            fingerprints[result] = _digest([*occurrence, str(seen[occurrence])], 32)
        return fingerprints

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


def _own_severity(result: Result) -> Severity:
    return result.finding.severity or result.rule.severity


def _surplus(claimants: list[Result], contexts: list[str]) -> list[Result]:
    count = len(claimants) - len(contexts)
    if count <= 0 or not contexts:
        return claimants if count > 0 else []
    left = Counter(contexts)
    strangers = []
    for result in claimants:
        context = _context(result.span)
        left[context] -= 1
        if left[context] < 0:
            strangers.append(result)
    return strangers[-count:]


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
