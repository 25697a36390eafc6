"""Manifests that nothing builds on. Those in one folder are taken to be applied together."""

from __future__ import annotations

from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.discover.names import STDIN_PATH
from nodevet.discover.project import Project
from nodevet.expand.context import Shared
from nodevet.expand.model import AUTO_MODE_GROUP, KARPENTER_GROUPS, Expansion, TargetKind


def node_files(project: Project) -> set[str]:
    """Return the files that may hold a pool or a class."""
    named = (path for group in KARPENTER_GROUPS for path in project.mentioning(f"{group}/v1"))
    found = set(filter(names.may_hold_yaml, named))
    return found.union(project.mentioning(f"{AUTO_MODE_GROUP}/v1", project.of_kind("NodeClass")))


def expand_folders(expansion: Shared) -> None:
    ours = node_files(expansion.project)
    folders = FolderBundles(expansion)
    for path in sorted(ours - expansion.claimed):
        with expansion.diagnostics.surviving(f"reading {path}"):
            folders.holding(path).documents += expansion.manifests.documents(path)
    for bundle in folders.bundles.values():
        bundle.other_files = [path for path in bundle.other_files if path not in ours]


class FolderBundles:
    """The bundle of each folder, made when it is first needed."""

    def __init__(self, expansion: Shared) -> None:
        self._expansion = expansion
        loose = (TargetKind.FOLDER, TargetKind.STDIN)
        self.bundles = {one.name: one for one in expansion.bundles if one.kind in loose}

    def holding(self, path: str) -> Expansion:
        name = STDIN_PATH if path == STDIN_PATH else names.folder_of(path) or "."
        if name not in self.bundles:
            self.bundles[name] = self._new(name, path)
            self._expansion.bundles.append(self.bundles[name])
        return self.bundles[name]

    def _new(self, name: str, first_path: str) -> Expansion:
        start = Span(SourceFile(first_path, ""), 0, 0)
        if first_path == STDIN_PATH:
            return Expansion(name, TargetKind.STDIN, start)
        beside = self._expansion.project.files_in(names.folder_of(first_path))
        others = list(filter(names.may_hold_yaml, beside))
        return Expansion(name, TargetKind.FOLDER, start, other_files=others)
