"""The objects that a Flux object refers to by name."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Sequence

from nodevet.core.values import Node, Scalar, Unknown
from nodevet.expand.context import Expansion
from nodevet.expand.model import Document


class Neighbours:
    """What is deployed together: some documents, and some files that are read on demand."""

    def __init__(
        self, expansion: Expansion, documents: Sequence[Document], files: Sequence[str] = ()
    ) -> None:
        self._expansion = expansion
        self._documents = documents
        self._files = files

    def find(
        self, reference: Node, namespace: str | None, *, anywhere: bool = False
    ) -> Node | None:
        """Find the object with the reference's `kind` and `name`, unless several could be meant.

        With `anywhere`, the only such object in the project will do.
        """
        kind, name = reference.get("kind").string, reference.get("name").string
        if not kind or not name:
            return None
        wanted = (kind, name, reference.get("namespace").string or namespace)
        of_kind = self._expansion.project.of_kind(kind)
        found = _matching(self._documents, *wanted)
        found = found or _matching(
            self._read(set(self._files).intersection(of_kind), name), *wanted
        )
        if not found and anywhere:
            found = _matching(self._read(of_kind, name), *wanted)
        return found[0] if len(found) == 1 else None

    def _read(self, paths: Iterable[str], name: str) -> list[Document]:
        named = self._expansion.project.mentioning(name, sorted(paths))
        return [one for path in named for one in self._expansion.manifests.documents(path)]


def data_of(holder: Node) -> dict[str, Node] | None:
    """Return what a ConfigMap or Secret holds; None if it is encrypted or not all in sight."""
    parts = [holder.get("data"), holder.get("stringData")]
    if holder.get("sops").present or any(p.unknown or getattr(p, "open", False) for p in parts):
        return None
    data = dict(parts[0].pairs())
    if holder.get("kind").string == "Secret":
        data = {name: _decoded(value) for name, value in data.items()}
    return data | dict(parts[1].pairs())


def _decoded(value: Node) -> Node:
    if value.string is not None and value.text is not None:
        try:
            plain = base64.b64decode("".join(value.string.split()), validate=True).decode()
        except ValueError:
            return Unknown(value.source, value.start, value.end)
        return Scalar.of(value.text.becomes(plain))
    return Unknown(value.source, value.start, value.end)


def _matching(
    documents: Iterable[Document], kind: str, name: str, namespace: str | None
) -> list[Node]:
    roots = [one.root for one in documents if one.kind == kind and one.name == name]
    return [
        root
        for root in roots
        if namespace is None or root.get("metadata", "namespace").string in (None, namespace)
    ]
