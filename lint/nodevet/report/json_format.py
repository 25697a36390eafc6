"""The stable JSON format."""

from nodevet.check.results import Result
from nodevet.core.findings import Severity
from nodevet.core.source import Span
from nodevet.engine.outcome import Outcome
from nodevet.report.escaping import encodable, json_text
from nodevet.report.style import Style


def render(outcome: Outcome, style: Style) -> str:
    counts = outcome.counts
    report = {
        "version": 1,
        "findings": [_finding(result, outcome) for result in outcome.results],
        "skipped": [
            {"path": _path(path, outcome), "reason": encodable(reason)}
            for path, reason in outcome.skipped
        ],
        "summary": {
            "files": outcome.files,
            "objects": outcome.objects,
            **{f"{severity}s": counts[severity] for severity in reversed(Severity)},
            "suppressed": outcome.suppressed,
        },
    }
    return json_text(report)


def _finding(result: Result, outcome: Outcome) -> dict[str, object]:
    end_line, end_column = result.span.file.position(result.span.end)
    return {
        "rule": result.rule.id,
        "severity": str(result.severity),
        "message": encodable(result.message),
        "help": encodable(result.help),
        **_place(result.span, outcome),
        "end_line": end_line,
        "end_column": end_column,
        "object": result.object and encodable(result.object),
        "fingerprint": outcome.fingerprint(result),
        "related": [
            {**_place(span, outcome), "message": encodable(message)}
            for span, message in result.related
        ],
    }


def _place(span: Span, outcome: Outcome) -> dict[str, object]:
    line, column = span.file.position(span.start)
    return {"path": _path(span.path, outcome), "line": line, "column": column}


def _path(path: str, outcome: Outcome) -> str:
    return encodable(outcome.places.from_working_folder(path))
