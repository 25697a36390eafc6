"""JSON patches (RFC 6902), as lenient as Kustomize: `replace` may add a key."""

import re
from collections.abc import Callable

from nodevet.core.limits import MAX_DEPTH, MAX_DOCUMENT_NODES
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.fields import fits, index_in

_ESCAPE = re.compile("~[01]")

Edit = Callable[[Value, Text], Value]  # changes a map or list at a key or index


class PatchError(Exception):
    """Kustomize would refuse the operation. The message is a clause."""


def patched(root: Value, operation: Value) -> Value:
    verb, value = operation.get("op").string, operation.get("value")
    path = _pointer(operation.get("path"))
    if verb in ("copy", "move"):
        source = _pointer(operation.get("from"))
        value = _value_at(root, source)
        if not fits(root, value, len(path)):
            limits = f"{MAX_DOCUMENT_NODES:,} values or {MAX_DEPTH} levels"
            raise PatchError(f"the object grows past {limits}")
        root = _edited(root, source, _removed) if verb == "move" else root
    if verb == "test":
        found = _value_at(root, path)
        if found.known and value.known and found.plain() != value.plain():
            raise PatchError("its test fails")
        return root
    if verb == "remove":
        return _edited(root, path, _removed)
    if verb not in ("add", "replace", "copy", "move"):
        raise PatchError(f"{quoted(verb)} is no operation")
    return _edited(root, path, lambda holder, step: _put(holder, step, value, verb != "replace"))


def sketched(operation: Value) -> Value | None:
    """Return what an operation sets, as a merge patch for an object that is out of sight."""
    if operation.get("op").string not in ("add", "replace"):
        return None
    try:
        path = _pointer(operation.get("path"))
    except PatchError:
        return None
    value = operation.get("value")
    for step in reversed(path):
        if step.value == "-" or step.value.isdecimal():
            value = Sequence([value.under(None)], step, open=True)
        else:
            value = Mapping({step.value: value.under(Scalar.of(step))}, step, open=True)
    return value


def _pointer(written: Value) -> list[Text]:
    text = written.text
    if text is None or not text.value.startswith("/") or text.value.count("/") > MAX_DEPTH // 2:
        raise PatchError("its path is not a JSON pointer to a field")
    steps = text[1:].split("/")
    return [step.sub(_ESCAPE, lambda found: "~" if found[0] == "~0" else "/") for step in steps]


def _value_at(node: Value, path: list[Text]) -> Value:
    for step in path:
        if isinstance(node, Sequence):
            node = Unknown(step) if node.open else node.items[_index(node, step)]
        else:
            node = node.get(step.value)
    return node


def _edited(node: Value, path: list[Text], edit: Edit) -> Value:
    step, rest = path[0], path[1:]
    if node.unknown:
        return node
    if isinstance(node, Sequence) and node.open and step.value != "-":
        return Unknown(step).under(node.key)  # which item is meant cannot be told
    if not isinstance(node, Mapping | Sequence):
        raise PatchError(f"nothing holds {quoted(step.value)}")
    if not rest:
        return edit(node, step)
    if isinstance(node, Mapping):
        child = _edited(node.get(step.value), rest, edit)
        return node.with_entries(node.entries | {step.value: child}) if child.present else node
    items = list(node.items)
    items[_index(node, step)] = _edited(items[_index(node, step)], rest, edit)
    return node.with_items(items)


def _put(holder: Value, step: Text, value: Value, insert: bool) -> Value:
    if isinstance(holder, Mapping):
        return holder.with_entries(holder.entries | {step.value: value.under(Scalar.of(step))})
    assert isinstance(holder, Sequence)
    items = list(holder.items)
    if insert and step.value in ("-", "-1", str(len(items))):
        items.append(value.under(None))
    elif insert:
        items.insert(_index(holder, step) + step.value.startswith("-"), value.under(None))
    else:
        items[_index(holder, step)] = value.under(None)
    return holder.with_items(items)


def _removed(holder: Value, step: Text) -> Value:
    if isinstance(holder, Mapping):
        if step.value not in holder.entries and not holder.open:
            raise PatchError(f"there is no {quoted(step.value)} to remove")
        return holder.with_entries({k: v for k, v in holder.entries.items() if k != step.value})
    assert isinstance(holder, Sequence)
    index = _index(holder, step)
    return holder.with_items(holder.items[:index] + holder.items[index + 1 :])


def _index(holder: Sequence, step: Text) -> int:
    index = index_in(step.value)
    if index is None or not -len(holder.items) <= index < len(holder.items):
        raise PatchError(f"the list has no item {quoted(step.value)}")
    return index % len(holder.items)
