"""Values as the controller sees them: defaults filled in, in no order, and in no spelling."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.units import duration_seconds, quantity
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.describe.diff.texts import may_be_equal, spelling

Path = tuple[str, ...]
ITEM = "[]"

_DURATIONS = ("expireAfter", "terminationGracePeriod")
# Upstream leaves zero values out of the hash, but most fields are pointers, which are never zero.
_ZEROS = {"rootVolume": "false", "value": ""}


@dataclass(eq=False)
class StoredValue:
    node: Value
    text: Text | None = None  # of a scalar
    meaning: Hashable = None  # of a scalar or an unknown
    fields: dict[str, StoredValue] = field(default_factory=dict)
    items: list[StoredValue] = field(default_factory=list)
    open: bool = False
    is_default: bool = False

    @cached_property
    def key(self) -> Hashable:
        """Equal for equal values, and None for an empty one."""
        fields = frozenset((name, one.key) for name, one in self.fields.items() if one.key)
        items = frozenset(Counter(item.key for item in self.items).items())
        parts = (self.meaning, fields, items, self.open)
        return parts if self.meaning is not None or any(parts) else None

    @property
    def has_gaps(self) -> bool:
        return self.open or any(one.has_gaps for one in (*self.fields.values(), *self.items))

    def get(self, *path: str) -> StoredValue:
        value = self
        for name in path:
            place = value.node.key or value.node
            value = value.fields.get(name) or StoredValue(
                Absent(place.source, place.start, place.end)
            )
        return value

    def without(self, *names: str) -> StoredValue:
        fields = {name: one for name, one in self.fields.items() if name not in names}
        return StoredValue(self.node, self.text, self.meaning, fields, self.items, self.open)


def effective(node: Value, schema: dict[str, Any] | None = None, path: Path = ()) -> StoredValue:
    """The API server drops the fields that `schema` lacks, and fills in its defaults."""
    schema = schema or {}
    if node.unknown:
        return _unknown(node)
    if isinstance(node, Sequence):
        items = [effective(item, schema.get("items"), (*path, ITEM)) for item in node.items]
        return StoredValue(node, items=items, open=node.open)
    if isinstance(node, Scalar) and not node.absent:
        return _scalar(node, node.value, path)
    if node.absent and isinstance(schema.get("default"), str | int):
        return defaulted(node, schema["default"], path)
    known = schema.get("properties", {})
    is_free = not known or schema.get("additionalProperties")
    entries = node.entries if isinstance(node, Mapping) else {}
    fields = {
        name: effective(child, known.get(name), (*path, name))
        for name, child in entries.items()
        if is_free or name in known or (child.key and child.key.unknown)
    }
    for name, part in known.items():
        if name not in fields and ("default" in part or "properties" in part):
            fields[name] = effective(StoredValue(node).get(name).node, part, (*path, name))
    return StoredValue(node, fields=fields, open=isinstance(node, Mapping) and node.open)


def defaulted(place: Value, default: str | int, path: Path) -> StoredValue:
    return replace(_scalar(place, default, path), is_default=True)


def _scalar(node: Value, given: object, path: Path) -> StoredValue:
    written = str(given).lower() if isinstance(given, bool) else str(given)
    if node.integer is not None:
        written = str(node.integer)
    name = path[-1] if path else ""
    measure = None
    if name in _DURATIONS or path[-2:-1] == ("evictionSoftGracePeriod",):
        measure = duration_seconds(written)
    elif name == "volumeSize":
        measure = quantity(node)
    elif path[-2:-1] == (ITEM,) and _ZEROS.get(name) == written:
        return StoredValue(node)
    text = (node.text or node.place).becomes(written)
    return StoredValue(node, text, written if measure is None else measure)


def _unknown(node: Value) -> StoredValue:
    if node.text is not None:
        return StoredValue(node, node.text, ("unknown", spelling(node.text)))
    # Terraform names what a value is computed from, through any number of locals.
    written = getattr(node, "name", None) or node.place.value
    return StoredValue(node, meaning=("unknown", "".join(written.split())))


class Difference(NamedTuple):
    path: Path
    old: StoredValue
    new: StoredValue
    certain: bool  # False: a placeholder may make them equal


def differences(old: StoredValue, new: StoredValue, path: Path = ()) -> Iterator[Difference]:
    if old.key == new.key:
        return
    if old.meaning is not None or new.meaning is not None:
        yield Difference(path, old, new, _scalars_differ(old, new))
    elif old.items or new.items:
        yield from _list_differences(old, new, path)
    else:
        if old.open != new.open:
            yield Difference(path, old, new, False)
        for name in {**new.fields, **old.fields}:
            was, now = old.get(name), new.get(name)
            may_be_hidden = (old.open != new.open and not (was.key and now.key)) or any(
                one.node.key and one.node.key.unknown for one in (was, now) if was.key != now.key
            )
            for one in differences(was, now, (*path, name)):
                yield one._replace(certain=False) if may_be_hidden else one


def unmatched(old: StoredValue, new: StoredValue) -> tuple[list[StoredValue], list[StoredValue]]:
    """Return the items that only the old list has, and those that only the new one has."""
    return _beyond(old.items, new.items), _beyond(new.items, old.items)


def _beyond(items: list[StoredValue], others: list[StoredValue]) -> list[StoredValue]:
    spare = Counter(other.key for other in others)
    found = []
    for item in items:
        spare[item.key] -= 1
        if spare[item.key] < 0:
            found.append(item)
    return found


def _list_differences(old: StoredValue, new: StoredValue, path: Path) -> Iterator[Difference]:
    gone, come = unmatched(old, new)
    if old.open != new.open:
        yield Difference(path, old, new, False)
    elif len(gone) == len(come):
        for was in gone:
            now = min(come, key=lambda item: sum(one.certain for one in differences(was, item)))
            come.remove(now)
            yield from differences(was, now, (*path, ITEM))
    else:
        is_sure = not any(item.node.unknown for item in (*gone, *come))
        yield Difference(path, old, new, is_sure)


def _scalars_differ(old: StoredValue, new: StoredValue) -> bool:
    if not (old.node.unknown or new.node.unknown):
        return True
    # A duration or size has other spellings, and a placeholder may stand for a whole map or list.
    if any(one.key and (one.text is None or isinstance(one.meaning, float)) for one in (old, new)):
        return False
    return not may_be_equal(old.text, new.text)
