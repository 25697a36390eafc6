"""Tells whether filling its placeholders could mend YAML, by trying what each may stand for."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import TypeAlias

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.read.directives import follows_directive, renderings, with_trimmed_space
from nodevet.read.placeholders import MARKER_LINE
from nodevet.read.yaml.builder import BrokenDocumentError, TreeBuilder
from nodevet.read.yaml.dialect import parts_of
from nodevet.read.yaml.masking import MASKED, gap_lines, masked, twin, unmasked

_Edit: TypeAlias = tuple[int, int, str]

_MOST_CHARACTERS = 4_000_000  # that are parsed for one text. Past these, any fault is excused
_A_LOOK = 20  # at where a document comes from, in characters
_NEAREST = 12  # placeholders before a fault
_INDENTATION = regex(r"(?m)^ *(?=[^\s#\uf700-\uf8ff])")
_ENTRY_FOLLOWS = regex(r"""(?:\s|#.*)*+(?:.*\n\s*)??(?:-\s|[^\s:]+:\s|["'].*["']:\s|\Z)""")
_REST_IS_EMPTY = regex(r"(?m)[ \t]*(?:#.*)?$")


class Mender:
    def __init__(self, text: Text, *, is_template: bool) -> None:
        self._text = text
        self._is_template = is_template
        self._left = _MOST_CHARACTERS
        self._documents = cache(_documents)
        self._faults: dict[Text, Problem | None] = {}

    def lasting(self, problem: Problem) -> Problem | None:
        """Return a fault of the same document that stays in every rendering that has the place."""
        if self._renderings is None:
            return None
        plain, trimmed = self._renderings
        faults = []
        for rendering in (*plain, *trimmed):
            self._left -= _A_LOOK * len(self._documents(rendering))
            if self._left < 0:
                return None
            for document in self._documents(rendering):
                if document.draws_on(problem.span):
                    if (fault := self._fault_of(document)) is None:
                        return None
                    faults += [fault] if rendering in plain else []
        if not faults or (len(plain) > 1 and self._may_need_other_arms(problem.span, plain)):
            return None
        # Arms that do not belong together fail sooner than the text that all of them share.
        return max(faults, key=lambda fault: fault.span.start)

    @cached_property
    def _renderings(self) -> tuple[list[Text], list[Text]] | None:
        if not self._is_template:
            return [self._text], []
        plain = renderings(self._text, trimmed=False)
        if plain is None:
            return None
        return plain, [] if plain[0] is self._text else renderings(self._text, trimmed=True) or []

    def _may_need_other_arms(self, place: Span, plain: list[Text]) -> bool:
        """What opens an arm may fit a combination that was not tried, or a loop's second round."""
        if not follows_directive(place):
            return False
        written = (one for one in plain if one.value.strip())
        return not all(any(map(self._fault_of, self._documents(one))) for one in written)

    def _fault_of(self, document: Text) -> Problem | None:
        if document not in self._faults:
            self._faults[document] = self._furthest(document)
        return self._faults[document]

    def _furthest(self, document: Text) -> Problem | None:
        """Mend fault after fault, and return the one at which that ends."""
        error = self._error_in(document)
        while error and error.problem.fault is Fault.SYNTAX:
            mask, left = document.value, len(document) - _line_end(document.value, error.offset)
            if _is_at_placeholder(mask, error.offset):
                return None
            further = []
            for edit in _fillings(mask, error.offset):
                filled = document.spliced([edit])
                if self._left < 0 or (later := self._error_in(filled)) is None:
                    return None
                if (rest := len(filled) - later.offset) < left and edit[1] <= len(mask) - left:
                    further.append((rest, filled, later))
            if not further:
                return error.problem
            _, document, error = min(further, key=lambda one: one[0])
        return None

    def _error_in(self, document: Text) -> BrokenDocumentError | None:
        parsed = document.value
        for start, end, _ in gap_lines(parsed):  # they render nothing, until they are filled
            parsed = parsed[:start] + "\n" * len(parsed[start:end]) + parsed[end:]
            self._left -= len(parsed) // 100
            if self._left < 0:
                return None
        self._left -= len(parsed)
        try:
            TreeBuilder(document, parsed, placeholders=True, on_tag=None).documents(0, len(parsed))
        except BrokenDocumentError as error:
            return error
        return None


def _documents(text: Text) -> list[Text]:
    """Return them masked. Each character keeps its origin."""
    marked = MARKER_LINE.sub(lambda line: line[1] + twin(line[2]), masked(text.value))
    mask = text.traced_by(marked, lambda: text)
    return [mask[start:end] for start, end in parts_of(mask.value, 0, len(mask))]


def _is_at_placeholder(mask: str, offset: int) -> bool:
    if mask.startswith("*", offset):  # an alias, whose anchor may be filled in
        starts = (one.start() for one in MASKED.finditer(mask, 0, offset + 2))
        return any(mask[:start][-1:] in " \n&*" for start in starts)
    return MASKED.match(mask, offset) is not None


def _fillings(mask: str, fault: int) -> Iterator[_Edit]:
    """Yield what the placeholders may become that stand since the parent of the faulty line."""
    lines = [(one.start(), len(one[0])) for one in _INDENTATION.finditer(mask, 0, fault + 1)]
    column = lines[-1][1] if lines else 0
    parent = max((start for start, width in lines if width < column), default=0)
    columns = sorted({width for _, width in lines[-_NEAREST:]})
    gaps = {start for start, _, _ in gap_lines(mask)}
    found = list(MASKED.finditer(mask, 0, _line_end(mask, fault)))
    near = (one for one in reversed(found) if one.start() >= parent or "\uf70a" in one[0])
    for start, end in (one.span() for one in islice(near, _NEAREST)):
        line_start, written = mask.rfind("\n", 0, start) + 1, unmasked(mask[start:end])
        if written.startswith(("$(", "${")) and "\n" in written:  # the shell's own brackets
            yield start, end, written
        left, right = with_trimmed_space(mask[:start] + written + mask[end:], start, end)
        if (left, right) != (start, end):
            yield from ((left, right, f"\n{' ' * width}") for width in columns)
        if line_start in gaps:
            yield from _lines(mask, line_start, _line_end(mask, end), columns)
        else:
            yield from ((start, end, one) for one in _words(mask, line_start, start, end, columns))


def _lines(mask: str, start: int, end: int, columns: list[int]) -> Iterator[_Edit]:
    """A line of its own may open a map, a list or a block, or part the items of JSON."""
    openers = ["k:", "- k:", ",", *([] if _ENTRY_FOLLOWS.match(mask, end) else ["k: |"])]
    for width in {*columns, *(max(width - 2, 0) for width in columns)}:
        yield from ((start, end, " " * width + opener) for opener in openers)


def _words(mask: str, line_start: int, start: int, end: int, columns: list[int]) -> Iterator[str]:
    before, is_last = mask[line_start:start], _REST_IS_EMPTY.match(mask, end)
    if mask.startswith(": ", end) and not before.strip(" -"):  # a key
        return
    yield from ("", " x", ",", "x,")
    if is_last and before.rstrip().endswith((":", "-")) and not _ENTRY_FOLLOWS.match(mask, end):
        yield "|"
    if not before.strip(" -"):
        yield from ("k: v", "k:", "k: ", "- ", "#")
        yield from (f"\n{' ' * width}" for width in columns if not before.strip())


def _line_end(value: str, offset: int) -> int:
    return end if (end := value.find("\n", offset)) >= 0 else len(value)
