"""A job summary or pull request comment."""

from nodevet.check.results import Result
from nodevet.core.findings import Severity
from nodevet.core.wording import counted
from nodevet.engine.outcome import Outcome
from nodevet.report.markup import code, prose, within
from nodevet.report.style import Style
from nodevet.report.summary import extent, place, tally

_HEADER = "| Severity | Place | Rule | Finding |\n|---|---|---|---|"
_MOST_RELATED = 3
# Characters for each part. Together they fit a comment, which GitHub cuts at 65,536.
_ROOM_FOR_FINDINGS, _ROOM_FOR_NOTES, _ROOM_FOR_SKIPPED = 42_000, 12_000, 5_000


def render(outcome: Outcome, style: Style) -> str:
    results = outcome.most_urgent_first()
    serious = [result for result in results if result.severity > Severity.NOTE]
    notes = results[len(serious) :]
    parts = [f"## nodevet: {tally(outcome).lower()}", extent(outcome)]
    if serious:
        parts.append(_table(serious, outcome, _ROOM_FOR_FINDINGS))
    if notes:
        parts.append(_folded(counted(len(notes), "note"), _table(notes, outcome, _ROOM_FOR_NOTES)))
    if skipped := outcome.skipped:
        name = outcome.places.from_home
        items = (f"- {code(name(path))}: {prose(reason)}" for path, reason in skipped)
        body = within(items, len(skipped), _ROOM_FOR_SKIPPED, "check")
        parts.append(_folded(f"{len(skipped):,} skipped", body))
    return "\n\n".join(parts) + "\n"


def _table(results: list[Result], outcome: Outcome, room: int) -> str:
    rows = (_row(one, outcome) for one in results)
    return f"{_HEADER}\n{within(rows, len(results), room, 'check')}"


def _row(result: Result, outcome: Outcome) -> str:
    name = outcome.places.from_home
    lines = [prose(result.message), prose(result.help)]
    related = result.related[:_MOST_RELATED]
    lines += (f"{code(place(span, name))}: {prose(message)}" for span, message in related)
    text = "<br>".join(filter(None, lines))
    where = code(place(result.span, name))
    return f"| {result.severity} | {where} | {code(result.rule.id)} | {text} |"


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
