"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from nodevet.check.results import Result
from nodevet.core.findings import Severity
from nodevet.core.wording import counted
from nodevet.engine.outcome import Outcome
from nodevet.report.escaping import clipped, printable
from nodevet.report.style import Style
from nodevet.report.summary import details, place, summary

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_MOST_SHOWN = 10  # of each severity, in one step
_MOST_RELATED = 5
_LONGEST_MESSAGE = 4096


def render(outcome: Outcome, style: Style) -> str:
    lines = [_annotation(result, outcome) for result in outcome.most_urgent_first()]
    name = outcome.places.from_home
    for path, reason in outcome.skipped:
        line = printable(f"skipped {name(path)}: {reason}")
        if (path, reason) in outcome.failing_skips:
            line = f"::error file={_property(name(path))},title=skipped::{_data(line)}"
        lines.append(line)
    lines.append(summary(outcome))
    if unshown := sum(max(count - _MOST_SHOWN, 0) for count in outcome.counts.values()):
        lines.append(
            f"GitHub annotates {_MOST_SHOWN} findings of each severity, which leaves "
            f"{counted(unshown, 'finding')} in this log alone."
        )
    return "\n".join(lines) + "\n"


def _annotation(result: Result, outcome: Outcome) -> str:
    span, name = result.span, outcome.places.from_home
    line, column = span.file.position(span.start)
    properties = {
        "file": name(span.path),
        "line": line,
        "endLine": line,
        "col": column,
        "endColumn": column + span.end - span.start,
        "title": result.rule.id,
    }
    written = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    # The log shows the message alone, so it names the place too.
    lines = [result.message, result.help, f"At {place(span, name)}"]
    lines += details(result, name, _MOST_RELATED)
    message = clipped("\n".join(map(printable, filter(None, lines))), _LONGEST_MESSAGE)
    return f"::{_COMMANDS[result.severity]} {written}::{_data(message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    lines = "\n".join(map(printable, text.split("\n")))
    return _data(lines).replace(":", "%3A").replace(",", "%2C")
