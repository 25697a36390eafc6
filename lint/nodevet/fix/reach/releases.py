"""Finds what a script or pipeline does with a chart or its values, beyond what is rendered."""

import re

from nodevet.core.fixes import Edit, SetValue
from nodevet.core.source import Span
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.pipelines import command_lines
from nodevet.fix.reach.mentions import Mentions
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan

_GIVES_VALUES = (b"--set", b"--values", b"-f")


def other_release(scan: Scan, path: str) -> str | None:
    made = (one.deployment.expansion for one in scan.objects)
    charts = {names.name_of(one.chart) for one in made if one.chart and one.span.path == path}
    lines = command_lines(scan.project.index, names.name_of(path)) if charts else ()
    is_own = []
    for line in (one.decode(errors="replace") for one in lines):
        words = [one.rpartition("=")[2].strip("\"'./") for one in line.split()]
        is_given = any(f"/{path}".endswith(f"/{one}") for one in words)
        if is_given and "helm" in words and not {"install", "upgrade"}.isdisjoint(words):
            is_own.append(not charts.isdisjoint(map(names.name_of, words)))
    return f"a script also gives {quoted(path)} to another chart" if len({*is_own}) > 1 else None


def steered_branch(mentions: Mentions, owner: KarpenterObject, edit: Edit) -> str | None:
    """A template's test of the value may turn out otherwise with the values of a script."""
    chart = owner.deployment.expansion.chart
    if chart is None or not isinstance(edit, SetValue) or not mentions.index.once(_gives_values):
        return None
    literals = "|".join(re.escape(str(one)) for one in (edit.node.string, edit.value) if one)
    for path in (one for one in mentions.paths if chart in names.folders_above(one)):
        code = mentions.code(path)
        if test := re.search(rf'\b(?:eq|ne|has|contains) [^{{}}]*"(?:{literals})"', code.content):
            line = Span(code, *test.span()).line
            return f"{path}:{line} tests the value, and a script gives the chart other values"
    return None


def _gives_values(index: Index) -> bool:
    words = (word for line in command_lines(index, "helm ") for word in line.split())
    return any(word.startswith(_GIVES_VALUES) for word in words)
