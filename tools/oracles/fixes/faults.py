"""A sound pool, and the faults to plant in it."""

from copy import deepcopy
from typing import Any, NamedTuple

from tools.oracles.fixes.effects import at

_SOUND: dict[str, Any] = {
    "apiVersion": "karpenter.sh/v1",
    "kind": "NodePool",
    "metadata": {"name": "web", "labels": {"tier": "front"}},
    "spec": {
        "weight": 20,
        "limits": {"cpu": 400},
        "disruption": {"consolidationPolicy": "WhenEmpty", "consolidateAfter": "5m"},
        "template": {
            "spec": {
                "nodeClassRef": {
                    "group": "karpenter.k8s.aws",
                    "kind": "EC2NodeClass",
                    "name": "web",
                },
                "expireAfter": "96h",
                "requirements": [
                    {"key": "kubernetes.io/arch", "operator": "In", "values": ["amd64"]}
                ],
            }
        },
    },
}


class Fault(NamedTuple):
    field: str
    value: Any
    sign: str  # a pattern that the text holds once more when the fault is mended
    written_at: str = ""  # if not in its field
    written: Any = None  # if not as its value
    needs_literal: bool = False  # to add a line or change quotes is left to people in a template


_NODE, _BUDGETS = "spec.template.spec", "spec.disruption.budgets"
_LIFETIME = f"{_NODE}.expireAfter"
_TAINTS = [{"key": "a", "effect": "NoSchedule"}]
_NIGHTLY = {"nodes": "0", "schedule": "0 1 * * *", "duration": "2h"}

LIMITS = Fault("spec.limits", {"cpu": 400}, "limits", "spec.limts")
WEIGHT = Fault("spec.weight", 10, r"weight: 10\b", written="10", needs_literal=True)
WAIT = Fault("spec.disruption.consolidateAfter", "24h", "24h", written="1d")
LABELS = Fault("metadata.labels", {"tier": "front"}, r"labels:\s+\{?tier", "metadata.lables")
POLICY = Fault(
    "spec.disruption.consolidationPolicy",
    "WhenEmptyOrUnderutilized",
    "WhenEmptyOr",
    written="WhenUnderutilized",
)
NO_LIFETIME = Fault(_LIFETIME, "720h", "720h", needs_literal=True)
HARMLESS = [
    *(LIMITS, WEIGHT, WAIT, LABELS, POLICY, NO_LIFETIME),
    Fault("spec.limits", {"cpu": 400}, r"(?m)^ {2}limits", f"{_NODE}.limits", needs_literal=True),
    Fault(_BUDGETS, [{"nodes": "5"}], "nodes: ['\"]5", written=[{"nodes": 5}], needs_literal=True),
    Fault(_BUDGETS, [{"nodes": "5"}], "budgets", "spec.disruption.budgts"),
]
FROZEN_FOR_EVERY_REASON = Fault(
    _BUDGETS,
    [{"nodes": "0", "reasons": ["Empty"]}],
    "reasons",
    written=[{"nodes": "0", "reason": ["Empty"]}],
)
FROZEN_ALL_DAY = Fault(
    _BUDGETS,
    [_NIGHTLY],
    "schedule",
    written=[{"nodes": "0", "schedul": _NIGHTLY["schedule"], "duraton": "2h"}],
)
HARMFUL = [
    *(FROZEN_FOR_EVERY_REASON, FROZEN_ALL_DAY),
    Fault(_LIFETIME, "48h", "expireAfter: 48h", f"{_NODE}.expireAftr"),
    Fault(_LIFETIME, "168h", "168h", written="7d"),
    Fault(f"{_NODE}.taints", _TAINTS, "taints", f"{_NODE}.tains"),
    Fault(f"{_NODE}.taints", _TAINTS, "NoSchedule", written=[{"key": "a", "effect": "NoSchedul"}]),
    Fault(f"{_NODE}.taints", _TAINTS, r"(?m)^ {6}taints", "spec.taints", needs_literal=True),
    Fault(
        "spec.template.metadata",
        {"labels": {"a": "b"}},
        r"labels:\s+\{?a",
        written={"labls": {"a": "b"}},
    ),
]


def pool_with(faults: list[Fault]) -> dict[str, Any]:
    pool = deepcopy(_SOUND)
    for fault in faults:
        _take(pool, fault.field)
        if fault.written_at or fault.written:
            _put(pool, fault.written_at or fault.field, fault.written or fault.value)
    return pool


def mended(built: Any, faults: list[Fault]) -> Any:
    """Return a built object with all of these faults mended, and nothing else changed."""
    if at(built, "kind") != "NodePool":
        return built
    pool = deepcopy(built)
    for fault in faults:
        present = at(pool, *fault.field.split("."))
        if fault.written_at:
            if present is None and (value := _take(pool, fault.written_at)):
                _put(pool, fault.field, value)
        elif present == fault.written:
            _put(pool, fault.field, fault.value)
    return pool


def _take(pool: Any, field: str) -> Any:
    *parents, name = field.split(".")
    return at(pool, *parents).pop(name, None)


def _put(pool: Any, field: str, value: Any) -> None:
    *parents, name = field.split(".")
    at(pool, *parents)[name] = deepcopy(value)
