"""Makes a rule of a policy, so that ignores, severities, baselines and reports treat it alike."""

import re
from collections.abc import Iterator
from itertools import islice

from nodevet.core import cel
from nodevet.core.diagnostics import Skipped
from nodevet.core.findings import Finding
from nodevet.core.rules import Rule
from nodevet.core.source import Span
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import listed, quoted
from nodevet.policy.compiling import Policy, compile_policy
from nodevet.policy.functions import UNDECIDED
from nodevet.policy.node_tree import evidence, node_tree
from nodevet.policy.sight import OutOfSightError, Sight
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.nodes.model import NODE_GROUP, SECTIONS, ResolvedNode, is_node_group
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool
from nodevet.resolve.scan import Scan
from nodevet.settings.model import SEVERITIES

_MISSING_KEY = re.compile(r'Key not found in map : "(.*)"')
_MOST_VALUES_NAMED = 3

_Subject = KarpenterObject | LaunchConfig


def rule_of(written: Value) -> Rule:
    """`written` is valid by the settings' schema. Raises `RunError` if it does not compile."""
    policy = compile_policy(written)
    message, remedy = (_sentence(written.get(key)) for key in ("message", "help"))
    rule = Rule(policy.id, SEVERITIES[written.get("severity").string or "warning"], message)
    failures: list[Skipped] = []

    def check(subject: _Subject) -> Iterator[Finding]:
        trial = _Trial(policy, subject)
        try:
            if trial.is_broken():
                yield Finding(trial.place(), f"{subject.label}: {message}{trial.values()}", remedy)
        except cel.CelError as error:
            reason = f"policy {quoted(policy.id)} could not judge {subject.label}: {error}"
            failures.append(Skipped(subject.span.path, reason))

    rule.on(KarpenterObject)(lambda one: check(one) if one.kind in policy.kinds else ())
    if NODE_GROUP in policy.kinds:
        rule.on(LaunchConfig)(lambda one: check(one) if is_node_group(one) else ())

    @rule.on(Scan)
    def record_failures(scan: Scan) -> tuple[()]:
        """Only now, as other rules keep silent about what a skipped file may hold."""
        while failures:
            scan.diagnostics.skip(*failures.pop())
        return ()

    return rule


def _sentence(written: Value) -> str:
    text = " ".join((written.string or "").split())
    return text if not text or text.endswith((".", "!", "?")) else f"{text}."


class _Trial:
    def __init__(self, policy: Policy, subject: _Subject) -> None:
        self._policy = policy
        self._subject = subject
        self._node = None
        if "node" in (*policy.reads, *policy.at[:1]):
            # The compiler has seen to it.
            assert isinstance(subject, Pool | NodeClass | LaunchConfig)
            self._node = ResolvedNode(subject)

    def is_broken(self) -> bool:
        """False too if that rests on something unknown. Raises `cel.CelError`."""
        sight, policy = Sight(), self._policy
        try:
            data = {name: sight.data(self._tree(name), [one]) for name, one in policy.reads.items()}
            result = policy.program.evaluate(data)
        except OutOfSightError:
            return False
        except cel.CelError as error:
            missing = _MISSING_KEY.fullmatch(str(error))
            if UNDECIDED in str(error) or (missing and missing[1] in sight.left_out):
                return False
            if missing:
                cause = f"{quoted(missing[1])} is not set; test for it with `has` or `in` first"
                raise cel.CelError(cause) from None
            raise
        if not isinstance(result, bool):
            raise cel.CelError("`require` gave neither true nor false")
        return not result

    def place(self) -> Span:
        if not self._policy.at:
            return self._subject.span
        variable, *steps = self._policy.at
        node = self._tree(str(variable))
        for step in steps:
            if isinstance(step, str):
                node = node.get(step)
            elif step < len(node.items):
                node = node.items[step]
        return node.key_span if isinstance(node, Mapping | Sequence) else node.span

    def values(self) -> str:
        reads = self._policy.reads.get("node")
        said = listed(islice(evidence(self._node, reads), _MOST_VALUES_NAMED)) if reads else ""
        return f" Here {said}." if said else ""

    def _tree(self, variable: str) -> Value:
        if variable == "object":
            assert isinstance(self._subject, KarpenterObject)
            return self._subject.root
        assert self._node is not None
        wanted = {str(step) for step in self._policy.at[1:2] if self._policy.at[0] == "node"}
        if reads := self._policy.reads.get("node"):
            wanted.update(SECTIONS if reads.whole or reads.counted else reads.fields, reads.tested)
        return node_tree(self._node, wanted)
