"""Makes a rule of a policy, so that ignores, severities, baselines and reports treat it alike."""

from collections.abc import Iterator

from nodevet.catalogue import SUCCESSORS
from nodevet.core.findings import Finding, Severity
from nodevet.core.rules import Rule
from nodevet.core.source import Related
from nodevet.core.values import Value
from nodevet.policy.compiling import compile_policy
from nodevet.policy.trial import Subject, Trial, sections_of
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.nodes.model import NODE_GROUP, is_node_group
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan
from nodevet.settings.model import SEVERITIES

_FROM_THE_CLASS = {"image", "packages", "advisories", "user_data", "limits", "instances"}


def rule_of(written: Value) -> Rule:
    """`written` is valid by the settings' schema. Raises `RunError` if it does not compile."""
    policy = compile_policy(written)
    message, remedy = (_sentence(written.get(key)) for key in ("message", "help"))
    severity = SEVERITIES[written.get("severity").string or "warning"]
    is_for_pools = not policy.kinds.isdisjoint({"NodePool", "Provisioner"})
    joint = is_for_pools and not _FROM_THE_CLASS.isdisjoint(sections_of(policy))
    rule = Rule(policy.id, severity, message, joint=joint)

    def check(subject: Subject) -> Iterator[Finding]:
        trial = Trial(policy, subject)
        if trial.is_broken:
            yield _finding(trial, f"{subject.label}: {message}{trial.values()}", remedy)

    rule.on(KarpenterObject)(lambda one: check(one) if one.kind in policy.kinds else ())
    if NODE_GROUP in policy.kinds:
        rule.on(LaunchConfig)(lambda one: check(one) if is_node_group(one) else ())
    older: list[KarpenterObject] = []  # only those that its settings govern are shown to it

    @rule.on(KarpenterObject)
    def note_older(one: KarpenterObject) -> tuple[()]:
        if one.kind not in policy.kinds and SUCCESSORS.get(one.kind) in policy.kinds:
            older.append(one)
        return ()

    rule.on(Scan)(lambda scan: _list_unreached(older, scan))
    return rule


def _finding(trial: Trial, message: str, remedy: str) -> Finding:
    related = []
    if failure := trial.failure:
        message += f" The policy cannot be evaluated, as {failure.cause}."
        message += f" Change that, or in the policy {failure.remedy}."
        if place := trial.place_of_failure():
            related.append(Related(place, "the policy cannot be evaluated here"))
    if doubt := trial.doubt():
        message += f" This is not certain: {doubt}."
    return Finding(trial.place(), message, remedy, Severity.NOTE if doubt else None, related)


def _list_unreached(older: list[KarpenterObject], scan: Scan) -> tuple[()]:
    """Only at the end, as other rules keep silent about what a skipped file may hold."""
    while older:
        one = older.pop()
        reason = f"a policy for {SUCCESSORS[one.kind]} did not judge this older kind"
        scan.diagnostics.skip(one.span.path, f"{reason}; add {one.kind} to its `kind`")
    return ()


def _sentence(written: Value) -> str:
    text = " ".join((written.string or "").split())
    return text if not text or text.endswith((".", "!", "?")) else f"{text}."
