"""Gives every subject to the rules for its type, and reports a shared finding once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from nodevet.check.results import Result
from nodevet.core.findings import Finding, Severity
from nodevet.core.journal import Crash
from nodevet.core.rules import Check, Rule
from nodevet.core.source import Related, Span
from nodevet.core.wording import listed, quoted
from nodevet.expand.model import BundleKind
from nodevet.resolve.controllers import Controller
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.machines import Machine
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan

_BUILT = (BundleKind.KUSTOMIZATION, BundleKind.CHART, BundleKind.TERRAFORM)
_MOST_DEPLOYMENTS_NAMED = 3


class _Hit(NamedTuple):
    rule: Rule
    finding: Finding
    subject: object

    @property
    def severity(self) -> Severity:
        return self.finding.severity or self.rule.severity


def run_rules(scan: Scan, rules: Iterable[Rule]) -> list[Result]:
    checks = [(subject, rule, check) for rule in rules for subject, check in rule.checks]
    by_type: dict[type, list[tuple[Rule, Check[Any]]]] = {}
    shared: dict[tuple[str, str, int, int, int], list[_Hit]] = {}
    for subject in _subjects(scan):
        if (kind := type(subject)) not in by_type:
            by_type[kind] = [(rule, check) for on, rule, check in checks if issubclass(kind, on)]
        # One subject may have several findings at one place. The nth of each subject are alike.
        seen: Counter[tuple[str, str, int, int]] = Counter()
        for hit in _hits(subject, by_type[kind], scan):
            span = hit.finding.span
            place = (hit.rule.id, span.path, span.start, span.end)
            seen[place] += 1
            shared.setdefault((*place, seen[place]), []).append(hit)
    return sorted(map(_merged, shared.values()), key=lambda result: result.order)


def _subjects(scan: Scan) -> Iterator[object]:
    yield from (*scan.objects, *scan.machines, *scan.controllers, *scan.deployments, scan)
    yield from list(scan.journal.problems)  # last, as the others read files on demand


def _hits(subject: object, checks: Sequence[tuple[Rule, Check[Any]]], scan: Scan) -> list[_Hit]:
    hits: dict[tuple[Rule, Span, str], _Hit] = {}
    for rule, check in checks:
        try:
            for finding in check(subject):
                hits.setdefault((rule, finding.span, finding.message), _Hit(rule, finding, subject))
        except Exception as error:
            where = getattr(subject, "span", "the project")
            scan.journal.crashes.append(Crash(f"running {rule.id} on {where}", error))
    return list(hits.values())


def _merged(hits: list[_Hit]) -> Result:
    first = max(hits, key=lambda hit: hit.severity)
    finding = first.finding
    span = finding.span.first_line()
    related = [*finding.related]
    deployments: dict[Deployment, None] = {}
    for hit in hits:
        related += _whereabouts(hit.subject, span, is_first=hit is first)
        deployment = getattr(hit.subject, "deployment", hit.subject)
        if isinstance(deployment, Deployment) and deployment.kind in _BUILT:
            deployments[deployment] = None
            related.append(Related(deployment.span, f"deployed by this {deployment.kind}"))
    message = finding.message + _affected(list(deployments), span)
    others, name = _distinct(related, span), _object_name(first.subject)
    return Result(first.rule, first.severity, message, finding.help, span, others, name)


def _distinct(related: list[Related], own: Span) -> tuple[Related, ...]:
    places: dict[tuple[str, int], Related] = {}
    for span, message in related:
        places.setdefault((span.path, span.start), Related(span.first_line(), message))
    places.pop((own.path, own.start), None)
    return tuple(places.values())


def _whereabouts(subject: object, span: Span, *, is_first: bool) -> Iterator[Related]:
    """Yield the object, where the finding does not show it, and the files that shaped it."""
    if not isinstance(subject, KarpenterObject | Machine | Controller):
        return
    if not is_first or subject.span.path != span.path:
        yield Related(subject.span, subject.label)
    owner = subject.node_class if isinstance(subject, Machine) else subject
    if isinstance(owner, KarpenterObject):
        yield from owner.document.shaped_by
    elif isinstance(owner, Controller):
        yield from owner.release.shaped_by


def _affected(deployments: list[Deployment], span: Span) -> str:
    names = sorted({deployment.name for deployment in deployments})
    if not names or names == [span.path.rpartition("/")[0] or "."]:
        return ""
    return f" It affects {listed(map(quoted, names), most=_MOST_DEPLOYMENTS_NAMED)}."


def _object_name(subject: object) -> str | None:
    if isinstance(subject, Machine):
        if subject.node_group:
            return f"NodeGroup/{subject.node_group.name}"
        subject = subject.node_class
    if isinstance(subject, KarpenterObject):
        return f"{subject.kind}/{subject.name}" if subject.name else subject.kind
    return f"Release/{subject.release.name}" if isinstance(subject, Controller) else None
