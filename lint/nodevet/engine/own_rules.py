"""The policies of all settings files as rules, each for the deployments that its file governs."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import lru_cache, partial
from typing import Any

from nodevet.core.findings import Finding
from nodevet.core.groups import grouped
from nodevet.core.rules import Check, Rule
from nodevet.core.values import Value
from nodevet.resolve.deployment import Deployment
from nodevet.settings.tree import SettingsTree

_Test = Callable[[Deployment, Any], bool]  # of a subject, with its deployment


def own_rules(tree: SettingsTree) -> dict[str, Rule]:
    """Policies with one id are one rule. Raises `RunError` if one does not compile."""
    found = [(home, _rule(one)) for home, here in tree.by_folder.items() for one in here.policies]
    if tree.is_uniform:
        return {rule.id: rule for _, rule in found}
    by_id = grouped(found, lambda pair: pair[1].id)
    return {name: _united(tree, dict(namesakes)) for name, namesakes in by_id.items()}


def restricted(rule: Rule, applies: _Test) -> Rule:
    """Return the rule for some subjects only. Those without a deployment all pass."""
    other = copy(rule)
    other.checks = [(on, partial(_run_if, applies, rule, check)) for on, check in rule.checks]
    return other


def _run_if(applies: _Test, rule: Rule, check: Check[Any], subject: object) -> Iterator[Finding]:
    deployment = getattr(subject, "deployment", subject)
    if not isinstance(deployment, Deployment) or applies(deployment, subject):
        yield from (one._replace(severity=one.severity or rule.severity) for one in check(subject))


@lru_cache(maxsize=1024)  # a revision is judged by the same policies
def _rule(policy: Value) -> Rule:
    from nodevet.policy.rules import rule_of

    return rule_of(policy)


def _united(tree: SettingsTree, by_home: dict[str, Rule]) -> Rule:
    def is_governed_from(home: str, deployment: Deployment, _: object) -> bool:
        return tree.home_of(*deployment.anchors) == home

    parts = [restricted(rule, partial(is_governed_from, home)) for home, rule in by_home.items()]
    whole = copy(max(parts, key=lambda rule: rule.severity))
    whole.checks = [check for part in parts for check in part.checks]
    whole.joint = any(part.joint for part in parts)
    if len({(rule.summary, rule.severity) for rule in parts}) > 1:
        whole.summary = " ".join(
            f"In `{home or '.'}` ({rule.severity}): {rule.summary}"
            for home, rule in by_home.items()
        )
    return whole
