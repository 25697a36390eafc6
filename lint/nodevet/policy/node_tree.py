"""The resolved node as a located tree, so that policies read it as they read an object."""

from collections.abc import Iterable, Iterator
from typing import Any

from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Mapping, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.policy.reads import Reads
from nodevet.read.placeholders import has_placeholder
from nodevet.resolve.nodes.facts import Fact, Listing
from nodevet.resolve.nodes.model import SECTIONS, ResolvedNode

NODE_FIELDS: dict[str, type] = {"name": Fact, "kind": Fact, **SECTIONS}


def node_tree(node: ResolvedNode, sections: Iterable[str]) -> Value:
    """Only these sections are worked out. What has no place of its own stands at the name."""
    home = Text.at("", node.owner.span)

    def tree(part: Any) -> Value:
        if isinstance(part, Listing):
            entries = {name: tree(fact) for name, fact in part.entries.items()}
            return Mapping(entries, home, open=not part.complete)
        if isinstance(part, Fact):
            where = Text.at("", part.span) if part.span else home
            return Unknown(where) if part.value is None else located(part.value, where)
        if part is None:
            return Unknown(home)
        return Mapping({name: tree(inner) for name, inner in part._asdict().items()}, home)

    is_named = node.name and not has_placeholder(node.name) and getattr(node.owner, "name", True)
    own = {"name": located(node.name, home) if is_named else Unknown(home)}
    own["kind"] = located(node.kind, home)
    wanted = (name for name in sections if name in SECTIONS)
    return Mapping(own | {name: tree(getattr(node, name)) for name in wanted}, home)


def evidence(part: Any, reads: Reads, path: str = "node") -> Iterator[str]:
    """Say what the values are that a policy names, as no file may show them."""
    for name, inner in reads.fields.items():
        found = part.entries.get(name) if isinstance(part, Listing) else getattr(part, name, None)
        if isinstance(found, Fact):
            if found.value is not None and found.shown:
                yield f"{quoted(f'{path}.{name}')} is {quoted(found.shown)}"
        elif isinstance(found, tuple):
            yield from evidence(found, inner, f"{path}.{name}")
