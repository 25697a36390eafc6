"""What a revision would have shown but for the syntax errors that the change mends."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher
from functools import cached_property

from nodevet.check.results import Result
from nodevet.core.diagnostics import Fault
from nodevet.core.findings import Severity
from nodevet.core.source import SourceFile, Span
from nodevet.engine.analysis import Analysis
from nodevet.suppress.identity import words_at, words_in

_MOST_SCANS = 8
_MOST_LINES = 20_000  # comparing longer texts may take minutes


def uncovered(
    then: Analysis,
    now: Analysis,
    changed: Collection[str],
    analysis_with: Callable[[dict[str, bytes]], Analysis],
) -> tuple[Analysis, list[Result]] | None:
    """Scan the revision with as little of the change as mends it, and return its old findings."""
    mends: dict[str, _Mend] = {}
    left = {one.path for one in _faults(now)}
    for path in sorted({one.path for one in _faults(then)}.intersection(changed) - left):
        old, new = (one.scan.project.apart().read(path) for one in (then, now))
        if old and new and max(len(old.line_starts), len(new.line_starts)) <= _MOST_LINES:
            mends[path] = _Mend(old, new)
    if not mends:
        return None
    for scans in range(1, _MOST_SCANS + 1):
        analysis = analysis_with({path: one.text.encode() for path, one in mends.items()})
        faults = {one.path: one.line for one in _faults(analysis) if one.path in mends}
        if scans == _MOST_SCANS or not [a for a, line in faults.items() if mends[a].widen(line)]:
            break
    mend_of = mends.get
    results = analysis.results
    return analysis, [a for a in results if not (one := mend_of(a.span.path)) or one.spares(a)]


def _faults(analysis: Analysis) -> Iterator[Span]:
    problems = analysis.scan.diagnostics.problems
    yield from (one.span for one in problems if one.fault is not Fault.DUPLICATE_KEY)
    errors = (one for one in analysis.results if one.severity is Severity.ERROR)
    yield from (one.span for one in errors if one.rule.syntax)


class _Mend:
    """An old text with the new indentation and punctuation, and with some of the new words."""

    def __init__(self, old: SourceFile, new: SourceFile) -> None:
        self._old, self._new = old.content.split("\n"), new.content.split("\n")
        self._old_lines = Counter(self._old)
        before, after = ([tuple(words_in(one)) for one in text] for text in (self._old, self._new))
        hunks = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        self._hunks = [(self._old[a:b], self._new[c:d]) for _, a, b, c, d in hunks]
        self._waiting = {
            at for at, (old, new) in enumerate(self._hunks) if _words(old) != _words(new)
        }

    @property
    def text(self) -> str:
        return "\n".join(line for lines in self._chosen() for line in lines)

    def widen(self, line: int) -> bool:
        """Take in the edit that is nearest to a fault, if one is left."""
        distances, first = {}, 1
        for at, lines in enumerate(self._chosen()):
            distances[at] = max(first - line, line - (first + len(lines) - 1), 0)
            first += len(lines)
        if not self._waiting:
            return False
        self._waiting.remove(min(sorted(self._waiting), key=distances.__getitem__))
        return True

    def spares(self, result: Result) -> bool:
        """Whether a finding is not the mend's own doing, by a new word or a misplaced field."""
        line = result.span.file.line(result.span.line)
        if self._old_lines[line] >= self._lines[line]:
            return True
        brought = _words([*self._lines.elements()]) - _words(self._old)
        return not result.finding.field and brought.keys().isdisjoint(words_at(result.finding.span))

    @cached_property
    def _lines(self) -> Counter[str]:
        """Of the text as it ends up."""
        return Counter(self.text.split("\n"))

    def _chosen(self) -> Iterator[list[str]]:
        return (old if at in self._waiting else new for at, (old, new) in enumerate(self._hunks))


def _words(lines: list[str]) -> Counter[str]:
    return Counter(word for line in lines for word in words_in(line))
