"""What a revision would have shown but for the syntax errors that the change mends."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher
from functools import cached_property

from nodevet.check.results import Result
from nodevet.core.diagnostics import Fault
from nodevet.core.findings import Severity
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, Span
from nodevet.engine.analysis import Analysis
from nodevet.suppress.identity import words_at, words_in

_NAME = regex(r"\w[\w./@+-]*")
_QUOTED = regex(r"`([^`]*)`")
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
    had, left = (Counter(span.path for span in {*_faults(one)}) for one in (then, now))
    for path in sorted((had - left).keys() & changed):
        old = then.scan.project.apart().read(path)
        new = old and (now.scan.project.apart().read(path) or _moved(old, then, now, changed))
        if old and new and max(len(old.line_starts), len(new.line_starts)) <= _MOST_LINES:
            mends[path] = _Mend(old, new)
    if not mends:
        return None
    for scans in range(1, _MOST_SCANS + 1):
        analysis = analysis_with({path: one.text.encode() for path, one in mends.items()})
        due = (one for one in _faults(analysis) if one.path in mends and one.path not in left)
        faults = {one.path: one.line for one in due}
        if scans == _MOST_SCANS or not [a for a, line in faults.items() if mends[a].widen(line)]:
            break
    unmended = {(one.path, one.line) for one in _faults(analysis) if one.path in mends}
    found = (one for one in analysis.results if (one.span.path, one.span.line) not in unmended)
    return analysis, [one for one in found if all(mend.spares(one) for mend in mends.values())]


def _moved(
    old: SourceFile, then: Analysis, now: Analysis, changed: Collection[str]
) -> SourceFile | None:
    """Find a new file that has the very words of one that is gone."""
    added = now.scan.project.index.loaded.intersection(changed) - then.scan.project.index.listed
    files, words = map(now.scan.project.apart().read, sorted(added)), words_in(old.content)
    return next((one for one in files if one and words_in(one.content) == words), None)


def _faults(analysis: Analysis) -> Iterator[Span]:
    problems = analysis.scan.diagnostics.problems
    yield from (one.span for one in problems if one.fault is not Fault.DUPLICATE_KEY)
    errors = (one for one in analysis.results if one.severity is Severity.ERROR)
    yield from (one.span for one in errors if one.rule.syntax)


class _Mend:
    """An old text with the new indentation and punctuation, and with some of the new words."""

    def __init__(self, old: SourceFile, new: SourceFile) -> None:
        was, now = old.content.split("\n"), new.content.split("\n")
        self._path, self._old_lines, self._old_words = old.path, Counter(was), _words(was)
        before, after = ([tuple(words_in(one)) for one in text] for text in (was, now))
        hunks = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        self._hunks = [_stages(was[a:b], now[c:d]) for _, a, b, c, d in hunks]

    @property
    def text(self) -> str:
        return "\n".join(line for lines, *_ in self._hunks for line in lines)

    def widen(self, line: int) -> bool:
        """Take in more of the edit that is nearest to a fault, if any is left."""
        distances, first = {}, 1
        for at, (lines, *further) in enumerate(self._hunks):
            if further:
                distances[at] = max(first - line, line - (first + len(lines) - 1), 0)
            first += len(lines)
        if distances:
            del self._hunks[min(distances, key=distances.__getitem__)][0]
        return bool(distances)

    def spares(self, result: Result) -> bool:
        """Whether a finding is not the mend's own doing, by a word or a misplaced field."""
        named = " ".join(_QUOTED.findall(result.finding.message))
        parts = {*words_in(named), *words_in(named.replace(".", " "))}
        if any((word in self._old_words) != (word in self._words) for word in parts):
            return False
        line = result.span.file.line(result.span.line)
        if result.span.path != self._path or self._old_lines[line] >= self._lines[line]:
            return True
        brought = self._words - self._old_words
        return not result.finding.field and brought.keys().isdisjoint(words_at(result.finding.span))

    @cached_property
    def _lines(self) -> Counter[str]:
        """Of the text as it ends up."""
        return Counter(self.text.split("\n"))

    @cached_property
    def _words(self) -> Counter[str]:
        return _words([*self._lines.elements()])


def _stages(old: list[str], new: list[str]) -> list[list[str]]:
    """The forms of a hunk, each with more of the edit: as it was, its punctuation, its words."""
    if _words(old) == _words(new):
        return [new]
    words, text = _NAME.findall("\n".join(old)), "\n".join(new)
    if len(words) != len(_NAME.findall(text)):
        return [old, new]
    punctuated = _NAME.sub(lambda _: words.pop(0), text).split("\n")
    return [old, new] if punctuated == old else [old, punctuated, new]


def _words(lines: list[str]) -> Counter[str]:
    return Counter(word for line in lines for word in words_in(line))
