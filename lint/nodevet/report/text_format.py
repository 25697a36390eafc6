"""The format for people."""

from collections.abc import Iterator

from nodevet.check.results import Result
from nodevet.core.findings import Severity
from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.core.wording import counted
from nodevet.engine.outcome import Outcome
from nodevet.report.escaping import log_line
from nodevet.report.excerpt import cells, excerpt_of
from nodevet.report.style import BOLD, DIM, GOOD, MARGIN, SEVERITY_COLOURS, Style
from nodevet.report.summary import details, extent, fix_hint, place, tally

_MOST_RELATED = 5
_MOST_NOTES_UNFOLDED = 10
_FEWEST_NOTES_FOLDED = 3
_MOST_SKIPPED = 20
_HANGING_INDENT = 2
_WORD = regex(r"(?:`[^`]*`|\S)+")


def render(outcome: Outcome, style: Style) -> str:
    printer = _Printer(outcome, style)
    serious = [result for result in outcome.results if result.severity > Severity.NOTE]
    notes = [result for result in outcome.results if result.severity == Severity.NOTE]
    blocks = [*map(printer.finding, serious), printer.notes(notes), printer.skipped()]
    texts = ("\n".join(block) for block in (*blocks, printer.summary()))
    return "\n\n".join(filter(None, texts)) + "\n"


class _Printer:
    def __init__(self, outcome: Outcome, style: Style) -> None:
        self._outcome = outcome
        self._style = style
        self._safe = style.safe
        self._name = outcome.places.from_working_folder

    def finding(self, result: Result) -> Iterator[str]:
        paint, number = self._style.paint, str(result.span.line)
        margin = " " * (len(number) + 3)
        yield from self._headline(result, BOLD)
        width = self._style.width - len(margin) - 2
        text, offset, length = excerpt_of(result.span, width, self._style.encoding)
        if text:
            underline = paint("^" * length, SEVERITY_COLOURS[result.severity])
            yield f"{paint(f'  {number} |', MARGIN)} {text}"
            yield f"{margin}{paint('|', MARGIN)} {' ' * offset}{underline}"
        bullet = margin + paint("=", MARGIN)
        for line in details(result, self._name, _MOST_RELATED):
            yield f"{bullet} {self._safe(line)}"
        if result.help:
            taken = len(f"{margin}= help: ")
            yield from self._wrapped(f"{bullet} {paint('help:', BOLD)} ", result.help, taken, taken)

    def notes(self, notes: list[Result]) -> Iterator[str]:
        by_rule = grouped(notes, lambda note: note.rule)
        is_long = self._style.fold and len(notes) > _MOST_NOTES_UNFOLDED
        folded = {r: v for r, v in by_rule.items() if is_long and len(v) >= _FEWEST_NOTES_FOLDED}
        yield from (line for one in notes if one.rule not in folded for line in self._headline(one))
        for rule, alike in folded.items():
            first = self._safe(place(alike[0].span, self._name))
            where = f"{counted(len(alike), 'place')}, such as {first}"
            yield f"{self._label(alike[0])}: {self._safe(rule.summary)} ({where})."
        if folded:
            example = next(iter(folded)).id
            yield self._style.paint(f"To list a rule's notes, add `--select {example}`.", DIM)

    def skipped(self) -> Iterator[str]:
        failing = self._outcome.failing_skips
        skipped = sorted(self._outcome.skipped, key=lambda one: one not in failing)
        shown = skipped[:_MOST_SKIPPED] if self._style.fold else skipped
        for path, reason in shown:
            line = self._safe(f"{self._name(path)}: {reason}")
            yield f"{self._style.paint('skipped', BOLD)} {line}"
        if more := len(skipped) - len(shown):
            yield self._style.paint(f"and {more:,} more; `--format json` lists them all.", DIM)

    def summary(self) -> Iterator[str]:
        outcome, paint = self._outcome, self._style.paint
        worst = max(outcome.results, key=lambda result: result.severity, default=None)
        colour = SEVERITY_COLOURS[worst.severity] if worst else GOOD
        colour = SEVERITY_COLOURS[Severity.ERROR] if outcome.failing_skips else colour
        yield f"{paint(f'{tally(outcome)}.', colour)} {extent(outcome)}"
        if hint := fix_hint(outcome):
            yield hint
        if worst:
            yield paint(f"For more about a rule, run `nodevet explain {worst.rule.id}`.", DIM)

    def _headline(self, result: Result, emphasis: str = "") -> Iterator[str]:
        where = log_line(self._safe(place(result.span, self._name)))
        taken = cells(f"{where}: {result.severity}[{result.rule.id}]: ")
        opening = f"{where}: {self._label(result)}: "
        return self._wrapped(opening, result.message, taken, _HANGING_INDENT, emphasis)

    def _wrapped(
        self, opening: str, sentence: str, taken: int, indent: int, emphasis: str = ""
    ) -> Iterator[str]:
        """`taken` is the width of the opening. Code stays in one piece, so it can be copied."""
        lines = [self._safe(sentence)]
        if self._style.wrap:
            words, lines, room = _WORD.findall(lines[0]), [""], self._style.width - taken
            for word in words:
                if cells(lines[-1] + word) >= room and not word.startswith("::"):
                    lines.append("")
                    room = self._style.width - indent
                lines[-1] += f"{word} "
        for number, line in enumerate(lines):
            painted = self._style.paint(line.rstrip(), emphasis)
            yield f"{' ' * indent if number else opening}{painted}".rstrip()

    def _label(self, result: Result) -> str:
        label = f"{result.severity}[{result.rule.id}]"
        return self._style.paint(label, SEVERITY_COLOURS[result.severity])
