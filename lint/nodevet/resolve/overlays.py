"""Tells whether an overlay may change a workload's field, without building the overlay.

Building would parse every workload in the project. This errs towards yes, which costs a finding
at worst, and is asked only when there is one to report.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from nodevet.core.values import Node
from nodevet.discover import names
from nodevet.resolve.scan import Scan
from nodevet.resolve.workloads import Manifest

_FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_AGENT_KINDS = ("Kustomization", "Application", "ApplicationSet")  # of Flux and Argo CD
_CONTENT_KEYS = ("resources", "bases")


class Overlays:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._project = scan.project
        self._users: dict[str, set[str]] = defaultdict(set)  # of a file or a folder
        self._modifiers: dict[str, set[str]] = defaultdict(set)  # patches, components and the like
        for path in self._project.named(*_FILE_NAMES):
            self._note_kustomization(path)
        for agent in scan.manifests(*_AGENT_KINDS, mentioning="patch"):
            self._note_agent(agent.root)

    def may_change(self, manifest: Manifest, *words: str) -> bool:
        """Whether something that is laid over its file deletes objects or has one of the words."""
        path = manifest.path
        layers = {one for user in self._users_of(path) for one in self._layers(user)} - {path}
        return any(self._project.mentioning(word, layers) for word in (*words, "$patch: delete"))

    def applies(self, manifest: Manifest) -> bool:
        """Whether a kustomization names its file as a patch."""
        return manifest.path in self._all_modifiers

    @cached_property
    def _all_modifiers(self) -> set[str]:
        return set().union(*self._modifiers.values())

    def _note_kustomization(self, path: str) -> None:
        folder = names.folder_of(path)
        for document in self._scan.documents(path):
            for key, value in document.root.pairs():
                for target in self._targets(folder, value):
                    self._users[target].add(path)
                    if key not in _CONTENT_KEYS:
                        self._modifiers[path].add(target)

    def _note_agent(self, root: Node) -> None:
        for node in root.walk():
            for target in self._targets("", node.get("path")):
                self._users[target].add(root.span.path)

    def _targets(self, folder: str, value: Node) -> Iterator[str]:
        """Yield the files that are named; for a folder its kustomization, else itself."""
        project = self._project
        for node in value.walk():
            path = project.resolve(folder, node.string) if node.string else None
            if path is not None and project.is_folder(path):
                entries = (p for p in project.files_in(path) if names.name_of(p) in _FILE_NAMES)
                yield next(entries, path)
            elif path is not None and project.is_file(path):
                yield path

    def _users_of(self, path: str) -> set[str]:
        folders = [path]
        while folders[-1]:
            folders.append(names.folder_of(folders[-1]))
        return _reachable(self._users, folders).difference(folders)

    def _layers(self, user: str) -> set[str]:
        return _reachable(self._modifiers, [user])


@lru_cache(maxsize=1)
def overlays_of(scan: Scan) -> Overlays:
    return Overlays(scan)


def _reachable(edges: dict[str, set[str]], starts: list[str]) -> set[str]:
    found, pending = set(starts), list(starts)
    while pending:
        new = edges.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
