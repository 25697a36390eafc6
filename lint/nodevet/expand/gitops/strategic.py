"""Strategic merge patches. Kustomize has no schema for a custom kind, so its lists are replaced."""

from nodevet.core.values import Mapping, Sequence, Value
from nodevet.expand.gitops.resources import literal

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
        """Return None if the patch deletes it."""
        if isinstance(patch, Mapping):
            return self._merged_map(base, patch)
        if isinstance(patch, Sequence):
            return self._merged_list(base, patch, self._merge_keys.get(field))
        return None if patch.absent else patch

    def _merged_map(self, base: Value, patch: Mapping) -> Value | None:
        directive = patch.get(_DIRECTIVE).string
        if directive == "delete":
            return None
        if directive == "replace" or not isinstance(base, Mapping):
            base = patch.with_entries({}, open=base.unknown and directive != "replace")
        entries = dict(base.entries)
        for name, value in patch.entries.items():
            result = None if name == _DIRECTIVE else self.merged(base.get(name), value, name)
            if result is None:
                entries.pop(name, None)
            else:
                entries[name] = result
        return base.with_entries(entries, open=patch.open)

    def _merged_list(self, base: Value, patch: Sequence, key: str | None) -> Value | None:
        if key is None:
            return patch.with_items(patch.items, open=True) if self._custom_schema else patch
        directives = {item.get(_DIRECTIVE).string for item in patch.items if item.get(key).absent}
        if "delete" in directives:
            return None
        kept = {} if "replace" in directives else {literal(i.get(key)): i for i in base.items}
        items = []
        for item in patch.items:
            if item.get(key).present:
                old = kept.pop(literal(item.get(key)), item.get(_DIRECTIVE))
                items.append(self.merged(old, item))
        is_open = base.unknown or (isinstance(base, Sequence) and base.open)
        return patch.with_items([*filter(None, items), *kept.values()], open=is_open)
