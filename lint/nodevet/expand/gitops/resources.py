"""An object on its way through a build, and which objects a build is asked for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from nodevet.core.facts import bundled_json
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related
from nodevet.core.trees import opened
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.flaws import StepError
from nodevet.expand.gitops.scalars import Held, as_text, characters_of, under_bare_key
from nodevet.expand.model import Document, Doubt

PLACES_OF_NOTES = (["metadata"], ["metadata", "annotations"])  # see `Resource.remembered`
CLUSTER_SCOPED = frozenset(bundled_json("facts/kustomize.json")["cluster-scoped"].split())


def literal(node: Value) -> str:
    """Return a scalar as Kustomize sees it, to which a placeholder is just text."""
    if node.string is not None and not isinstance(node, Held):
        return node.string
    text = None if node.absent else characters_of(node)
    return "" if text is None else text.value


def with_text_in(root: Value, field: str) -> Value:
    """Return an object once Kustomize has rewritten its labels or annotations, as strings.

    Raises `StepError`.
    """
    old = root.get("metadata", field)
    if isinstance(old, Sequence) and old.items:  # it takes the items for keys and values in turn
        if old.open:
            return root
        if len(old.items) % 2:
            raise StepError(f"`{field}` is a list", "Write a map.", old.span)
        keys, values = old.items[::2], old.items[1::2]
        pairs = {literal(key): one.under(key) for key, one in zip(keys, values, strict=True)}
        old = Mapping(pairs, old.source, old.start, old.end).under(old.key)
        root = _with_metadata(root, field, old)
    if not isinstance(old, Mapping) or not (old.entries or old.open):
        return root if old.unknown else _with_metadata(root, field, None)
    texts = {name: under_bare_key(name, as_text(one)) for name, one in old.entries.items()}
    return root if texts == old.entries else _with_metadata(root, field, old.with_entries(texts))


def _with_metadata(root: Value, field: str, value: Value | None) -> Value:
    metadata = root.get("metadata")
    if not isinstance(root, Mapping) or not isinstance(metadata, Mapping):
        return root
    if value is None and field not in metadata.entries:
        return root
    entries = {name: one for name, one in {**metadata.entries, field: value}.items() if one}
    return root.with_entries(root.entries | {"metadata": metadata.with_entries(entries)})


class Identity(NamedTuple):
    name: str
    namespace: str
    kind: str

    @staticmethod
    def of(root: Value, kind: str) -> Identity:
        name, namespace = root.get("metadata", "name"), root.get("metadata", "namespace")
        written = "" if kind in CLUSTER_SCOPED else literal(namespace)
        return Identity(literal(name), written or "default", kind)


class Affix(NamedTuple):
    text: str
    in_front: bool


class Resource:
    __slots__ = ("affixes", "document", "earlier", "identities", "kind", "root")

    def __init__(
        self,
        document: Document,
        earlier: tuple[Identity, ...] = (),
        affixes: tuple[Affix, ...] = (),
    ) -> None:
        self.document = document
        self.root = document.root
        self.kind = document.kind
        self.earlier = earlier  # oldest first: a patch may name an object as any base knew it
        self.identities = (*earlier, Identity.of(self.root, self.kind))
        self.affixes = affixes

    @property
    def api_version(self) -> str:
        return literal(self.root.get("apiVersion"))

    @property
    def label(self) -> str:
        return f"{self.kind} {quoted(self.identities[-1].name)}"

    @property
    def mention(self) -> Related:
        return Related(self.root.get("metadata", "name").span, self.label)

    @property
    def is_certain(self) -> bool:
        """Whether Kustomize holds just this."""
        return not (self.root.open or self.document.conditional or self.document.patch)

    def was_named(self, name: str) -> bool:
        return any(identity.name == name for identity in self.identities)

    def remembered(self) -> Resource:
        """Kustomize notes an identity, in annotations, before a step that may change it."""
        earlier = self.earlier if self.earlier[-1:] == self.identities[-1:] else self.identities
        return Resource(self.document, earlier, self.affixes).annotated()

    def forgotten(self) -> Resource:
        """Return it once its annotations are replaced whole, and the notes with them."""
        return Resource(self.document)

    def annotated(self) -> Resource:
        """Return it with the map that holds such notes, to which a JSON patch can then add."""
        notes = self.root.get("metadata", "annotations")
        if not (self.earlier and notes.absent):
            return self
        empty = Mapping({}, notes.place).under(Scalar("annotations", notes.place))
        return self.becomes(_with_metadata(self.root, "annotations", empty))

    def becomes(self, root: Value, shaped_by: Related | None = None) -> Resource:
        if root is self.root:
            return self
        shapers = self.document.shaped_by
        if shaped_by and shaped_by not in shapers:
            shapers = (*shapers, shaped_by)
        document = self.document._replace(root=root, shaped_by=shapers)
        return Resource(document, self.earlier, self.affixes)

    def doubted(self, doubt: Doubt) -> Resource:
        document = self.document._replace(doubts=(*self.document.doubts, doubt))
        return Resource(document, self.earlier, self.affixes)

    def in_doubt(self) -> Resource:
        """Return it as something out of sight may have changed it: nothing is absent for sure."""
        return self.becomes(opened(self.root))


@dataclass(frozen=True, eq=False)
class ResourceFilter:
    """The objects that a caller needs. Files that cannot hold one are never parsed."""

    may_be_in: Callable[[str], bool]
    accepts: Callable[[Document], bool]
    generated: bool = False  # whether generators have to run
    rendered: tuple[Value, list[Document]] | None = None  # an entry of `helmCharts`, and its output
