"""The blast radius, for a terminal."""

from textwrap import TextWrapper

from nodevet.core.findings import Severity
from nodevet.describe.diff.model import BlastRadius, Effect
from nodevet.describe.diff.wording import PHRASES, Entry, entries, summary
from nodevet.discover.bases import Base
from nodevet.engine.places import Places
from nodevet.report.escaping import log_line
from nodevet.report.style import BOLD, DIM, GOOD, SEVERITY_COLOURS, Style

_COLOURS = {
    Effect.REMOVED: SEVERITY_COLOURS[Severity.ERROR],
    Effect.REPLACES_ALL: SEVERITY_COLOURS[Severity.ERROR],
    Effect.REPLACES_SOME: SEVERITY_COLOURS[Severity.WARNING],
    Effect.UNKNOWN: SEVERITY_COLOURS[Severity.NOTE],
}
_MARGIN = 18


def render(radius: BlastRadius, base: Base, places: Places, style: Style) -> str:
    name = places.from_working_folder
    blocks = [_block(entry, style) for entry in entries(radius, name)]
    unread = [f"changed, and not read in full: {name(path)}: {why}" for path, why in radius.unread]
    closing = [style.safe(line) for line in (*unread, summary(radius, base))]
    closing[-1] = style.paint(closing[-1], BOLD)
    return "\n\n".join([*blocks, "\n".join(closing)]) + "\n"


def _block(entry: Entry, style: Style) -> str:
    effect = style.paint(PHRASES[entry.effect], _COLOURS.get(entry.effect, GOOD))
    place, title = (style.safe(text) for text in (entry.place, entry.title))
    lines = [f"{style.paint(log_line(place), BOLD)}: {title}: {effect}"]
    wrapper = TextWrapper(style.width - _MARGIN, break_long_words=False, break_on_hyphens=False)
    previous = None
    for heading, detail in entry.details:
        text = style.safe(detail)
        first, *rest = wrapper.wrap(text) if style.wrap else [text]
        margin = f"  {'' if heading == previous else heading}".ljust(_MARGIN)
        lines.append(style.paint(margin, DIM) + first)
        lines += (" " * _MARGIN + log_line(line) for line in rest)
        previous = heading
    return "\n".join(lines)
