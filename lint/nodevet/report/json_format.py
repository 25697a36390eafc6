"""The stable JSON format."""

from __future__ import annotations

import json
import os
from collections import Counter

from nodevet.check.results import Result
from nodevet.core.findings import Severity
from nodevet.core.source import Span
from nodevet.engine.outcome import Outcome


def render_json(outcome: Outcome) -> str:
    counts = Counter(result.severity for result in outcome.results)
    report = {
        "version": 1,
        "findings": [_finding(result, outcome) for result in outcome.results],
        "skipped": [{"path": _path(s.path, outcome), "reason": s.reason} for s in outcome.skipped],
        "summary": {
            "files": outcome.files,
            "objects": outcome.objects,
            **{f"{severity}s": counts[severity] for severity in reversed(Severity)},
            "suppressed": outcome.suppressed,
        },
    }
    return json.dumps(report, indent=2) + "\n"


def _finding(result: Result, outcome: Outcome) -> dict[str, object]:
    end_line, end_column = result.span.file.position(result.span.end)
    return {
        "rule": result.rule.id,
        "severity": str(result.severity),
        "message": result.message,
        "help": result.help,
        **_place(result.span, outcome),
        "end_line": end_line,
        "end_column": end_column,
        "object": result.object,
        "fingerprint": result.fingerprint,
        "related": [{**_place(r.span, outcome), "message": r.message} for r in result.related],
    }


def _place(span: Span, outcome: Outcome) -> dict[str, object]:
    line, column = span.file.position(span.start)
    return {"path": _path(span.path, outcome), "line": line, "column": column}


def _path(path: str, outcome: Outcome) -> str:
    return os.path.relpath(outcome.root / path, outcome.working_folder).replace(os.sep, "/")
