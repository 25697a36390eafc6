"""The objects that a Flux object refers to by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.expand.context import Shared
from nodevet.expand.model import Document

Lookup = Callable[[str, str], Iterable[Document]]  # finds objects by kind and name


class Neighbours:
    """Places to look in, the nearest first. Their files are read on demand."""

    def __init__(self, expansion: Shared, *lookups: Lookup) -> None:
        self._expansion = expansion
        self._lookups = lookups

    @staticmethod
    def among(expansion: Shared, documents: Sequence[Document], files: Sequence[str]) -> Neighbours:
        def in_files(kind: str, name: str) -> list[Document]:
            return _read(
                expansion,
                expansion.project.mentioning(kind, filter(names.may_hold_yaml, files)),
                kind,
                name,
            )

        return Neighbours(expansion, partial(_named, documents), in_files)

    def behind(self, nearer: Lookup) -> Neighbours:
        return Neighbours(self._expansion, nearer, *self._lookups)

    def find(
        self, reference: Value, namespace: str | None, *, anywhere: bool = False
    ) -> Value | None:
        """Find the object with the reference's `kind` and `name`, unless several could be meant.

        With `anywhere`, the only such object in the project will do. Secrets are never read,
        since a finding would print them.
        """
        kind, name = reference.get("kind").string, reference.get("name").string
        if not kind or not name or kind == "Secret":
            return None
        namespace = reference.get("namespace").string or namespace
        for lookup in (*self._lookups, self._anywhere) if anywhere else self._lookups:
            found = [one.root for one in lookup(kind, name) if _may_be_in(one, namespace)]
            if found:
                return found[0] if len(found) == 1 else None
        return None

    def _anywhere(self, kind: str, name: str) -> list[Document]:
        return _read(self._expansion, self._expansion.project.of_kind(kind), kind, name)


def data_of(config_map: Value | None) -> dict[str, Value]:
    """Return what can be seen of a ConfigMap's data."""
    if config_map is None or config_map.get("sops").present:
        return {}
    return dict(config_map.get("data").pairs())


def _read(expansion: Shared, paths: Iterable[str], kind: str, name: str) -> list[Document]:
    named = expansion.project.mentioning(name, sorted(set(paths) - expansion.chart_templates))
    return _named(
        (one for path in named for one in expansion.manifests.documents(path)), kind, name
    )


def _named(documents: Iterable[Document], kind: str, name: str) -> list[Document]:
    return [one for one in documents if one.kind == kind and one.name == name]


def _may_be_in(document: Document, namespace: str | None) -> bool:
    return namespace is None or document.root.get("metadata", "namespace").string in (
        None,
        namespace,
    )
