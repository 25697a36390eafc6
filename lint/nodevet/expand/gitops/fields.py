"""Paths to fields: dotted ones in replacements, and those with slashes in field specs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from nodevet.core.limits import MAX_DEPTH, MAX_DOCUMENT_NODES
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.expand.gitops.resources import Resource, literal

_DOTTED_STEP = re.compile(r"\[[^\]]*\]|(?:\\\.|[^.])+")
_SLASHED_STEP = re.compile(r"(?:\\/|[^/])+")
_INDEX = re.compile(r"-?[0-9]{1,9}")
_MOST_STEPS = MAX_DEPTH // 2

Change = Callable[[Value], Value]


class FieldSpec(NamedTuple):
    """Where a transformer writes, in objects of some kinds or of all."""

    path: str
    create: bool = False
    kinds: tuple[str, ...] = ()
    group: str = ""

    @staticmethod
    def read(written: Value) -> FieldSpec:
        path, kind, group = (literal(written.get(field)) for field in ("path", "kind", "group"))
        return FieldSpec(path, written.get("create").boolean is True, (kind,) * bool(kind), group)

    def covers(self, resource: Resource) -> bool:
        if self.kinds and resource.kind not in self.kinds:
            return False
        return self.group in ("", resource.document.group)


def at_field_specs(
    resource: Resource, specs: Iterable[FieldSpec], change: Change, where: Text
) -> Value:
    """Change the fields that specs name, each once. Lists on the way are entered."""
    root = resource.root
    for path, create in {one.path: one.create for one in specs if one.covers(resource)}.items():
        steps = [one.replace("\\/", "/").removesuffix("[]") for one in _SLASHED_STEP.findall(path)]
        root = Walk(change, where, create, enter_lists=True).changed(root, steps[:_MOST_STEPS])
    return root


def dotted_steps(path: str) -> list[str]:
    steps = (step.replace("\\.", ".") for step in _DOTTED_STEP.findall(path)[:_MOST_STEPS])
    return [step if "=" in step else step.strip("[]") for step in steps]


def index_in(step: str) -> int | None:
    return int(step) if _INDEX.fullmatch(step) else None


def looked_up(node: Value, steps: list[str]) -> Value:
    for step in steps:
        chosen = _chosen(node.items, step)
        node = node.items[chosen[0]] if chosen else node.get(step)
    return node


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


class Walk(NamedTuple):
    """Changes what a path leads to. What it creates stands at `where`."""

    change: Change
    where: Text
    create: bool = False
    enter_lists: bool = False
    enter_text: Callable[[Value, Change], Value] | None = None  # for YAML that a string holds

    def changed(self, node: Value, steps: list[str]) -> Value:
        if not steps:
            return self.change(node)
        if node.absent and self.create:
            is_list = not self.enter_lists and (steps[0][:1] == "[" or steps[0] == "0")
            empty = Sequence([], self.where) if is_list else Mapping({}, self.where)
            node = empty.under(node.key)
        if isinstance(node, Mapping):
            return self._in_map(node, steps[0], steps[1:])
        if isinstance(node, Sequence):
            return self._in_list(node, steps)
        if self.enter_text and node.present:
            return self.enter_text(node, lambda inner: self.changed(inner, steps))
        return node

    def _in_map(self, node: Mapping, name: str, rest: list[str]) -> Value:
        if name not in node.entries and not self.create:
            return node
        old = node.entries.get(name) or Absent(self.where)
        new = self.changed(old, rest)
        if new is old:
            return node
        if name not in node.entries and node.open and isinstance(new, Mapping):
            new = new.with_entries(new.entries, open=True)
        key = old.key or Scalar(name, self.where)
        return node.with_entries(node.entries | {name: new.under(key)})

    def _in_list(self, node: Sequence, steps: list[str]) -> Value:
        if self.enter_lists:
            items = [self.changed(item, steps) for item in node.items]
            return node if items == node.items else node.with_items(items)
        items, step = list(node.items), steps[0]
        chosen = _chosen(items, step)
        if not chosen and self.create and (step[:1] == "[" or index_in(step) == len(items)):
            chosen = [len(items)]
            items.append(self._new_item(step))
        for index in chosen:
            items[index] = self.changed(items[index], steps[1:]).under(None)
        return node.with_items(items) if chosen else node

    def _new_item(self, step: str) -> Value:
        field, _, value = step[1:-1].partition("=")
        if step[:1] != "[" or not field:
            return Absent(self.where)
        return located({field: value}, self.where)


def _chosen(items: Iterable[Value], step: str) -> list[int]:
    """Return the places of the items that `2`, `*` or `[name=web]` stands for."""
    if step[:1] != "[":
        return [at for at, _ in enumerate(items) if step == "*" or at == index_in(step)]
    field, _, value = step[1:-1].partition("=")
    compared = (item.get(field) if field else item for item in items)
    return [at for at, one in enumerate(compared) if literal(one) == value]
