"""What makes a finding the same one after lines have moved or a file was reformatted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from nodevet.check.results import Result
from nodevet.check.secrecy import safe_line
from nodevet.check.subjects import name_of, owner_of
from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.suppress.growth import DeploymentRenames, Grade, Reach, own_grade, reach_of, take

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


class KnownFinding(NamedTuple):
    occurrence: Occurrence
    grade: Grade
    context: str  # a digest of the lines around it, to tell which of equal occurrences is new
    reach: Reach  # a baseline does not record it


class Identities:
    """`name_path` gives the name by which a path is recorded."""

    def __init__(self, results: Sequence[Result], name_path: Callable[[str], str]) -> None:
        self._results = results
        self._name_path = name_path

    def known_findings(self, results: Iterable[Result]) -> list[KnownFinding]:
        return [known for result in results for known in self._known_findings(result)]

    def fingerprint(self, result: Result) -> str:
        return self._fingerprints[result]

    def new(
        self,
        accepted: Iterable[KnownFinding],
        earlier: Iterable[KnownFinding] = (),
        renamed: DeploymentRenames | None = None,
    ) -> list[Result]:
        """Return the results that neither a baseline nor a revision accounts for."""
        baseline, revision = _grouped(accepted), _grouped(earlier)
        fresh: set[Result] = set()
        for occurrence, claims in self.by_occurrence.items():
            # What was accepted for an object whose name was not known holds once it is.
            unnamed = occurrence._replace(object=occurrence.object.partition("/")[0])
            is_free = unnamed not in self.by_occurrence
            entries = baseline[occurrence] or baseline[unnamed] * is_free
            surpluses = (
                _surplus(claims, entries, None),
                _surplus(claims, revision[occurrence], renamed),
            )
            least = min(surpluses, key=len)
            fresh.update(least)
        return [result for result in self._results if result in fresh]

    @cached_property
    def by_occurrence(self) -> dict[Occurrence, dict[Result, KnownFinding]]:
        claims: dict[Occurrence, dict[Result, KnownFinding]] = defaultdict(dict)
        for result in self._results:
            for known in self._known_findings(result):
                claims[known.occurrence][result] = known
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

    def _known_findings(self, result: Result) -> Iterator[KnownFinding]:
        by_object = grouped(result.hits, lambda hit: name_of(owner_of(hit.subject)))
        context = _context(result.span)
        for occurrence in self._occurrences(result):
            hits = by_object[occurrence.object]
            yield KnownFinding(occurrence, own_grade(hits), context, reach_of(hits))

    def _occurrences(self, result: Result) -> list[Occurrence]:
        """One for each object, so that another pool from the same template is a new finding."""
        path, digest = self._name_path(result.span.path), _digest(_words(result.finding.span), 12)
        return [Occurrence(path, result.rule.id, name, digest) for name in result.objects or [""]]


def united(first: Iterable[KnownFinding], second: Iterable[KnownFinding]) -> list[KnownFinding]:
    """Join two records of the same findings: the counts of an occurrence do not add up."""
    groups = _grouped(first)
    for occurrence, others in _grouped(second).items():
        groups[occurrence] = max(others, groups[occurrence], key=len)
    return [known for group in groups.values() for known in group]


def _grouped(known_findings: Iterable[KnownFinding]) -> defaultdict[Occurrence, list[KnownFinding]]:
    return grouped(known_findings, lambda known: known.occurrence)


def _surplus(
    claims: dict[Result, KnownFinding], known: list[KnownFinding], renamed: DeploymentRenames | None
) -> list[Result]:
    """Each known finding hides one that has not outgrown it, first among the same lines."""

    def is_hidden(claim: KnownFinding, spare: list[KnownFinding]) -> bool:
        def hides(one: KnownFinding) -> bool:
            is_as_grave = one.grade.covers(claim.grade)
            return is_as_grave and (renamed is None or renamed.covers(one.reach, claim.reach))

        return take(spare, hides)

    near = grouped(known, lambda one: one.context)
    strangers = [one for one, claim in claims.items() if not is_hidden(claim, near[claim.context])]
    far = [one for group in near.values() for one in group]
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
