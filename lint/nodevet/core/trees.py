"""Making new located trees from old ones. Every value keeps the place where it was written."""

from collections.abc import Callable, Sequence
from functools import reduce

from nodevet.core.text import Text
from nodevet.core.values import Mapping, Plain, Scalar, Unknown, Value
from nodevet.core.values import Sequence as SequenceNode


def merged(base: Value, override: Value, *, drop_nulls: bool = False) -> Value:
    """Merge as Helm values and JSON merge patches do: maps by key, all else replaced whole.

    A literal merged with an unknown still counts, but the result is open.
    """
    if isinstance(base, Mapping) and override.unknown:
        return opened(base)
    if not isinstance(override, Mapping):
        return override
    if not drop_nulls and (base is override or not (isinstance(base, Mapping) or base.unknown)):
        return override
    if not isinstance(base, Mapping):
        base = override.with_entries({}, open=base.unknown and not _is_quoted(base))
    entries = dict(base.entries)
    for name, value in override.entries.items():
        if drop_nulls and value.absent:
            entries.pop(name, None)
        elif isinstance(value, Mapping) or name in entries:
            entries[name] = merged(base.get(name), value, drop_nulls=drop_nulls)
        else:
            entries[name] = value
    return base.with_entries(entries, open=override.open)


def _is_quoted(node: Value) -> bool:
    """Such a placeholder stays a string, however it is filled."""
    return isinstance(node, Unknown) and bool(node.written and node.written.style)


def common_ground(one: Value, other: Value, *, nulls_delete: bool = False) -> Value:
    """Return `one`, unknown where the other differs.

    A null and a missing key are alike, unless `nulls_delete` what they are laid over.
    """
    if one is other or (one.absent and other.absent):
        is_deletion = nulls_delete and isinstance(one, Scalar) and not isinstance(other, Scalar)
        return Unknown(one.source, one.start, one.end).under(one.key) if is_deletion else one
    if not (isinstance(one, Mapping) and isinstance(other, Mapping)):
        written = other if one.absent else one
        if isinstance(written, Mapping):
            return with_leaves(written, lambda leaf: Unknown(leaf.source, leaf.start, leaf.end))
        is_same = one.known and other.known and one.plain() == other.plain()
        return (
            one
            if is_same
            else Unknown(written.source, written.start, written.end).under(written.key)
        )
    more = [
        name for name, value in other.entries.items() if name not in one.entries and value.present
    ]
    entries = {
        name: common_ground(one.get(name), other.get(name), nulls_delete=nulls_delete)
        for name in (*one.entries, *more)
    }
    return one if entries == one.entries else one.with_entries(entries)


def merged_documents(documents: Sequence[Value]) -> Value:
    """Of a values file, Helm 3 reads the first document and Helm 4 all."""
    return common_ground(reduce(merged, documents), documents[0], nulls_delete=True)


def opened(node: Value) -> Value:
    """Return a tree in which no key is certainly absent. Lists are never merged, so they stay."""
    if not isinstance(node, Mapping):
        return node
    return node.with_entries({k: opened(v) for k, v in node.entries.items()}, open=True)


def nested(path: Sequence[str], value: Value, where: Text) -> Value:
    """Return `value` below the keys of `path`, which stand at `where`."""
    for name in reversed(path):
        value = Mapping({name: value.under(Scalar(name, where))}, where)
    return value


def located(data: Plain, where: Text) -> Value:
    """Return computed data as a tree that stands, all of it, at `where`."""
    if isinstance(data, dict):
        entries = {k: located(v, where).under(Scalar(k, where)) for k, v in data.items()}
        return Mapping(entries, where)
    if isinstance(data, list):
        return SequenceNode([located(item, where) for item in data], where)
    return Scalar(data, where)


def with_leaves(
    node: Value,
    change: Callable[[Value], Value],
    change_map: Callable[[Mapping], Mapping] | None = None,
) -> Value:
    """Pass every scalar and unknown through `change`. Untouched branches are shared."""
    if isinstance(node, Mapping):
        entries = {k: with_leaves(value, change, change_map) for k, value in node.entries.items()}
        mapping = node if entries == node.entries else node.with_entries(entries)
        return change_map(mapping) if change_map else mapping
    if isinstance(node, SequenceNode):
        items = [with_leaves(item, change, change_map) for item in node.items]
        return node if items == node.items else node.with_items(items)
    changed = change(node)
    return changed if changed.key is node.key else changed.under(node.key)
