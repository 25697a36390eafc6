"""Strategic merge patches. Kustomize has no schema for a custom kind, so its lists are replaced."""

from nodevet.core.trees import with_leaves
from nodevet.core.values import Absent, Mapping, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.flaws import StepError
from nodevet.expand.gitops.resources import literal
from nodevet.expand.gitops.scalars import Held, is_blank, set_over

_DIRECTIVE = "$patch"
_BUILT_IN_GROUPS = ("", "apps", "batch")
_MERGE_KEYS = {
    "containers": "name",
    "initContainers": "name",
    "env": "name",
    "volumes": "name",
    "imagePullSecrets": "name",
    "volumeMounts": "mountPath",
    "ports": "containerPort",
    "topologySpreadConstraints": "topologyKey",
}


class StrategicMerge:
    def __init__(self, group: str, *, custom_schema: bool) -> None:
        self._merge_keys = _MERGE_KEYS if group in _BUILT_IN_GROUPS else {}
        self._custom_schema = custom_schema

    def merged(self, base: Value, patch: Value, field: str = "") -> Value | None:
        """Return None if the patch deletes it. Raises `StepError`."""
        if patch.absent:
            return None
        if base.present and not (base.unknown or patch.unknown) and _sort(base) != _sort(patch):
            cause = f"it gives {quoted(field)} {_sort(patch)} in place of {_sort(base)}"
            raise StepError(cause, f"Write {_sort(base)}, or use a JSON patch.")
        if isinstance(patch, Mapping):
            return self._merged_map(base, patch)
        if isinstance(patch, Sequence):
            return self._merged_list(base, patch, self._merge_keys.get(field))
        return set_over(base, patch)

    def _merged_map(self, base: Value, patch: Mapping) -> Value | None:
        directive = patch.get(_DIRECTIVE).string
        if directive == "delete":
            return None
        if directive not in (None, "replace", "merge") and isinstance(base, Mapping):
            cause = f"{quoted(directive)} is no value of `$patch`"
            raise StepError(cause, "Write `merge`, `replace` or `delete`.")
        if directive == "replace" or not isinstance(base, Mapping):
            base = patch.with_entries({}, open=base.unknown and directive != "replace")
        entries = {}
        for name, old in (base.entries | patch.entries).items():
            if name not in patch.entries:
                result = _passed(old)
            elif name != _DIRECTIVE or directive not in ("replace", "merge"):
                result = self.merged(base.get(name), old, name)
            else:
                continue
            if result is not None:
                entries[name] = result
        return base.with_entries(entries, open=patch.open)

    def _merged_list(self, base: Value, patch: Sequence, key: str | None) -> Value | None:
        if key is None and any(map(is_blank, patch.walk())):
            # It becomes an empty string if it lands within braces, and stays null if not.
            return with_leaves(patch, lambda one: Unknown(one.place) if is_blank(one) else one)
        if key is None:
            return patch.with_items(patch.items, open=True) if self._custom_schema else patch
        directives = {item.get(_DIRECTIVE).string for item in patch.items if item.get(key).absent}
        if "delete" in directives:
            return None
        kept = {} if "replace" in directives else {literal(i.get(key)): i for i in base.items}
        items = []
        for item in patch.items:
            if item.get(key).present:
                old = kept.pop(literal(item.get(key)), Absent(item.source))
                items.append(self.merged(old, item))
        is_open = base.unknown or (isinstance(base, Sequence) and base.open)
        return patch.with_items([*filter(None, items), *kept.values()], open=is_open)


def _sort(node: Value) -> str:
    if isinstance(node, Mapping | Sequence):
        return "a map" if isinstance(node, Mapping) else "a list"
    return "a single value"


def _passed(node: Value) -> Value | None:
    """Return what a patch does not name. A key with nothing behind it is lost all the same."""
    if isinstance(node, Mapping):
        kept = {name: new for name, one in node.entries.items() if (new := _passed(one))}
        return node if kept == node.entries else node.with_entries(kept)
    if node.absent:
        return None if is_blank(node) else node
    return set_over(node, node) if node.boolean is not None or isinstance(node, Held) else node
