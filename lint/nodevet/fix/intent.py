"""What a fix means to change: in which objects, and what their fields are then."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeAlias

from nodevet.check.results import Result
from nodevet.check.subjects import Owner, owner_of
from nodevet.core import fixes
from nodevet.core.fixes import Edit, Fix, Path, node_at
from nodevet.core.values import Mapping, Primitive, Scalar, Value
from nodevet.resolve.objects import KarpenterObject

Intent: TypeAlias = dict[Owner, list[Edit]]
Fields: TypeAlias = dict[Path, Hashable]  # the leaves of a tree, each with its type

EMPTY_MAP = ("map", False)


def fixes_of(result: Result) -> list[Fix | None]:
    """Text that several deployments share has a hit in each that has the finding."""
    return [hit.finding.fix() if hit.finding.fix else None for hit in result.hits]


def intent_of(result: Result, offered: Iterable[Fix | None]) -> Intent:
    intent: Intent = defaultdict(list)
    for hit, fix in zip(result.hits, offered, strict=True):
        if fix:
            for owner in filter(None, map(owner_of, (hit.subject, fix.also_changes))):
                intent[owner] += fix.edits
    return intent


def leaves(node: Value, path: Path = ()) -> Iterator[tuple[Path, Value]]:
    """A map or list that is empty, or may hold more, is a leaf too."""
    if node.open or not node.children:
        yield path, node
    for step, child in _steps(node):
        yield from leaves(child, (*path, step))


def fields_of(node: Value) -> Fields:
    return {at: meaning_of(leaf) for at, leaf in leaves(node)}


def meaning_of(leaf: Value) -> Hashable:
    if isinstance(leaf, Scalar):
        return _typed(leaf.value)
    if leaf.unknown:
        return "unknown", leaf.text.value if leaf.text else ""
    return "map" if isinstance(leaf, Mapping) else "list", leaf.open


def differing(old: Fields, new: Fields) -> list[Path]:
    return [path for path in {**new, **old} if old.get(path) != new.get(path)]


def intended_fields(owner: KarpenterObject, edits: Iterable[Edit]) -> Fields:
    root = owner.written
    fields = fields_of(root)

    def taken(path: Path) -> Fields:
        return {at[len(path) :]: fields.pop(at) for at in list(fields) if at[: len(path)] == path}

    def put(path: Path, part: Fields) -> None:
        taken(path)
        fields.update((path + below, meaning) for below, meaning in part.items())

    for edit in edits:
        match edit:
            case fixes.SetValue(node, value):
                put(_path_to(node, root), {(): _typed(value)})
            case fixes.AddEntry(_, path, value):
                put(path, {(): _typed(value)})
            case fixes.RenameKey(node, name):
                put((*(path := _path_to(node, root))[:-1], name), taken(path))
            case fixes.RemoveEntry(_, path):
                taken(path)
            case fixes.MoveEntry(old_root, path, new_root, new_path, value):
                part = taken(path) if old_root is root else fields_of(node_at(old_root, path))
                if new_root is root:
                    put(new_path, part if value is None else {(): _typed(value)})
            case _:
                place = edit[0].strip()[:1].span()
                holders = (at for at, one in leaves(root) if one.text and one.text.draws_on(place))
                put(next(holders, ("spec",)), {(): edit})
    return fields


def _steps(node: Value) -> Iterable[tuple[str | int, Value]]:
    return node.entries.items() if isinstance(node, Mapping) else enumerate(node.items)


def _typed(value: Primitive) -> Hashable:
    return type(value).__name__, str(value)


def _path_to(wanted: Value, root: Value) -> Path:
    """A value that is in no field counts as all of them."""
    pending: list[tuple[Path, Value]] = [((), root)]
    while pending:
        path, node = pending.pop()
        if node is wanted:
            return path
        pending += (((*path, step), child) for step, child in _steps(node))
    return ("spec",)
