"""SARIF 2.1.0, within what GitHub and GitLab accept."""

import os
import re
from collections.abc import Sequence
from functools import cache
from urllib.parse import quote

from nodevet import __version__
from nodevet.check.registry import page_of
from nodevet.check.results import Result
from nodevet.check.secrecy import safe_text
from nodevet.core.findings import Severity
from nodevet.core.groups import grouped
from nodevet.core.rules import Rule
from nodevet.core.source import Span
from nodevet.core.wording import counted
from nodevet.discover.names import STDIN_PATH
from nodevet.engine.outcome import Outcome
from nodevet.fix.planning import Plan, plans_of, splices_by_path, stored
from nodevet.report.escaping import clipped, json_text, printable
from nodevet.report.fixes import verdict
from nodevet.report.line_hashes import LineHashes
from nodevet.report.rule_pages import description_of
from nodevet.report.sarif_category import category_of, sparse_patterns
from nodevet.report.style import Style
from nodevet.report.summary import crash_line

_Json = dict[str, object]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "%SRCROOT%"
_MOST_RESULTS = 25_000
_MOST_RELATED = 99
_MOST_LINKS = 3
_LONGEST_DESCRIPTION = 1024
_LONGEST_MESSAGE = 2048
_LONGEST_LINK = 100
_PROBLEMS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "recommendation"}
_SECURITY_SCORES = {Severity.ERROR: "8.0", Severity.WARNING: "5.5", Severity.NOTE: "3.0"}


def render(outcome: Outcome, style: Style) -> str:
    sparse = sparse_patterns(outcome.places.home)
    results, left_out = _fit_to_upload(outcome, is_sparse=bool(sparse))
    by_rule = grouped(results, lambda result: result.rule)
    driver = {
        "name": "nodevet",
        "version": __version__,
        "semanticVersion": __version__,
        "rules": [_rule(rule, by_rule.get(rule, ())) for rule in outcome.selection.rules],
    }
    writer = _Writer(outcome)
    invocation = {
        "executionSuccessful": not outcome.crashes,
        "toolExecutionNotifications": writer.notifications(left_out),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "originalUriBaseIds": {_ROOT: {"description": {"text": "The root of the repository."}}},
        "columnKind": "unicodeCodePoints",
        "results": [writer.result(result) for result in results],
    }
    if category := category_of(outcome, sparse):
        run["automationDetails"] = {"id": category}
    return json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _fit_to_upload(outcome: Outcome, *, is_sparse: bool) -> tuple[list[Result], list[str]]:
    """Return the results, and a sentence on each sort that is left out."""
    too_many = len(outcome.results) > _MOST_RESULTS
    results, left_out = outcome.most_urgent_first() if too_many else outcome.results, []
    if is_sparse:  # the next run may lack the other files, and would close their alerts
        results = [one for one in results if _is_checked_out(outcome, one.span.path)]
        if outside := len(outcome.results) - len(results):
            left_out.append(f"Left out: {counted(outside, 'finding')} outside the sparse checkout.")
    if (excess := len(results) - _MOST_RESULTS) > 0:
        most = f"the most severe {_MOST_RESULTS:,}"
        left_out.append(f"Left out: {counted(excess, 'finding')} beyond {most}.")
    return results[:_MOST_RESULTS], left_out


def _is_checked_out(outcome: Outcome, path: str) -> bool:
    location = outcome.places.root / path  # it may lie in a packed chart
    return path == STDIN_PATH or any(map(os.path.isfile, (location, *location.parents)))


def _rule(rule: Rule, results: Sequence[Result]) -> _Json:
    description = description_of(rule)
    properties: _Json = {
        "tags": [rule.package or "policy", "security" if rule.security else "reliability"],
        "precision": "high",
        "problem.severity": _PROBLEMS[rule.severity],
    }
    # A score beats the level of each result, so a rule whose results differ goes without.
    severities = {result.severity for result in results} or {rule.severity}
    if rule.security and len(severities) == 1:
        properties["security-severity"] = _SECURITY_SCORES[severities.pop()]
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": {"text": clipped(rule.summary, _LONGEST_DESCRIPTION)},
        "fullDescription": {"text": clipped(description, _LONGEST_DESCRIPTION)},
        "help": {"text": description, "markdown": page_of(rule)},
        "defaultConfiguration": {"level": str(rule.severity)},
        "properties": properties,
    }


class _Writer:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._indexes = {rule: index for index, rule in enumerate(outcome.selection.rules)}
        self._hashes = cache(LineHashes)
        offered = (one for one in plans_of(outcome) if not (one.is_refused or _has_secrets(one)))
        self._plans = {plan.result: plan for plan in offered}

    def result(self, result: Result) -> _Json:
        span = result.span
        related = [
            {"id": number, **self._location(other), "message": {"text": _literal(message)}}
            for number, (other, message) in enumerate(result.related[:_MOST_RELATED], 1)
        ]
        return {
            "ruleId": result.rule.id,
            "ruleIndex": self._indexes[result.rule],
            "level": str(result.severity),
            "message": {"text": _message(result)},
            "locations": [self._location(span)],
            **({"relatedLocations": related} if related else {}),
            **({"fixes": [self._fix(self._plans[result])]} if result in self._plans else {}),
            "partialFingerprints": {
                "primaryLocationLineHash": self._hashes(span.file).of_line(span.line),
                "nodevet/v1": self._outcome.fingerprint(result),
            },
        }

    def notifications(self, left_out: list[str]) -> list[_Json]:
        notes: list[_Json] = [
            {
                **_notification("note", f"Skipped: {reason}."),
                "locations": [{"physicalLocation": {"artifactLocation": self._artifact(path)}}],
            }
            for path, reason in self._outcome.skipped
        ]
        notes += (_notification("error", crash_line(crash)) for crash in self._outcome.crashes)
        return notes + [_notification("warning", sentence) for sentence in left_out]

    def _fix(self, plan: Plan) -> _Json:
        changes = [
            {
                "artifactLocation": self._artifact(path),
                "replacements": [
                    {
                        "deletedRegion": _region(splice.span),
                        "insertedContent": {"text": stored(self._outcome, path).inserted(splice)},
                    }
                    for splice in splices
                ],
            }
            for path, splices in splices_by_path([plan]).items()
        ]
        text = f"{plan.title}.{f' This is {verdict(plan)}.' if plan.objection else ''}"
        return {
            "description": {"text": _literal(text)},
            "artifactChanges": changes,
            "properties": {"safe": not plan.objection and plan.result in self._outcome.trials},
        }

    def _location(self, span: Span) -> _Json:
        artifact = self._artifact(span.path)
        return {"physicalLocation": {"artifactLocation": artifact, "region": _region(span)}}

    def _artifact(self, path: str) -> _Json:
        return {"uri": quote(os.fsencode(self._outcome.places.from_home(path))), "uriBaseId": _ROOT}


def _region(span: Span) -> _Json:
    (line, column), (end_line, end) = map(span.file.position, (span.start, span.end))
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end}


def _has_secrets(plan: Plan) -> bool:
    """A moved block is spelt out in full, perhaps without the name that shows it as a secret."""
    files = {plan.result.span.file, *(splice.span.file for splice in plan.splices)}
    texts = (plan.title, *(splice.new for splice in plan.splices))
    return any(safe_text(text, files) != text for text in texts)


def _notification(level: str, text: str) -> _Json:
    return {"level": level, "message": {"text": _literal(text)}}


def _message(result: Result) -> str:
    """GitHub shows a related location only if the message links to it."""
    links = [
        f"[{_link_text(message)}]({number})"
        for number, (_, message) in enumerate(result.related[:_MOST_LINKS], 1)
    ]
    tail = f" See: {', '.join(links)}." if links else ""
    text = f"{result.message} {result.help}".strip()
    length = len(text)
    while len(written := _literal(clipped(text, length)) + tail) > _LONGEST_MESSAGE:
        length = min(length * 3 // 4, _LONGEST_MESSAGE)
    return written


def _link_text(message: str) -> str:
    return re.sub(r"[\[\]\\]", r"\\\g<0>", _literal(clipped(printable(message), _LONGEST_LINK)))


def _literal(text: str) -> str:
    """Keep text from being read as a placeholder or a link."""
    return printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")
