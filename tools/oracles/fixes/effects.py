"""What a change to built objects does to running nodes. It shares no code with nodevet's proof."""

from collections.abc import Iterator
from typing import Any

Field = tuple[str | int, ...]

_POOLS = ("NodePool", "Provisioner")
_CLASSES = ("EC2NodeClass", "AWSNodeTemplate", "NodeClass")
_HASHED_IN_PROVISIONER = (
    *("labels", "annotations", "requirements", "taints", "startupTaints"),
    *("provider", "providerRef", "kubeletConfiguration", "ttlSecondsUntilExpired"),
)
_HASHED = (
    *("expireAfter", "terminationGracePeriod", "nodeClassRef"),
    *("requirements", "taints", "startupTaints", "kubelet"),
)


def leaves(value: Any, field: Field = ()) -> dict[Field, str]:
    """Values are spelt out, so that `1`, `"1"` and `true` differ."""
    if not (value and isinstance(value, dict | list)):
        return {field: repr(value)}
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, one in pairs for at, leaf in leaves(one, (*field, key)).items()}


def differing(old: Any, new: Any) -> list[Field]:
    had, has = leaves(old), leaves(new)
    return [field for field in had | has if had.get(field) != has.get(field)]


def dotted(field: Field) -> str:
    return ".".join(map(str, field))


def at(value: Any, *field: str | int) -> Any:
    for key in field:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def harm(old: Any, new: Any) -> Iterator[str]:
    """Say what a plain `--fix` must not have done to one object."""
    if at(old, "kind") not in (*_POOLS, *_CLASSES):
        yield from (
            f"{dotted(one) or 'it'} changes, and has no fault" for one in differing(old, new)
        )
        return
    for field in differing(_held_against_nodes(old), _held_against_nodes(new)):
        yield f"nodes are replaced, as {dotted(field)} changes"
    if _holds_drift_back(old) and not _holds_drift_back(new):
        yield "nodes are replaced, as a frozen budget is released"


def _held_against_nodes(found: Any) -> Any:
    """Of a pool, as the API server stores it: with the default lifetime and no unknown field."""
    spec = at(found, "spec") or {}
    if found["kind"] in _CLASSES:
        return {name: value for name, value in spec.items() if name != "ipPrefixCount"}
    if found["kind"] == "Provisioner":
        return {name: spec.get(name) for name in _HASHED_IN_PROVISIONER}
    stored = {name: at(spec, "template", "spec", name) for name in _HASHED}
    stored |= {name: at(spec, "template", "metadata", name) for name in ("labels", "annotations")}
    if found["apiVersion"].endswith("v1beta1"):
        stored["expireAfter"] = at(spec, "disruption", "expireAfter")
    return stored | {"expireAfter": stored["expireAfter"] or "720h"}


def _holds_drift_back(pool: Any) -> bool:
    return any(
        str(at(budget, "nodes")) in ("0", "0%")
        and not at(budget, "schedule")
        and "Drifted" in (at(budget, "reasons") or ["Drifted"])
        for budget in at(pool, "spec", "disruption", "budgets") or ()
    )
