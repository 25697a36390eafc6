"""Expands one target, and keeps what came of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial

from nodevet import catalogue
from nodevet.catalogue import KARPENTER, NODES
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.limits import SCAN_LIMIT
from nodevet.discover.index import Index
from nodevet.expand.model import Document, Expansion, Maker
from nodevet.expand.targets import Context, Files, Target, Use


class Evaluation:
    """A target with its expansions, the targets that it declares, and the record of its reads."""

    def __init__(
        self, target: Target, parent: Evaluation | None, index: Index, context: Context
    ) -> None:
        self.target = target
        self.parent = parent
        self.lineage: list[Evaluation] = [self, *(parent.lineage if parent else ())]
        self.anchors = anchors_of(target, parent)
        self.files = files = Files(index, context)
        self.expansions: list[Expansion] = []
        self.children: list[Target] = []
        files.reads.add(target.entry)
        with files.diagnostics.surviving(f"expanding the {target.kind} {target.name}"):
            for found in target.expand(files):
                SCAN_LIMIT.spend(300, 4000)
                if isinstance(found, Target):
                    self.children.append(found)
                else:
                    self._complete(found)

    def read_any(self, scopes: Collection[str]) -> bool:
        """Whether it, or what declares it, looked at any of some files."""
        return any(not one.files.reads.isdisjoint(scopes) for one in self.lineage)

    @property
    def bears_on_nodes(self) -> bool:
        return any(one.bears_on_nodes for one in self.expansions) or bool(self.diagnostics)

    @property
    def diagnostics(self) -> Diagnostics:
        """What has nothing to do with nodes may fail in silence, unless the fault is nodevet's."""
        files, found = self.files, self.files.diagnostics
        if not (found.skipped or found.problems) or files.lacks_nodes or self.target.answers(NODES):
            return found
        read = filter(files.index.listed.__contains__, list(files.reads))
        if any(one.bears_on_nodes for one in self.expansions) or files.holding(NODES.words, read):
            return found
        return found.only_crashes()

    def _complete(self, expansion: Expansion) -> None:
        """Do what is the same for every tool: follow its objects and releases."""
        if variables := self.files.variables:
            expansion = _filled(expansion, variables)
        documents = list(self._not_read_apart(expansion))
        for release in expansion.releases:
            if release.unread and (release.local_chart is None or release.chart == KARPENTER):
                self.files.diagnostics.add(release.unread)
            if release.local_chart is None:
                from nodevet.expand.releases.unseen import inferred_documents

                documents += inferred_documents(release, self.files.diagnostics)
        anchors = self.anchors if self.parent else (expansion.span.path, *self.anchors)
        expansion = replace(expansion, documents=documents, anchors=anchors)
        self.expansions.append(expansion)
        for release in expansion.releases:
            if (folder := release.local_chart) is not None:
                from nodevet.expand.helm.finding import release_target

                self.children.append(release_target(self.files.index, release, folder, expansion))
        if expansion.appliers:
            from nodevet.expand.gitops.overlays import changed_by

            self.children += changed_by(self.files, expansion)

    def _not_read_apart(self, expansion: Expansion) -> Iterator[Document]:
        """Hand each object to the reader that the catalogue has for it, or list it as unread."""
        for document in expansion.documents:
            kind = catalogue.node_kind(document.group, document.kind)
            if kind and kind.reader:
                self.files.use([document.root.get("kind").span.path], Use.RENDERED)
                self._complete(kind.read(document, self.files.diagnostics))
                continue
            if kind and kind.unread:
                self.files.diagnostics.skip_at(document.root.get("kind").span, kind.unread)
            yield document


def anchors_of(target: Target, parent: Evaluation | None) -> tuple[str, ...]:
    """The paths by which its settings are found, beginning with those of what declares it."""
    return (*(parent.anchors if parent else ()), *(target.anchors or (target.entry,)))


def _filled(expansion: Expansion, variables: Mapping[str, str]) -> Expansion:
    """What Helm or Terraform prints is not filled in again; their inputs are."""
    from nodevet.expand.variables import with_variables

    fill = partial(with_variables, variables=variables)
    documents = [
        one if one.made_by in (Maker.HELM, Maker.TERRAFORM) else one._replace(root=fill(one.root))
        for one in expansion.documents
    ]
    releases = [
        one._replace(values=fill(one.values), version=fill(one.version))
        for one in expansion.releases
    ]
    return replace(expansion, documents=documents, releases=releases)
