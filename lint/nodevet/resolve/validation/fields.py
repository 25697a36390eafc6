"""Advice on an unknown field: its right spelling, its right place, or the release that has it."""

from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import Any

from nodevet.catalogue import POOLS_AND_CLASSES
from nodevet.core.facts import bundled_json
from nodevet.core.fixes import Path, node_at
from nodevet.core.units import go_duration
from nodevet.core.values import Primitive, Value
from nodevet.core.wording import closest, listed, quoted
from nodevet.resolve.validation.bundled import bundled_schemas
from nodevet.resolve.validation.releases import release_name, release_of, served_apis
from nodevet.resolve.validation.schema import Schema, Tree, field_at
from nodevet.resolve.validation.violation import (
    UNKNOWN_FIELD,
    Move,
    Place,
    Remove,
    Rename,
    Replace,
    Suggestion,
    Violation,
    named,
)

_Advice = tuple[str, tuple[Suggestion, ...]]

_ANY_ITEM = "*"
_MOST_FIELDS_NAMED = 12
_MOST_SLIPS = 2
_COMMON_NAMES = ("name", "kind", "apiVersion", "id", "key", "value")
_PARTNERS = {"NodePool": "EC2NodeClass", "EC2NodeClass": "NodePool"}


def unknown_field(place: Place, parent: Tree, schema: Schema, root: Value) -> Violation:
    known = list(parent.get("properties", ()))
    name = str(place.path[-1])
    bare = without_advice(place, schema)
    advice = (
        _moved(place, schema, root)
        or _added_later(place, schema)
        or _misspelt(place, known, root, min(_MOST_SLIPS, (len(name) + 1) // 4))
        or _misplaced(place, schema, root)
        or _of_partner(place, schema)
        or _of_other_version(place, schema)
    )
    if advice:
        return bare._replace(help=advice[0], suggestions=advice[1], is_slip=True)
    choices = listed(map(quoted, known), most=_MOST_FIELDS_NAMED)
    help = f"Remove it. The fields here are {choices}." if known else "Remove it."
    if far := closest(name, known) or _sharing_a_stem(name, known):
        help = f"Did you mean {quoted(far)}? If not, remove it."
    return bare._replace(help=help)


def without_advice(place: Place, schema: Schema) -> Violation:
    problem = f"{place.name}, which is not a field in {schema.api_version}"
    violation = place.violates(UNKNOWN_FIELD, problem, "Remove it.", at_key=True)
    return violation._replace(maybe_new=place.path[0] != "metadata")


def _moved(place: Place, schema: Schema, root: Value) -> _Advice | None:
    """Look it up among the fields that an older API had. The table's keys are ends of paths."""
    table = bundled_json("karpenter/moves.json")
    version = schema.api_version.rpartition("/")[2]
    moves = table.get(schema.kind, {}) | table.get(f"{schema.kind} {version}", {})
    for ending, move in moves.items():
        steps = tuple(ending.split("."))
        is_here = place.path == steps or (steps[0] != "spec" and place.path[-len(steps) :] == steps)
        if is_here and place.path[0] == "spec":
            return (move["advice"], ()) if "advice" in move else _migrated(place, move, root)
    return None


def _migrated(place: Place, move: dict[str, Any], root: Value) -> _Advice:
    value = _converted(place.node, move.get("convert"))
    to_class = move.get("inClass", False)
    target = tuple(move["to"].split(".")) if "to" in move else (*place.path[:-1], move["rename"])
    where = f"{named(target)}{' of the EC2NodeClass' if to_class else ''}"
    if not to_class and _is_set(root, target):
        there, meant = node_at(root, target), place.node.plain() if value is None else value
        suggestions = (Remove(),) if there.known and there.plain() == meant else ()
        return f"It has become {where}, which is set too: keep only that one.", suggestions
    suggestion = Move(target, to_class) if "to" in move else Rename(move["rename"])
    if value is not None:
        help = f"It has become {where}, with the value {quoted(value)}."
        return help, (suggestion, Replace(value))
    return f"It has become {where}: move it there.", () if "convert" in move else (suggestion,)


def _converted(node: Value, conversion: str | None) -> Primitive:
    if conversion == "seconds" and node.integer is not None and node.integer >= 0:
        return go_duration(node.integer)
    if conversion == "group" and node.string:
        return node.string.partition("/")[0]
    return None


def _added_later(place: Place, schema: Schema) -> _Advice | None:
    newest = next(bundled_schemas(schema.api_version, schema.kind), None)
    field = field_at(newest.tree, place.path) if newest else None
    if field is None:
        return None
    since = field.get("x-releases", "").removeprefix(">=")
    release = f"Karpenter {release_name(release_of(since))}" if since else "a later release"
    return f"It came with {release}: upgrade Karpenter and its CRDs first, or remove it.", ()


def _misspelt(place: Place, known: list[str], root: Value, slips: int) -> _Advice | None:
    near = closest(str(place.path[-1]), known, within=slips)
    if near is None:
        return None
    if _is_set(root, (*place.path[:-1], near)):
        return f"Did you mean {quoted(near)}? That is set too: keep one of them.", ()
    return f"Did you mean {quoted(near)}?", (Rename(near),)


def _misplaced(place: Place, schema: Schema, root: Value) -> _Advice | None:
    homes = [_aligned(home, place.path) for home in _homes(schema.tree, place.path[-1])]
    homes = [home for home in homes if _is_within_reach(home, place.path)]
    ranked = sorted((_distance(home, place.path), index) for index, home in enumerate(homes))
    nearest = [homes[index] for distance, index in ranked if distance == ranked[0][0]]
    if not nearest or place.path[0] == "status":
        return None
    where = listed((named(home).replace(f".{_ANY_ITEM}", "[]") for home in nearest), "or")
    is_free = len(nearest) == 1 and _ANY_ITEM not in nearest[0] and not _is_set(root, nearest[0])
    return f"It belongs at {where}.", (Move(nearest[0]),) if is_free else ()


def _of_partner(place: Place, schema: Schema) -> _Advice | None:
    """Find a class's field that was written in a pool, or the reverse."""
    kind = _PARTNERS.get(schema.kind, "")
    group = POOLS_AND_CLASSES.get(kind, "")
    partner = next(bundled_schemas(f"{group}/{schema.api_version.rpartition('/')[2]}", kind), None)
    homes = _homes(partner.tree, place.path[-1]) if partner and place.path[0] == "spec" else ()
    home = next((one for one in homes if one[0] == "spec" and _ANY_ITEM not in one), None)
    if home is None or home[-1] in _COMMON_NAMES:
        return None
    suggestions = (Move(home, to_class=True),) if kind == "EC2NodeClass" else ()
    return f"It belongs in the {kind}, at {named(home)}.", suggestions


def _of_other_version(place: Place, schema: Schema) -> _Advice | None:
    for api_version in served_apis():
        other = next(bundled_schemas(api_version, schema.kind), None)
        if other and field_at(other.tree, place.path) is not None:
            return f"It is a field of {api_version}: migrate the whole object, or remove it.", ()
    return None


def _sharing_a_stem(name: str, known: list[str]) -> str | None:
    pairs = ((field, sorted((name.lower(), field.lower()), key=len)) for field in known)
    return next((field for field, (short, long) in pairs if len(short) > 3 and short in long), None)


def _homes(tree: Tree, name: str | int, path: Path = ()) -> Iterator[Path]:
    """Yield the paths of the fields with this name, leaving out what the server writes."""
    if "items" in tree:
        yield from _homes(tree["items"], name, (*path, _ANY_ITEM))
    for field, inner in tree.get("properties", {}).items():
        if field == name:
            yield (*path, field)
        if field not in ("status", "managedFields", "ownerReferences"):
            yield from _homes(inner, name, (*path, field))


def _aligned(home: Path, path: Path) -> Path:
    """Keep to the list items that the field is written in."""
    shared = _shared_steps(home, tuple(_ANY_ITEM if isinstance(s, int) else s for s in path[:-1]))
    return (*path[:shared], *home[shared:])


def _shared_steps(one: Path, other: Path) -> int:
    return len(list(takewhile(bool, map(eq, one, other))))


def _is_within_reach(home: Path, path: Path) -> bool:
    """The `operator` of a taint was not meant for a requirement, nor a `name` for a distant one."""
    if path[-1] in _COMMON_NAMES and _distance(home, path) > 1:
        return False
    return _ANY_ITEM not in home or not any(isinstance(step, int) for step in path)


def _distance(home: Path, path: Path) -> int:
    """Count the steps up and down between the maps that hold two fields."""
    return len(home) + len(path) - 2 * (_shared_steps(home[:-1], path[:-1]) + 1)


def _is_set(root: Value, path: Path) -> bool:
    return node_at(root, path).present
