"""Nodes for a pull request or a job summary."""

from nodevet.describe.nodes.rows import Card, cards_of
from nodevet.describe.nodes.survey import Survey
from nodevet.report.markup import code, prose
from nodevet.report.style import Style


def render(survey: Survey, style: Style) -> str:
    name = survey.places.from_home
    parts = ["## nodevet: nodes", survey.summary, *map(_card, cards_of(survey.nodes, name))]
    if survey.skipped:
        items = (f"- {code(name(path))}: {prose(reason)}" for path, reason in survey.skipped)
        parts += ["### Skipped", "\n".join(items)]
    return "\n\n".join(parts) + "\n"


def _card(card: Card) -> str:
    lines = [f"### {prose(card.title)}", "", code(card.place), ""]
    lines += ["| | Value | From |", "|---|---|---|"]
    lines += (f"| {row.label} | {prose(row.text)} | {prose(row.origin)} |" for row in card.rows)
    for row in card.rows:
        if row.grid:
            lines += ["", prose(row.text), "", "```text", *row.grid.lines("utf-8"), "```"]
    return "\n".join(lines)
