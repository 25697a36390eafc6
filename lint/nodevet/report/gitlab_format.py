"""GitLab's Code Quality report."""

from nodevet.core.findings import Severity
from nodevet.engine.outcome import Outcome
from nodevet.report.escaping import encodable, json_text, printable
from nodevet.report.style import Style

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.NOTE: "info"}


def render(outcome: Outcome, style: Style) -> str:
    issues = [
        {
            "description": printable(f"{result.message} {result.help}".strip()),
            "check_name": result.rule.id,
            "fingerprint": outcome.fingerprint(result),
            "severity": _SEVERITIES[result.severity],
            "location": {
                "path": encodable(outcome.places.from_home(result.span.path)),
                "lines": {"begin": result.span.line},
            },
        }
        for result in outcome.results
    ]
    return json_text(issues)
