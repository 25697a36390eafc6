"""Faults in the YAML of a template that no value can mend."""

from collections.abc import Iterator

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Value
from nodevet.evaluate.gotemplate import settled
from nodevet.evaluate.gotemplate.marks import gaps_for
from nodevet.evaluate.gotemplate.syntax import Arm, Binding, Block, Call, Jump, Statement, Template
from nodevet.expand.helm.rendering import as_helm_splits
from nodevet.read.placeholders import with_holes
from nodevet.read.yaml import read_yaml

_AFTER_THE_END = "<document start>"  # Helm reads a document to its end, and drops what follows


def lasting_faults(text: Text, failures: list[Problem]) -> list[Problem]:
    """Of the `failures` of rendered text, return those that its unknown parts cannot mend."""
    plain = Text.of(SourceFile("", text.value))
    placed = read_yaml(plain).failures if failures else []
    return [
        problem
        for problem, twin in zip(failures, placed, strict=True)
        if problem.fault is Fault.SYNTAX and _AFTER_THE_END not in problem.cause
        if not _may_be_mended(plain, twin.span.start)
    ]


def _may_be_mended(text: Text, offset: int) -> bool:
    """Whether what is unknown may be the line, a sibling that it lacks, or a key above it."""
    end = text.value.find("\n", offset)
    before = text[: len(text) if end < 0 else end]
    *above, line = with_holes(before).value.split("\n")
    if line.lstrip(" ").startswith(HOLE):
        return True
    column, lacks_sibling = _column(line), False
    level = column + 1
    for earlier in reversed(above):
        if earlier.startswith("---"):
            break
        if not earlier.strip() or earlier.lstrip().startswith("#") or _column(earlier) >= level:
            continue
        is_unknown, is_sibling = earlier.lstrip().startswith(HOLE), _column(earlier) == column
        if is_sibling:
            lacks_sibling, level = is_unknown, level if is_unknown else column
        elif is_unknown or (earlier.rstrip().endswith(HOLE) and level > column):
            return True
        else:
            level = _column(earlier)
    return lacks_sibling


def _column(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def literal_faults(template: Template) -> Iterator[Problem]:
    """Read its own lines with every arm entered. Try each fault again with only its own arms."""
    tried = dict.fromkeys(
        problem.span for pick in (0, -1) for problem in _faults_of(template, pick)
    )
    for span in tried:
        yield from (one for one in _faults_of(template, span) if one.span == span)


def _faults_of(template: Template, pick: int | Span) -> list[Problem]:
    parts = [template.source[:0], *_sketch(template.body, pick, template.source[:0])]
    text = as_helm_splits(settled(Text.join(parts)))
    return lasting_faults(text, read_yaml(text).failures)


def _sketch(body: list[Statement], pick: int | Span, start: Text) -> Iterator[Text]:
    for statement in body:
        if isinstance(statement, Text):
            yield statement
        elif isinstance(statement, Block):
            yield from _sketch_of_block(statement.arms, pick, start)
        elif not isinstance(statement, Binding | Jump):
            yield start.becomes(_printed_by(statement))


def _sketch_of_block(arms: list[Arm], pick: int | Span, start: Text) -> Iterator[Text]:
    live = [arm for arm in arms if not isinstance(arm.subject, Value) or arm.subject.plain()]
    if isinstance(pick, Span):
        entered = [arm for arm in live if arm.source.draws_on(pick)]
    else:
        entered = live and [live[pick]]
    for arm in entered:
        yield from _sketch(arm.body, pick, start)
    for arm in () if entered else live:
        is_inline = "\n" not in arm.source.value
        yield start.becomes(HOLE if is_inline else gaps_for(arm.source.value))


def _printed_by(action: object) -> str:
    """Text that is indented by a function stands on lines of its own."""
    if isinstance(action, Call) and action.name in ("indent", "nindent") and action.arguments:
        width = action.arguments[0].integer if isinstance(action.arguments[0], Value) else None
        return "\n" * (action.name == "nindent") + " " * min(width or 0, 100) + HOLE
    return HOLE
