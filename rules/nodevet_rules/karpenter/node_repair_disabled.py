from collections.abc import Iterator

from nodevet.api import Controller, Finding, Findings, Rule, Severity, Value
from nodevet.api.wording import quoted

RULE = Rule("node-repair-disabled", Severity.NOTE, "Nothing replaces a node that stays NotReady")

_GATE = "settings.featureGates.nodeRepair"
_FIRST_RELEASE = (1, 1)
_TRUE = ("true", "t", "1")  # as Go's ParseBool reads them
_EFFECT = "so nothing replaces a node that stays NotReady"
_HELP = f"Set `{_GATE}: true`. The feature is alpha, and repair ignores PodDisruptionBudgets."


@RULE.on(Controller)
def check(controller: Controller) -> Findings:
    karpenter = controller.karpenter
    if controller.reads_aws_settings or (karpenter and karpenter.minor < _FIRST_RELEASE):
        return
    gate = controller.values.get(*_GATE.split("."))
    if _is_true(gate) or (gate.unknown and gate.present) or _may_be_on_by_environment(controller):
        return
    if misplaced := next(_misplaced(controller.values), None):
        path, value = misplaced
        message = f"{controller.label} sets {quoted(path)}, which the chart ignores, {_EFFECT}."
        yield Finding(value.key_span, message, _HELP, Severity.WARNING)
    elif not gate.unknown:
        span = gate.key_span if gate.absent else gate.span
        yield Finding(span, f"{controller.label} leaves node repair off, {_EFFECT}.", _HELP)


def _is_true(value: Value) -> bool:
    return str(value.plain()).lower() in _TRUE


def _may_be_on_by_environment(controller: Controller) -> bool:
    gates = controller.environment("FEATURE_GATES")
    if gates is None:
        return False
    pairs = (gate.partition("=") for gate in (gates.string or "").replace(" ", "").split(","))
    is_on = any(name == "NodeRepair" and on.lower() in _TRUE for name, _, on in pairs)
    return gates.unknown or is_on


def _misplaced(values: Value) -> Iterator[tuple[str, Value]]:
    for parent in ("settings.featureGates", "featureGates"):
        for name, value in values.get(*parent.split(".")).pairs():
            if name.lower() == "noderepair" and _is_true(value):
                yield f"{parent}.{name}", value
