"""What makes a finding the same one after lines have moved or a file was reformatted."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from nodevet.check.results import Result
from nodevet.check.secrecy import safe_line
from nodevet.core.source import Span

# Quotes, brackets, commas, dashes, escapes and the stars over a secret are not part of a word.
_NOT_CODE = re.compile(r"\\[nrt]|(?<!\S)#.*")
_WORD = re.compile(r"\w(?:[\w./@+-]*\w)?")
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
    context: str  # a digest of the lines around it, to tell which of equal occurrences is new


class Identities:
    """`name_path` gives the name by which a path is recorded."""

    def __init__(self, results: Sequence[Result], name_path: Callable[[str], str]) -> None:
        self._results = results
        self._name_path = name_path

    def occurrences(self, result: Result) -> list[Occurrence]:
        """One for each object, so that another pool from the same template is a new finding."""
        path, digest = self._name_path(result.span.path), _digest(_words(result.finding.span), 12)
        return [Occurrence(path, result.rule.id, name, digest) for name in result.objects or [""]]

    def sightings(self, results: Iterable[Result]) -> list[Sighting]:
        return [
            Sighting(occurrence, _context(result.span))
            for result in results
            for occurrence in self.occurrences(result)
        ]

    def fingerprint(self, result: Result) -> str:
        return self._fingerprints[result]

    def new(self, results: Sequence[Result], known: Iterable[Sighting]) -> list[Result]:
        """Return the results that `known` does not account for. Each sighting hides one."""
        contexts = _contexts(known)
        claims = defaultdict(list)
        for result in results:
            for occurrence in self.occurrences(result):
                claims[occurrence].append(result)
        fresh: set[Result] = set()
        for occurrence, claimants in claims.items():
            fresh.update(_surplus(claimants, contexts.get(occurrence, [])))
        return [result for result in results if result in fresh]

    @cached_property
    def _fingerprints(self) -> dict[Result, str]:
        seen: Counter[Occurrence] = Counter()
        fingerprints = {}
        for result in self._results:
            occurrence = min(self.occurrences(result))
            seen[occurrence] += 1
            fingerprints[result] = _digest([*occurrence, str(seen[occurrence])], 32)
        return fingerprints


def united(first: Iterable[Sighting], second: Iterable[Sighting]) -> list[Sighting]:
    """Join two records of the same findings: the counts of an occurrence do not add up."""
    contexts = _contexts(first)
    for occurrence, others in _contexts(second).items():
        contexts[occurrence] = max(others, contexts[occurrence], key=len)
    return [Sighting(one, context) for one, each in contexts.items() for context in each]


def _contexts(sightings: Iterable[Sighting]) -> dict[Occurrence, list[str]]:
    contexts = defaultdict(list)
    for occurrence, context in sightings:
        contexts[occurrence].append(context)
    return contexts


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
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:length]
