"""Finds misspelt fields, about which `has` would otherwise be silently wrong."""

from collections.abc import Iterable, Iterator
from typing import Any, get_type_hints

from nodevet.core.errors import unknown
from nodevet.core.wording import closest, quoted
from nodevet.policy.node_tree import NODE_FIELDS
from nodevet.policy.reads import Reads
from nodevet.resolve.nodes.facts import Fact, Listing
from nodevet.resolve.validation.bundled import bundled_schemas
from nodevet.resolve.validation.releases import served_apis
from nodevet.resolve.validation.schema import Tree

_MOST_EDITS = 2


def object_kinds() -> list[str]:
    return list(dict.fromkeys(kind for kinds in served_apis().values() for kind in kinds))


def misspellings(variable: str, reads: Reads, kinds: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the offset of each, and what is wrong."""
    if variable == "node":
        return _misspelt(reads, [_node_schema(NODE_FIELDS)], variable, is_final=True)
    apis = served_apis()
    trees = [one.tree for api in apis for kind in kinds for one in bundled_schemas(api, kind)]
    return _misspelt(reads, trees, variable, is_final=False)


def _node_schema(fields: dict[str, Any]) -> Tree:
    def inner(kind: type) -> Tree:
        return {} if kind in (Fact, Listing) else _node_schema(get_type_hints(kind))

    return {"properties": {name: inner(kind) for name, kind in fields.items()}}


def _misspelt(
    reads: Reads, trees: list[Tree], path: str, *, is_final: bool
) -> Iterator[tuple[int, str]]:
    """Unless the names are final, one that resembles none may be newer than our schemas."""
    known = list(dict.fromkeys(name for tree in trees for name in tree.get("properties", ())))
    for name, offset in reads.dotted.items() if known else ():
        is_typo = is_final or closest(name, known, within=min(_MOST_EDITS, len(name) // 3))
        if name not in known and is_typo:
            yield offset, unknown(f"field of {quoted(path)}:", name, known)
    for name, inner in reads.fields.items():
        below = [tree["properties"][name] for tree in trees if name in tree.get("properties", ())]
        yield from _misspelt(inner, below, f"{path}.{name}", is_final=is_final)
    if reads.items:
        items = [tree["items"] for tree in trees if "items" in tree]
        yield from _misspelt(reads.items, items, f"{path}[]", is_final=is_final)
