"""The blast radius, for a job summary or a pull request comment."""

from nodevet.describe.diff.model import BlastRadius
from nodevet.describe.diff.wording import PHRASES, Entry, entries, summary
from nodevet.discover.bases import Base
from nodevet.engine.places import Places
from nodevet.report.markup import code, prose, within
from nodevet.report.style import Style

# Characters for each part. Together they fit a comment, which GitHub cuts at 65,536.
_ROOM_FOR_POOLS, _ROOM_FOR_UNREAD = 55_000, 5_000


def render(radius: BlastRadius, base: Base, places: Places, style: Style) -> str:
    name = places.from_home
    parts = ["## nodevet: blast radius", prose(summary(radius, base))]
    if rows := [_row(entry) for entry in entries(radius, name)]:
        table = within(rows, len(rows), _ROOM_FOR_POOLS, "diff")
        parts.append(f"| Effect | Pool | Details |\n|---|---|---|\n{table}")
    if items := [f"- {code(name(path))}: {prose(reason)}" for path, reason in radius.unread]:
        parts.append("Changed, and not read in full:")
        parts.append(within(items, len(items), _ROOM_FOR_UNREAD, "diff"))
    return "\n\n".join(parts) + "\n"


def _row(entry: Entry) -> str:
    effect = PHRASES[entry.effect]
    effect = f"**{effect}**" if entry.effect.ends_nodes else effect
    lines = (f"{heading.capitalize()}: {prose(text)}" for heading, text in entry.details)
    return f"| {effect} | {prose(entry.title)}<br>{code(entry.place)} | {'<br>'.join(lines)} |"
