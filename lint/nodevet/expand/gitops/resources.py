"""An object on its way through a build, and which objects a build is asked for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from nodevet.core.records import NamedTuple
from nodevet.core.source import Related
from nodevet.core.trees import opened
from nodevet.core.values import Value
from nodevet.expand.model import Document, Doubt


def literal(node: Value) -> str:
    """Return a scalar as Kustomize sees it, to which a placeholder is just text."""
    text = None if node.absent else node.text
    return "" if text is None else text.value


class Identity(NamedTuple):
    name: str
    namespace: str

    @staticmethod
    def of(root: Value) -> Identity:
        name, namespace = root.get("metadata", "name"), root.get("metadata", "namespace")
        return Identity(literal(name), literal(namespace) or "default")


class Resource:
    __slots__ = ("affixes", "document", "identities", "kind", "root")

    def __init__(
        self, document: Document, earlier: tuple[Identity, ...] = (), affixes: tuple[str, ...] = ()
    ) -> None:
        self.document = document
        self.root = document.root
        self.kind = document.kind
        identity = Identity.of(self.root)
        # Oldest first: a patch may name an object as any base knew it.
        self.identities = earlier if earlier[-1:] == (identity,) else (*earlier, identity)
        self.affixes = affixes  # the prefixes and suffixes that it was given

    def was_named(self, name: str) -> bool:
        return any(identity.name == name for identity in self.identities)

    def becomes(self, root: Value, shaped_by: Related | None = None) -> Resource:
        if root is self.root:
            return self
        shapers = self.document.shaped_by
        if shaped_by and shaped_by not in shapers:
            shapers = (*shapers, shaped_by)
        document = self.document._replace(root=root, shaped_by=shapers)
        return Resource(document, self.identities, self.affixes)

    def doubted(self, doubt: Doubt) -> Resource:
        document = self.document._replace(doubts=(*self.document.doubts, doubt))
        return Resource(document, self.identities, self.affixes)

    def in_doubt(self) -> Resource:
        """Return it as something out of sight may have changed it: nothing is absent for sure."""
        return self.becomes(opened(self.root))


@dataclass(frozen=True, eq=False)
class ResourceFilter:
    """The objects that a caller needs. Files that cannot hold one are never parsed."""

    may_be_in: Callable[[str], bool]
    accepts: Callable[[Document], bool]
    config_maps: bool = False  # whether generators have to run
    rendered: tuple[Value, list[Document]] | None = None  # an entry of `helmCharts`, and its output
