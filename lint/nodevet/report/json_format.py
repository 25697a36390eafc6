"""The stable JSON format."""

from collections.abc import Iterable

from nodevet.check.results import Result
from nodevet.core.diagnostics import Skipped
from nodevet.core.findings import Severity
from nodevet.core.source import Span
from nodevet.engine.outcome import Outcome
from nodevet.engine.places import Places
from nodevet.report.escaping import encodable, json_text
from nodevet.report.style import Style


def render(outcome: Outcome, style: Style) -> str:
    counts = outcome.counts
    report = {
        "version": 1,
        "findings": [_finding(result, outcome) for result in outcome.results],
        "skipped": skipped_fields(outcome.skipped, outcome.places),
        "summary": {
            "files": outcome.files,
            "objects": outcome.objects,
            **{f"{severity}s": counts[severity] for severity in reversed(Severity)},
            "suppressed": outcome.suppressed,
        },
    }
    return json_text(report)


def skipped_fields(skipped: Iterable[Skipped], places: Places) -> list[dict[str, str]]:
    name = places.from_working_folder
    return [{"path": encodable(name(path)), "reason": encodable(why)} for path, why in skipped]


def place_fields(span: Span, places: Places) -> dict[str, object]:
    return {"path": encodable(places.from_working_folder(span.path)), "line": span.line}


def _finding(result: Result, outcome: Outcome) -> dict[str, object]:
    end_line, end_column = result.span.file.position(result.span.end)
    return {
        "rule": result.rule.id,
        "severity": str(result.severity),
        "message": encodable(result.message),
        "help": encodable(result.help),
        **_place(result.span, outcome.places),
        "end_line": end_line,
        "end_column": end_column,
        "object": result.object and encodable(result.object),
        "fingerprint": outcome.fingerprint(result),
        "related": [
            {**_place(span, outcome.places), "message": encodable(message)}
            for span, message in result.related
        ],
    }


def _place(span: Span, places: Places) -> dict[str, object]:
    return {**place_fields(span, places), "column": span.file.position(span.start)[1]}
