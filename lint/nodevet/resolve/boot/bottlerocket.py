"""What Bottlerocket, and Karpenter on its behalf, make of each setting."""

from collections.abc import Iterator
from typing import Any

from nodevet.core.facts import bundled_json
from nodevet.core.values import Value
from nodevet.core.versions import Version
from nodevet.core.wording import closest
from nodevet.resolve.boot.shapes import Mismatch, mismatches


def _facts() -> Any:
    return bundled_json("facts/bottlerocket-settings.json")


def table_names() -> list[str]:
    """The names that are known under `settings`."""
    return list(_facts()["tables"])


def kubernetes_names() -> list[str]:
    return [*_facts()["kept_by_karpenter"], *_facts()["dropped_by_karpenter"]]


def near_miss(name: str, known: list[str]) -> str | None:
    """Return the name that it differs from by two edits, or only by case, `_` and `-`."""
    bare = {one.replace("-", ""): one for one in known}
    respelt = bare.get(name.lower().replace("-", "").replace("_", ""))
    return respelt or closest(name, known, within=2)


def is_kept(name: str) -> bool:
    """Whether any Karpenter keeps this key of `settings.kubernetes`. It ignores case."""
    return name.lower() in _facts()["kept_by_karpenter"]


def kept_since(name: str) -> Version | None:
    return Version.parse(_facts()["kept_since"].get(name.lower(), ""))


def wrong_types(kubernetes: Value, *, through_karpenter: bool) -> Iterator[Mismatch]:
    """Karpenter's reader is stricter on some keys, and never looks at those that it drops."""
    facts = _facts()
    for name, value in kubernetes.pairs():
        key = name.lower() if through_karpenter else name
        shapes = [facts["kept_by_karpenter"].get(key)]
        if not through_karpenter:
            shapes += [facts["dropped_by_karpenter"].get(key)]
            shapes += [facts["other_forms_without_karpenter"].get(key)]
        path = ("settings", "kubernetes", name)
        verdicts = [list(mismatches(value, shape, path)) for shape in shapes if shape]
        yield from verdicts[0] if verdicts and all(verdicts) else ()
