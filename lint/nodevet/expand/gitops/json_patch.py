"""JSON patches (RFC 6902), as lenient as Kustomize: `replace` may add a key."""

import re
from collections.abc import Callable

from nodevet.core.limits import MAX_DEPTH, MAX_DOCUMENT_NODES
from nodevet.core.text import Text
from nodevet.core.trees import opened
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import listed, quoted
from nodevet.expand.gitops.fields import MOST_STEPS, fits, index_in
from nodevet.expand.gitops.flaws import StepError, UnsureError
from nodevet.expand.gitops.resources import PLACES_OF_NOTES
from nodevet.expand.gitops.scalars import from_json
from nodevet.read.yaml.emit import to_json

_VERBS = ("add", "remove", "replace", "move", "copy", "test")
_ESCAPE = re.compile("~[01]")

Edit = Callable[[Value, Text], Value]  # changes a map or list at a key or index


def patched(root: Value, operation: Value, *, has_notes: bool) -> Value:
    """Raises `StepError`. With `has_notes`, Kustomize has put annotations of its own in it."""
    verb = operation.get("op").string
    if operation.open or any(operation.get(one).unknown for one in ("op", "path", "from")):
        raise UnsureError("it holds a placeholder")
    if verb not in _VERBS:
        cause = f"{quoted(verb)} is no operation" if verb else "it has no `op`"
        raise StepError(cause, f"Write {listed(map(quoted, _VERBS), 'or')}.")
    path, value = _pointer(operation.get("path")), from_json(operation.get("value"))
    if verb in ("copy", "move"):
        source = _pointer(operation.get("from"))
        value = _value_at(root, source)
        if has_notes and [step.value for step in source] in PLACES_OF_NOTES:
            value = opened(value)
        if not fits(root, value, len(path)):
            limits = f"{MAX_DOCUMENT_NODES:,} values or {MAX_DEPTH} levels"
            raise UnsureError(f"the object grows past {limits}")
        root = _edited(root, source, _removed) if verb == "move" else root
    if verb == "test":
        found = _value_at(root, path)
        differs = has_notes and [step.value for step in path] in PLACES_OF_NOTES
        if differs or (found.known and value.known and _as_json(found) != _as_json(value)):
            raise StepError("its test fails", "Mend the test, or the value that it guards.")
        return root
    if verb == "remove":
        return _edited(root, path, _removed)
    return _edited(root, path, lambda holder, step: _put(holder, step, value, verb != "replace"))


def _as_json(node: Value) -> str:
    return to_json(node).value


def sketched(operation: Value) -> Value | None:
    """Return what an operation sets, as a merge patch for an object that is out of sight."""
    if operation.get("op").string not in ("add", "replace"):
        return None
    try:
        path = _pointer(operation.get("path"))
    except StepError:
        return None
    value = operation.get("value")
    for step in reversed(path):
        if step.value == "-" or step.value.isdecimal():
            value = Sequence([value.under(None)], step, open=True)
        else:
            value = Mapping({step.value: value.under(Scalar.of(step))}, step, open=True)
    return value


def _pointer(written: Value) -> list[Text]:
    """Whatever stands before the first slash is dropped."""
    text = written.text
    if text is not None and (not text.value or text.value.count("/") > MOST_STEPS):
        raise UnsureError("its path is not a JSON pointer to a field")
    if text is None or "/" not in text.value:
        raise StepError("its path is not a JSON pointer", "Write a path such as `/spec/weight`.")
    steps = text.split("/")[1:]
    return [step.sub(_ESCAPE, lambda found: "~" if found[0] == "~0" else "/") for step in steps]


def _value_at(node: Value, path: list[Text]) -> Value:
    for step in path:
        if isinstance(node, Sequence):
            node = Unknown(step) if node.open else node.items[_index(node, step)]
        elif isinstance(node, Mapping) or node.unknown:
            node = node.get(step.value)
        else:
            raise _no_holder(step)
    return node


def _no_holder(step: Text) -> StepError:
    remedy = "Mend the path, or add the map or list above it first."
    return StepError(f"there is no map or list to hold {quoted(step.value)}", remedy)


def _edited(node: Value, path: list[Text], edit: Edit) -> Value:
    step, rest = path[0], path[1:]
    if node.unknown:
        return node
    if isinstance(node, Sequence) and node.open and step.value != "-":
        return Unknown(step).under(node.key)  # which item is meant cannot be told
    if not isinstance(node, Mapping | Sequence):
        raise _no_holder(step)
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
    elif insert and (index := index_in(step.value) or 0) < 0:  # -1 is the end
        items.insert(_index(holder, step.becomes(str(index + 1))), value.under(None))
    elif insert:
        items.insert(_index(holder, step), value.under(None))
    else:
        items[_index(holder, step)] = value.under(None)
    return holder.with_items(items)


def _removed(holder: Value, step: Text) -> Value:
    if isinstance(holder, Mapping):
        if step.value not in holder.entries and not holder.open:
            remedy = "Mend the path, or remove the operation."
            raise StepError(f"there is no {quoted(step.value)} to remove", remedy)
        return holder.with_entries({k: v for k, v in holder.entries.items() if k != step.value})
    assert isinstance(holder, Sequence)
    index = _index(holder, step)
    return holder.with_items(holder.items[:index] + holder.items[index + 1 :])


def _index(holder: Sequence, step: Text) -> int:
    index = index_in(step.value)
    if index is None or not -len(holder.items) <= index < len(holder.items):
        remedy = "Count from 0, or append with `add` and `-`."
        raise StepError(f"the list has no item {quoted(step.value)}", remedy)
    return index % len(holder.items)
