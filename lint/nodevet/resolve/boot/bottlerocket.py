"""What Bottlerocket, and Karpenter on its behalf, make of each setting."""

from collections.abc import Iterator
from typing import Any

from nodevet.core.facts import bundled_json
from nodevet.core.shapes import Decoder, Mismatch, mismatches
from nodevet.core.values import Value
from nodevet.core.versions import Version
from nodevet.core.wording import closest

_GO_TOML = Decoder(ignores_case=True)
_KUBERNETES = ("settings", "kubernetes")


def _facts() -> Any:
    return bundled_json("facts/bottlerocket-settings.json")


def table_names() -> list[str]:
    """The names that are known under `settings`."""
    return list(_facts()["tables"])


def kubernetes_names() -> list[str]:
    return [*_facts()["kept_by_karpenter"], *_facts()["dropped_by_karpenter"]]


def near_miss(name: str, known: list[str]) -> str | None:
    """Return the name that it differs from by a slip or two, or only by case, `_` and `-`."""
    bare = {one.replace("-", ""): one for one in known}
    respelt = bare.get(name.lower().replace("-", "").replace("_", ""))
    return respelt or closest(name, known, within=1 if len(name) < 6 else 2)


def is_for_ecs(table: str) -> bool:
    return table in _facts()["tables_of_ecs_variants"]


def is_kept(name: str) -> bool:
    """Whether any Karpenter keeps this key of `settings.kubernetes`. It ignores case."""
    return name.lower() in _facts()["kept_by_karpenter"]


def is_newer_than(karpenter: Version | None, name: str) -> bool:
    """Whether only later releases keep a key, or do what `karpenter_since` names."""
    facts = _facts()
    since = Version.parse((facts["kept_since"] | facts["karpenter_since"]).get(name.lower(), ""))
    return bool(karpenter and since and karpenter.numbers < since.numbers[: len(karpenter.numbers)])


def refused_by_karpenter(root: Value, karpenter: Version | None) -> Iterator[Mismatch]:
    """It is stricter than Bottlerocket on some keys, and never looks at those that it drops."""
    kept = _facts()["kept_by_karpenter"].items()
    tables = {"kubernetes": {name: one for name, one in kept if not is_newer_than(karpenter, name)}}
    if not is_newer_than(karpenter, "decodes_bootstrap_commands"):
        tables["bootstrap-commands"] = _facts()["bootstrap_commands"]
    return (one for one in mismatches(root, {"settings": tables}, (), _GO_TOML) if one.expected)


def dropped_fields(kubernetes: Value) -> Iterator[Mismatch]:
    """Yield the unknown fields of the tables inside `settings.kubernetes` that Karpenter keeps."""
    found = mismatches(kubernetes, _facts()["kept_by_karpenter"], _KUBERNETES, _GO_TOML)
    return (one for one in found if one.expected is None and len(one.path) > 3)


def refused_by_bottlerocket(root: Value, *, through_karpenter: bool) -> Iterator[Mismatch]:
    facts = _facts()
    other_forms, kubernetes = facts["other_forms_without_karpenter"], root.get(*_KUBERNETES)
    fitting = {
        name: shape
        for name, shape in other_forms.items()
        if not any(mismatches(kubernetes.get(name), shape, (name,)))
    }
    own = facts["kept_by_karpenter"] | facts["dropped_by_karpenter"] | fitting
    tables = {
        "kubernetes": {} if through_karpenter else own,
        "kernel": {"sysctl": {"*": "string"}},
        "bootstrap-commands": facts["bootstrap_commands"],
    }
    return (one for one in mismatches(root, {"settings": tables}) if one.expected)
