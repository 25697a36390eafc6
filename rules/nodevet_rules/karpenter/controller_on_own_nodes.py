from nodevet.api import (
    Controller,
    Finding,
    Findings,
    Mapping,
    Rule,
    Scalar,
    Sequence,
    Severity,
    Value,
)

RULE = Rule(
    "controller-on-own-nodes", Severity.WARNING, "Karpenter may run on a node that it can remove"
)

_REQUIRED = ("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
_KARPENTER_NODE_LABELS = {
    f"karpenter.sh/{name}"
    for name in ("nodepool", "provisioner-name", "capacity-type", "registered", "initialized")
}
# A label with any other prefix is taken to name a node group.
_KUBERNETES_PREFIXES = ("kubernetes.io/", "topology.kubernetes.io/", "node.kubernetes.io/")
_COMMON_PREFIXES = ("karpenter.sh/", "karpenter.k8s.aws/", *_KUBERNETES_PREFIXES)
_EFFECT = "so the controller can remove the node that it runs on, with nothing left to replace it"
_EXPRESSION = "`{key: karpenter.sh/nodepool, operator: DoesNotExist}`"


@RULE.on(Controller)
def check(controller: Controller) -> Findings:
    if _may_select_a_node_group(controller.values.get("nodeSelector")):
        return
    node = controller.values
    for name in _REQUIRED:
        node = node.get(name)
        if isinstance(node, Scalar) and node.absent:
            yield Finding(
                node.key_span,
                f"{controller.label} deletes the chart's `{name}` with a null, {_EFFECT}.",
                f"Remove this key: the chart's default requires {_EXPRESSION}.",
            )
    if term := next(filter(_admits_own_nodes, node.get("nodeSelectorTerms").items), None):
        yield Finding(
            term.span,
            f"{controller.label} has an affinity term that admits Karpenter's nodes, {_EFFECT}.",
            f"Add {_EXPRESSION} to every term: this list replaces the chart's, and its terms are "
            "alternatives.",
        )


def _may_select_a_node_group(selector: Value) -> bool:
    if selector.unknown or (isinstance(selector, Mapping) and selector.open):
        return True
    keys = (key for key, value in selector.pairs() if value.present)
    return not all(key.startswith(_COMMON_PREFIXES) for key in keys)


def _admits_own_nodes(term: Value) -> bool:
    expressions = term.get("matchExpressions")
    # An empty term matches no node, and `matchFields` picks nodes by name.
    is_whole = isinstance(expressions, Sequence) and not expressions.open
    if not is_whole or not expressions.items or not term.get("matchFields").absent:
        return False
    return not any(map(_may_keep_it_off, expressions.items))


def _may_keep_it_off(expression: Value) -> bool:
    key, operator = expression.get("key").string, expression.get("operator").string
    if key is None or operator is None:
        return True
    if operator == "DoesNotExist":
        return key in _KARPENTER_NODE_LABELS
    return operator in ("In", "Exists") and not key.startswith(_COMMON_PREFIXES)
