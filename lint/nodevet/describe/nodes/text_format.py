"""Nodes for a terminal."""

import re
from collections.abc import Iterator

from nodevet.describe.nodes.rows import Card, cards_of
from nodevet.describe.nodes.survey import Survey
from nodevet.report.excerpt import cells
from nodevet.report.style import BOLD, DIM, MARGIN, Style

_LABEL_WIDTH = 15
_VALUE_WIDTH = 62
_NARROWEST_VALUE = 30
_ROOM_FOR_ORIGIN = 36
_UNKNOWN = "33"
_MOST_SKIPPED = 20
_BETWEEN_ITEMS = re.compile(r"(?<=,) (?!::)")


def render(survey: Survey, style: Style) -> str:
    name = survey.places.from_working_folder
    blocks = ["\n".join(_card(card, style)) for card in cards_of(survey.nodes, name)]
    skipped = [
        f"{style.paint('skipped', BOLD)} {style.safe(f'{name(path)}: {reason}')}"
        for path, reason in survey.skipped[:_MOST_SKIPPED]
    ]
    if more := survey.skipped[_MOST_SKIPPED:]:
        skipped.append(f"and {len(more):,} more; `--format json` lists them all.")
    return "\n\n".join(filter(None, [*blocks, "\n".join(skipped), survey.summary])) + "\n"


def _card(card: Card, style: Style) -> Iterator[str]:
    safe = style.safe
    yield f"{style.paint(safe(card.title), BOLD)}  {style.paint(safe(card.place), DIM)}"
    room = style.width - _LABEL_WIDTH - _ROOM_FOR_ORIGIN
    width = max(min(_VALUE_WIDTH, room), _NARROWEST_VALUE)
    for row in card.rows:
        # A line that opens with a user's `::` would be a command to GitHub.
        text = re.sub("^ *::", r"\\::", safe(row.text))
        label, origin = row.label, safe(row.origin)
        for line in _wrapped(text, width):
            gap = " " * max(width - cells(line), 0)
            value = style.paint(line, _UNKNOWN if row.is_unknown else "")
            margin = style.paint(label, MARGIN) + " " * (_LABEL_WIDTH - len(label))
            yield f"  {margin} {value}{gap}  {style.paint(origin, DIM)}".rstrip()
            label = origin = ""
        for line in row.grid.lines(style.encoding) if row.grid else ():
            yield " " * (_LABEL_WIDTH + 3) + line


def _wrapped(text: str, width: int) -> list[str]:
    first, *items = _BETWEEN_ITEMS.split(text)
    lines = [first]
    for item in items:
        if cells(f"{lines[-1]} {item}") > width:
            lines.append(f"  {item}")
        else:
            lines[-1] += f" {item}"
    return lines
