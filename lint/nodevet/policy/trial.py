"""One policy, tried on one object or node group."""

from collections.abc import Iterator
from itertools import islice

from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import listed
from nodevet.policy.compiling import Policy
from nodevet.policy.evaluator import Evaluator, Field
from nodevet.policy.explaining import explained
from nodevet.policy.node_tree import evidence, node_tree
from nodevet.policy.terms import Failure
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.doubts import doubt_about_values
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.nodes.model import SECTIONS, ResolvedNode
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool

_MOST_VALUES_NAMED = 3

Subject = KarpenterObject | LaunchConfig


class Trial:
    def __init__(self, policy: Policy, subject: Subject) -> None:
        self._policy = policy
        self._subject = subject
        self._node = None
        self._trees = {"object": subject.root} if isinstance(subject, KarpenterObject) else {}
        if not isinstance(subject, Pool | NodeClass | LaunchConfig):  # as in a wrong API group
            self._trees["node"] = Unknown(Text.at("", subject.span))
        elif "node" in (*policy.reads, *policy.at[:1]):
            self._node = ResolvedNode(subject)
            self._trees["node"] = node_tree(self._node, sections_of(policy))
        self._evaluator = Evaluator(self._trees)
        result = self._evaluator.result_of(policy.expression)
        self.failure = explained(result, self._evaluator) if isinstance(result, Failure) else None
        # Whatever the unknown values are, the result is false or a failure.
        self.is_broken = result.boolean is False or self.failure is not None

    def doubt(self) -> str | None:
        """Say what is out of sight, and may override a value that the result rests on."""
        subject, has_gap = self._subject, self._evaluator.has_met_gap
        if not isinstance(subject, KarpenterObject):
            return None
        read = [one for one, path in self._evaluator.paths.items() if path[0] == "object"]
        values = [one for one in read if not one.children]
        reasons = [doubt_about_values(subject, values, has_gap=has_gap)] if read[1:] else []
        for owner, values in self._grounds_of_node():
            has_gap = all(one.absent for one in values)
            reasons.append(doubt_about_values(owner, values, has_gap=has_gap))
        return next(filter(None, reasons), None)

    def place(self) -> Span:
        if not self._policy.at:
            return self.place_of_failure() or self._subject.span
        variable, *steps = self._policy.at
        node = self._trees[str(variable)]
        for step in steps:
            if isinstance(step, str):
                node = node.get(step)
            elif step < len(node.items):
                node = node.items[step]
        return _place(node)

    def place_of_failure(self) -> Span | None:
        field = self.failure and self.failure.field
        if not isinstance(field, Field) or len(field.path) < 2:
            return None
        launch = self._node and self._node.launch
        if launch and field.value.absent and field.path[:2] == ("node", "user_data"):
            return launch.user_data_span
        is_top_level = field.path[0] == "object" and len(field.path) == 2 and field.value.absent
        return self._subject.span if is_top_level else _place(field.value)

    def values(self) -> str:
        reads = self._policy.reads.get("node")
        said = listed(islice(evidence(self._node, reads), _MOST_VALUES_NAMED)) if reads else ""
        return f" Here {said}." if said else ""

    def _grounds_of_node(self) -> Iterator[tuple[KarpenterObject, list[Value]]]:
        """Yield the fields from which the sections that were read are worked out."""
        paths = self._evaluator.paths.values()
        sections = {path[1] for path in paths if path[0] == "node" and path[1:]}
        if self._node and (pool := self._node.pool):
            fields = {
                "lifetime": pool.expire_after,
                "drain_deadline": pool.node_spec.get("terminationGracePeriod"),
                "disruption": pool.spec.get("disruption"),
                "instances": pool.node_spec.get("requirements"),
            }
            yield from ((pool, [one]) for name, one in fields.items() if name in sections)
        if self._node and self._node.launch and (node_class := self._node.launch.node_class):
            image = [node_class.ami_selector, node_class.spec.get("amiFamily")]
            if sections & {"image", "packages", "advisories", "limits"}:
                yield node_class, image
            if sections & {"user_data", "limits"}:
                yield node_class, [node_class.spec.get("userData")]


def sections_of(policy: Policy) -> set[str]:
    """Return the sections of `node` that it may need."""
    wanted = {str(step) for step in policy.at[1:2] if policy.at[0] == "node"}
    if reads := policy.reads.get("node"):
        wanted.update(SECTIONS if reads.whole else reads.fields)
    return wanted


def _place(node: Value) -> Span:
    is_blank = isinstance(node, Scalar) and node.absent
    return node.key_span if is_blank or isinstance(node, Mapping | Sequence) else node.span
