"""Faults in the YAML of a template that no value can mend."""

import re
from collections.abc import Iterator
from functools import lru_cache

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Value
from nodevet.evaluate.gotemplate import TemplateSyntaxError, settled
from nodevet.evaluate.gotemplate.library import parsed_file
from nodevet.evaluate.gotemplate.marks import gaps_for
from nodevet.evaluate.gotemplate.syntax import Arm, Binding, Block, Call, Jump, Statement, Template
from nodevet.expand.helm.rendering import as_helm_splits
from nodevet.read.yaml import YamlStream, read_yaml

_BLOCK = re.compile(r"\{\{-?\s*(?:if|range|with)\b")
_AFTER_THE_END = "<document start>"  # Helm reads a document to its end, and drops what follows


def lasting_faults(stream: YamlStream) -> list[Problem]:
    """Return the faults of rendered text that its unknown parts cannot mend."""
    found = filter(None, map(stream.lasting, stream.failures))
    return [one for one in found if one.fault is Fault.SYNTAX and _AFTER_THE_END not in one.cause]


def without_values(text: Text, templates: set[str]) -> Text:
    """Make each line unknown from where something other than a template wrote it."""

    def masked(line: Text) -> Text:
        if line.paths <= templates:
            return line
        written = (at for at, character in enumerate(line.value) if character != " ")
        start = next((at for at in written if not line[at : at + 1].paths <= templates), len(line))
        closer = line.value[:start].count('"') % 2 * '"'
        return line.spliced([(start, len(line), HOLE + closer)]) if start < len(line) else line

    return Text.join([*map(masked, text.split("\n"))], "\n")


@lru_cache(maxsize=1024)  # they are the same for all values
def literal_faults(file: SourceFile) -> list[Problem]:
    """Read its own lines with every arm entered. Try each fault again with only its own arms."""
    parsed = parsed_file(file)
    if isinstance(parsed, TemplateSyntaxError):
        return []
    template = parsed.main
    tried = dict.fromkeys(
        problem.span for pick in (0, -1) for problem in _faults_of(template, pick)
    )
    return [one for span in tried for one in _faults_of(template, span) if one.span == span]


def _faults_of(template: Template, pick: int | Span) -> list[Problem]:
    parts = [template.source[:0], *_sketch(template.body, pick, template.source[:0])]
    text = as_helm_splits(settled(Text.join(parts)))
    return [one for one in lasting_faults(read_yaml(text)) if not _may_span_arms(one)]


def _may_span_arms(problem: Problem) -> bool:
    """Within brackets, arms write the commas that only some turns of a loop need."""
    file, end, _ = problem.span
    opening = max(file.content.rfind(bracket, 0, end) for bracket in ("[", ": {"))
    return "flow" in problem.cause and _BLOCK.search(file.content, opening, end) is not None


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
    if not any("\n" in arm.source.value for arm in arms):  # a part of a line, such as a comma
        yield start.becomes(HOLE)
        return
    if isinstance(pick, Span):
        entered = [arm for arm in live if arm.source.draws_on(pick)]
    else:
        entered = live and [live[pick]]
    for arm in entered:
        yield from _sketch(arm.body, pick, start)
    for arm in () if entered else live:
        yield start.becomes(gaps_for(arm.source.value))


def _printed_by(action: object) -> str:
    """Text that is indented by a function stands on lines of its own."""
    if isinstance(action, Call) and action.name in ("indent", "nindent") and action.arguments:
        width = action.arguments[0].integer if isinstance(action.arguments[0], Value) else None
        return "\n" * (action.name == "nindent") + " " * min(width or 0, 100) + HOLE
    return HOLE
