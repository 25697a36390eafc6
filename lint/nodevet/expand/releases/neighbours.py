"""The objects that a Flux object refers to by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from nodevet.core.values import Value
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.model import Destination, Document
from nodevet.expand.targets import Files

Lookup = Callable[[str, str], Iterable[Document]]  # finds objects by kind and name


class Neighbours:
    """Places to look in, the nearest first. Their files are read on demand."""

    def __init__(self, files: Files, *lookups: Lookup) -> None:
        self._files = files
        self._lookups = lookups

    @staticmethod
    def among(files: Files, documents: Sequence[Document], folder: str | None = None) -> Neighbours:
        """Look in some objects, then in the plain files of a folder."""
        beside = [] if folder is None else files.files_in(folder)

        def in_folder(kind: str, name: str) -> list[Document]:
            paths = (path for path in beside if kind in files.index.kinds.get(path, ()))
            return _read(files, paths, kind, name)

        return Neighbours(files, partial(_named, documents), in_folder)

    def behind(self, files: Files, nearer: Lookup) -> Neighbours:
        """Return them as another target sees them, which has objects of its own."""
        return Neighbours(files, nearer, *self._lookups)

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
        return _read(self._files, self._files.of_kind(kind), kind, name)


def reached_by(cluster: Destination, root: Value) -> Destination:
    """Name the cluster that a Flux or Argo CD object is for, given the one that holds it."""
    spec = root.get("spec")
    places = [spec.get("destination", "server"), spec.get("destination", "name")]
    places.append(spec.get("kubeConfig", "secretRef", "name"))
    server = next((one.text.value for one in places if one.present and one.text), "")
    is_same = not server or "kubernetes.default.svc" in server or server == "in-cluster"
    return cluster if is_same else cluster._replace(server=server)


def data_of(config_map: Value | None) -> dict[str, Value]:
    """Return what can be seen of a ConfigMap's data."""
    if config_map is None or config_map.get("sops").present:
        return {}
    return dict(config_map.get("data").pairs())


def _read(files: Files, paths: Iterable[str], kind: str, name: str) -> list[Document]:
    named = [path for path in files.holding([name], paths) if not is_chart_template(files, path)]
    return _named((one for path in named for one in files.documents(path)), kind, name)


def _named(documents: Iterable[Document], kind: str, name: str) -> list[Document]:
    return [one for one in documents if one.kind == kind and one.name == name]


def _may_be_in(document: Document, namespace: str | None) -> bool:
    own = document.root.get("metadata", "namespace").string
    return namespace is None or own in (None, namespace)
