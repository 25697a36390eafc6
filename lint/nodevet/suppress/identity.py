"""What makes a finding the same one after lines have moved or a file was reformatted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from nodevet.check.results import Hit, Result
from nodevet.check.secrecy import safe_text
from nodevet.check.subjects import builder_of, name_of, owner_of
from nodevet.core.findings import Pinned, Severity
from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile, Span
from nodevet.suppress.masking import digested_line, digested_text

# Quotes, brackets, commas, dashes, escapes and the stars over a secret are not part of a word.
_NOT_CODE = regex(r"\\[nrt]|(?<!\S)#.*")
_WORD = regex(r"\w(?:[\w./@+-]*\w)?")
# Beyond this it is a script or a whole object, which may change without the finding being new.
MOST_WORDS = 40
_LONGEST_CONTEXT = 500
VALUES = "values"  # what a judgement calls the files of `--values`


class Occurrence(NamedTuple):
    """Equal occurrences are counted, never merged."""

    path: str
    rule: str
    object: str
    digest: str  # of the words that the finding points at


class Judgement(NamedTuple):
    """How a finding came to be seen. Only a run that sees as much can tell that it is mended."""

    given: frozenset[tuple[str, str]]  # what flags and settings said of it, by name
    needs: frozenset[str]  # the other files that it rests on
    deployers: frozenset[str]  # those of them that deploy it
    gaps: frozenset[str]  # a digest of each thing that was unknown or unread

    def renamed(self, paths: Mapping[str, str]) -> "Judgement":
        given = dict(self.given)
        for old, new in paths.items() if VALUES in given else ():
            given[VALUES] = f" {given[VALUES]} ".replace(f" {old} ", f" {new} ")[1:-1]
        needs, deployers = (
            frozenset(paths.get(one, one) for one in each) for each in (self.needs, self.deployers)
        )
        return Judgement(frozenset(given.items()), needs, deployers, self.gaps)


class KnownFinding(NamedTuple):
    occurrence: Occurrence
    severity: Severity  # as the rule gave it, so that settings do not disturb a baseline
    context: str  # a digest of the lines around it, to tell which of equal occurrences is new
    advisories: frozenset[str] = frozenset()
    pinned: Pinned | None = None
    field: str = ""
    words: str = ""  # only in a baseline: a digest of a file that does not parse
    judged: frozenset[Judgement] = frozenset()  # only in a baseline, and not in an early one
    # A baseline does not record these.
    deployment: str = ""  # none for files that no overlay, release or Terraform root deploys
    graded: Severity = Severity.NOTE  # by the settings
    fails: bool = False
    home: str = ""  # the file of its object


class Identities:
    """`name_path` gives the name by which a path is recorded."""

    def __init__(self, results: Sequence[Result], name_path: Callable[[str], str]) -> None:
        self._results = results
        self._name_path = name_path

    def entries(self, result: Result) -> Iterator[KnownFinding]:
        """Yield it as a baseline has it: once for each object."""
        by_object = grouped(result.hits, lambda hit: name_of(owner_of(hit.subject)))
        for occurrence in self._occurrences(result):
            yield _known(occurrence, result, by_object[occurrence.object])

    def deployed(self, result: Result) -> Iterator[KnownFinding]:
        """Yield it as revisions are compared: once for each object of each deployment."""
        occurrences = {one.object: one for one in self._occurrences(result)}
        for (name, deployment), hits in grouped(result.hits, object_and_deployment).items():
            owner = owner_of(hits[0].subject)
            yield _known(occurrences[name], result, hits)._replace(
                deployment=deployment,
                graded=max(hit.severity for hit in hits),
                fails=any(hit.fails for hit in hits),
                home=(owner or result).span.path,
            )

    def fingerprint(self, result: Result) -> str:
        return self._fingerprints[result]

    @cached_property
    def _fingerprints(self) -> dict[Result, str]:
        seen: Counter[Occurrence] = Counter()
        fingerprints = {}
        for result in self._results:
            occurrence = min(self._occurrences(result))
            seen[occurrence] += 1
            fingerprints[result] = digest_of([*occurrence, str(seen[occurrence])], 32)
        return fingerprints

    def _occurrences(self, result: Result) -> list[Occurrence]:
        """One for each object, so that another pool from the same template is a new finding."""
        path, digest = (
            self._name_path(result.span.path),
            digest_of(words_at(result.finding.span)),
        )
        return [Occurrence(path, result.rule.id, name, digest) for name in result.objects or [""]]


def united(first: Iterable[KnownFinding], second: Iterable[KnownFinding]) -> list[KnownFinding]:
    """Join two records of the same findings: the counts of an occurrence do not add up."""
    groups = grouped(first, lambda known: known.occurrence)
    for occurrence, others in grouped(second, lambda known: known.occurrence).items():
        groups[occurrence] = max(others, groups[occurrence], key=len)
    return [known for group in groups.values() for known in group]


def object_and_deployment(hit: Hit) -> tuple[str, str]:
    builder = builder_of(hit.subject)
    return name_of(owner_of(hit.subject)), builder.name if builder else ""


def _known(occurrence: Occurrence, result: Result, hits: Sequence[Hit]) -> KnownFinding:
    return KnownFinding(
        occurrence,
        max(hit.finding.severity or hit.rule.severity for hit in hits),
        context_at(result.span.file, result.span.line),
        frozenset(name for hit in hits for name in hit.finding.advisories),
        hits[0].finding.pinned,
        safe_text(digested_text(hits[0].finding.field)),
    )


def words_at(span: Span) -> list[str]:
    """Return the words of a place, sorted, since the order of keys means nothing."""
    file = span.file
    words: list[str] = []
    for number in range(span.line, file.position(span.end)[0] + 1):
        offset = file.line_starts[number - 1]
        words += words_in(
            digested_line(file, number)[max(span.start - offset, 0) : span.end - offset]
        )
        if len(words) > MOST_WORDS:
            return []
    return sorted(words)


def words_in(text: str) -> list[str]:
    return _WORD.findall(_NOT_CODE.sub(" ", text))


def context_at(file: SourceFile, line: int) -> str:
    numbers = range(max(line - 1, 1), min(line + 1, len(file.line_starts)) + 1)
    lines = (digested_line(file, number)[:_LONGEST_CONTEXT] for number in numbers)
    return digest_of([word for text in lines for word in words_in(text)], 6)


def digest_of(parts: Iterable[str], length: int = 12) -> str:
    from hashlib import sha256  # loads OpenSSL, and the text report needs no digest

    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:length]
