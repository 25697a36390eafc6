"""Manifests that nothing builds on. Those in one folder are taken to be applied together."""

from __future__ import annotations

from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.discover.stores import STDIN_PATH
from nodevet.expand.context import Expansion
from nodevet.expand.model import AUTO_MODE_GROUP, KARPENTER_GROUPS, Bundle, BundleKind


def expand_folders(expansion: Expansion) -> None:
    project = expansion.project
    candidates = [path for path in project.mentioning("karpenter.") if names.may_hold_yaml(path)]
    ours = {path for group in KARPENTER_GROUPS for path in _using(expansion, group, candidates)}
    ours.update(_using(expansion, AUTO_MODE_GROUP, project.of_kind("NodeClass")))
    bundles: dict[str, Bundle] = {}
    for path in sorted(ours - expansion.claimed):
        with expansion.journal.surviving(f"reading {path}"):
            folder = STDIN_PATH if path == STDIN_PATH else names.folder_of(path)
            if folder not in bundles:
                bundles[folder] = _bundle(expansion, folder, path)
            bundles[folder].documents += expansion.manifests.documents(path)
    for bundle in bundles.values():
        bundle.other_files = [path for path in bundle.other_files if path not in ours]
    expansion.bundles += bundles.values()


def _using(expansion: Expansion, group: str, among: list[str]) -> list[str]:
    return expansion.project.mentioning(f"{group}/v1", among)


def _bundle(expansion: Expansion, folder: str, first_path: str) -> Bundle:
    start = Span(SourceFile(first_path, ""), 0, 0)
    if folder == STDIN_PATH:
        return Bundle(STDIN_PATH, BundleKind.STDIN, start)
    others = [path for path in expansion.project.files_in(folder) if names.may_hold_yaml(path)]
    return Bundle(folder or ".", BundleKind.FOLDER, start, other_files=others)
