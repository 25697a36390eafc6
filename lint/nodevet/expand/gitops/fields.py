"""Field specs: where a transformer writes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from nodevet.core.limits import MAX_DEPTH, MAX_DOCUMENT_NODES
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.expand.gitops.flaws import StepError
from nodevet.expand.gitops.resources import Resource, literal

_SLASHED_STEP = re.compile(r"(?:\\/|[^/])+")
_INDEX = re.compile(r"-?[0-9]{1,9}")
MOST_STEPS = MAX_DEPTH // 2

Change = Callable[[Value], Value]


class FieldSpec(NamedTuple):
    """Where a transformer writes, in objects of some kinds or of all."""

    path: str
    create: bool = False
    kinds: tuple[str, ...] = ()
    group: str = ""
    version: str = ""

    @staticmethod
    def read(written: Value) -> FieldSpec:
        path, kind, *api = (literal(written.get(f)) for f in ("path", "kind", "group", "version"))
        return FieldSpec(path, written.get("create").boolean is True, (kind,) * bool(kind), *api)

    def covers(self, resource: Resource) -> bool:
        if self.kinds and resource.kind not in self.kinds:
            return False
        if not (self.group or self.version):
            return True
        group, _, version = resource.api_version.rpartition("/")
        return self.group in ("", group) and self.version in ("", version)

    def shadows(self, later: FieldSpec) -> bool:
        """Kustomize drops a spec if an earlier one for its path is as narrow or narrower."""
        pairs = zip(self[2:], later[2:], strict=True)
        return self.path == later.path and all(not wide or own == wide for own, wide in pairs)


def at_field_specs(
    resource: Resource, specs: Iterable[FieldSpec], change: Change, where: Text
) -> Value:
    """Change the fields that specs name, each once. What is created stands at `where`."""

    def changed(node: Value, steps: list[str], create: bool) -> Value:
        if not steps:
            return change(node)
        if isinstance(node, Sequence):
            items = [changed(item, steps, create) for item in node.items]
            return node if items == node.items else node.with_items(items)
        if node.absent and create:
            node = Mapping({}, where).under(node.key)
        name = steps[0].removesuffix("[]")
        if not isinstance(node, Mapping):
            return checked_map(node)
        if node.get(name).absent and not (create and name == steps[0]):
            return node
        old = node.entries.get(name) or Absent(where)
        return with_field(node, name, old, changed(old, steps[1:], create), where)

    root = resource.root
    for path, create in {one.path: one.create for one in specs if one.covers(resource)}.items():
        steps = [one.replace("\\/", "/") for one in _SLASHED_STEP.findall(path)]
        root = changed(root, steps[:MOST_STEPS], create)
    return root


def checked_map(node: Value) -> Value:
    """Raises `StepError` where a transformer meets something else in place of a map."""
    if node.present and not (node.unknown or isinstance(node, Mapping)):
        raise StepError("Kustomize needs a map here", "Write a map.", node.span)
    return node


def with_field(node: Mapping, name: str, old: Value, new: Value, where: Text) -> Value:
    if new is old:
        return node
    if name not in node.entries and node.open and isinstance(new, Mapping):
        new = new.with_entries(new.entries, open=True)
    return node.with_entries(node.entries | {name: new.under(old.key or Scalar(name, where))})


def index_in(step: str) -> int | None:
    return int(step) if _INDEX.fullmatch(step) else None


def fits(root: Value, value: Value, depth: int) -> bool:
    """Whether a value can be copied into an object. Copies of copies grow exponentially."""
    left, pending = MAX_DOCUMENT_NODES, [(root, 0), (value, depth)]
    while pending:
        node, level = pending.pop()
        left -= 1
        if left < 0 or level > MAX_DEPTH:
            return False
        pending += ((child, level + 1) for child in node.children)
    return True
