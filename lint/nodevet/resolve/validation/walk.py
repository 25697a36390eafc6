"""Goes through an object as the API server does before it validates: prunes, and drops nulls."""

from collections.abc import Iterable

from nodevet.core.values import Mapping, Plain, Scalar, Sequence, Value
from nodevet.resolve.validation.schema import Tree
from nodevet.resolve.validation.violation import Path, Place

KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"

_ANYTHING: Tree = {KEEPS_UNKNOWN: True}
_NOTHING: Tree = {}
_INT64 = 2**63
_PATCH_DIRECTIVES = ("$patch", "$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/")


class Walk:
    """`data` is what is left for a validator: no placeholder, null field or unknown field."""

    def __init__(self, root: Value, tree: Tree, *, patch: bool) -> None:
        self.unknown: list[tuple[Place, Tree]] = []  # each with the schema of its parent
        self.missing: list[tuple[Place, Tree]] = []  # each with its own schema
        self.checked: list[tuple[Place, Tree]] = []  # the values whose schemas have checks
        self._root = root
        self._patch = patch
        self.data = self._value(root, tree, ())

    def place_of(self, path_in_data: Iterable[str | int]) -> Place:
        place = Place(self._root)
        for step in path_in_data:
            if isinstance(step, str):
                place = place.child(step)
            else:
                place = [item for item in place.items() if not item.node.unknown][step]
        return place

    def _value(self, node: Value, tree: Tree, path: Path) -> Plain:
        if "x-checks" in tree:
            self.checked.append((Place(node, path), tree))
        if isinstance(node, Scalar):
            value = node.value
            return _as_decoded(value) if type(value) is int or type(value) is float else value
        if isinstance(node, Mapping):
            return self._map(node, tree, path) if "object" in tree.get("type", "object") else {}
        if isinstance(node, Sequence):
            return self._list(node, tree, path) if "array" in tree.get("type", "array") else []
        return None

    def _list(self, node: Sequence, tree: Tree, path: Path) -> Plain:
        each = tree.get("items", _ANYTHING if KEEPS_UNKNOWN in tree else _NOTHING)
        return [
            each["default"]
            if item.absent and "default" in each
            else self._value(item, each, (*path, index))
            for index, item in enumerate(node.items)
            if not item.unknown
        ]

    def _map(self, node: Mapping, tree: Tree, path: Path) -> Plain:
        fields, others = tree.get("properties", _NOTHING), tree.get("additionalProperties")
        if not isinstance(others, dict):
            others = _ANYTHING if KEEPS_UNKNOWN in tree else None
        data: dict[str, Plain] = {}
        for name, value in node.pairs():
            field = fields.get(name, others)
            if self._patch and name.startswith(_PATCH_DIRECTIVES):
                continue
            if field is None:
                self.unknown.append((Place(value, (*path, name)), tree))
            elif "x-dropped" in field:
                self._value(value, field, (*path, name))
            elif value.string is not None and "x-checks" not in field:
                data[name] = value.string  # the commonest case, spared a call
            elif not value.unknown and (not value.absent or "nullable" in field):
                data[name] = self._value(value, field, (*path, name))
        for name in () if self._patch else tree.get("required", ()):
            field = fields.get(name, _NOTHING)
            if name not in data and node.get(name).absent and "default" not in field:
                self.missing.append((Place(node, path).child(name), field))
        return data


def _as_decoded(number: float) -> float:
    """The server takes `2.0` for an integer, and no number beyond 64 bits."""
    if -_INT64 <= number < _INT64:
        return int(number) if number == int(number) else number
    return float("inf") if number > 0 else float("-inf")
