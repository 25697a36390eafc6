"""The resolved node as a located tree, so that policies read it as they read an object."""

from collections.abc import Iterable, Iterator
from typing import Any

from nodevet.catalogue import KINDS
from nodevet.check.secrecy import safe_text
from nodevet.core.text import HOLE, Text
from nodevet.core.trees import located
from nodevet.core.values import Mapping, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.policy.reads import Reads
from nodevet.policy.terms import Between, Undisclosed
from nodevet.read.placeholders import has_placeholder
from nodevet.resolve.nodes.facts import Fact, Listing
from nodevet.resolve.nodes.model import NODE_GROUP, SECTIONS, ResolvedNode
from nodevet.resolve.nodes.software import ImageFacts

NODE_FIELDS: dict[str, type] = {"name": Fact, "kind": Fact, **SECTIONS}
_POOLS = {one.rpartition("/")[2] for one in KINDS["pool"].match}
_ONLY_FOR = {
    "instances": {*_POOLS, NODE_GROUP},
    "lifetime": _POOLS,
    "drain_deadline": _POOLS,
    "disruption": {"NodePool"},
}


def has_section(kind: str, name: str) -> bool:
    return name not in _ONLY_FOR or kind in _ONLY_FOR[name]


def node_tree(node: ResolvedNode, sections: Iterable[str]) -> Value:
    """Only these sections are worked out. What has no place of its own stands at the name."""
    home = Text.at("", node.owner.span)

    def entry(fact: Fact) -> Value:
        """A secret or a placeholder hides the value, and not that it is set."""
        value = tree(fact)
        return Undisclosed(value.source, is_set=True) if value.unknown and fact.span else value

    def tree(part: Any) -> Value:
        if isinstance(part, Listing):
            entries = {name: entry(one) for name, one in part.entries.items() if HOLE not in name}
            return Mapping(entries, home, open=not part.complete)
        if isinstance(part, Fact):
            return _value(part, Text.at("", part.span) if part.span else home)
        if part is None:
            return Unknown(home)
        fields = {name: tree(inner) for name, inner in part._asdict().items()}
        if isinstance(part, ImageFacts) and part.floating.value and fields["release"].unknown:
            fields["release"] = Undisclosed(fields["release"].source, is_set=False)
        return Mapping(fields, home)

    is_named = node.name and not has_placeholder(node.name) and getattr(node.owner, "name", True)
    own = {"name": located(node.name, home) if is_named else Unknown(home)}
    own["kind"] = located(node.kind, home)
    wanted = (name for name in sections if name in SECTIONS)
    return Mapping(own | {name: tree(getattr(node, name)) for name in wanted}, home)


def _value(fact: Fact, where: Text) -> Value:
    if fact.value is not None:
        return located(fact.value, where)
    if isinstance(fact.part, list):
        return Sequence([located(one, where) for one in fact.part], where, open=True)
    if isinstance(fact.part, int):
        return Between(0, fact.part, where)
    return Unknown(where)


def evidence(part: Any, reads: Reads, path: str = "node") -> Iterator[str]:
    """Say what the values are that a policy names, as no file may show them."""
    for name, inner in reads.fields.items():
        found = part.entries.get(name) if isinstance(part, Listing) else getattr(part, name, None)
        if isinstance(found, Fact):
            if found.value is not None and found.shown:
                yield f"{quoted(f'{path}.{name}')} is {quoted(safe_text(found.shown))}"
        elif isinstance(found, tuple):
            yield from evidence(found, inner, f"{path}.{name}")
