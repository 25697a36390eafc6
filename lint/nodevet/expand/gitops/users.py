"""Finds the kustomizations and Flux or Argo CD files that may build on a file, without parsing.

This is only a prefilter. A word that merely looks like a reference costs a needless build.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from nodevet.discover import names
from nodevet.discover.project import Project

_WORD = re.compile(r"""[^\s"',=\[\]{}]+""")
_ITEM_WITH_SPACES = re.compile(r"""^ *- +["']?([^\s:"'#]+ [^\n:"'#]*[^\s:"'#])""", re.MULTILINE)
_PATH_FIELD = re.compile(r"""\bpath["']?:\s*["']?([^\n"',]+)""")


class Users:
    def __init__(self, project: Project, kustomizations: list[str], appliers: list[str]) -> None:
        self._project = project
        self._kustomizations = frozenset(kustomizations)
        self._listing: dict[str, list[str]] = defaultdict(list)
        self._applying: dict[str, list[str]] = defaultdict(list)
        self.with_computed_paths: list[str] = []  # these may apply anything
        for path in kustomizations:
            self._index_kustomization(path)
        for path in appliers:
            self._index_applier(path)

    def above(self, seeds: Iterable[str]) -> list[str]:
        """Return the seeds and all that may build on them, each after its users."""
        order: list[str] = []
        seen: set[str] = set()
        pending = [("", iter(sorted(seeds)))]
        while pending:
            user = next((one for one in pending[-1][1] if one not in seen), None)
            if user is None:
                order.append(pending.pop()[0])
            else:
                seen.add(user)
                pending.append((user, self._of(user)))
        return order[:-1]

    def builds_on(self, folder: str) -> bool:
        """Whether a kustomization seems to list a folder."""
        return bool(self._listing.get(folder))

    def _of(self, path: str) -> Iterator[str]:
        for folder in names.folders_above(path):
            yield from self._applying.get(folder, ())
        is_kustomization = path in self._kustomizations
        yield from self._listing.get(names.folder_of(path) if is_kustomization else path, ())

    def _index_kustomization(self, path: str) -> None:
        project, folder = self._project, names.folder_of(path)
        content = self._content(path)
        for word in {*_WORD.findall(content), *_ITEM_WITH_SPACES.findall(content)}:
            if not word.endswith(":"):
                target = _normal(folder, word)
                if project.is_folder(target) or project.is_file(target):
                    self._listing[project.find("", target) or target].append(path)

    def _index_applier(self, path: str) -> None:
        references = {one.partition(" #")[0] for one in _PATH_FIELD.findall(self._content(path))}
        if any("${" in one or "{{" in one for one in references):
            self.with_computed_paths.append(path)
        for reference in references:
            for root in names.folders_above(path):
                target = _normal(root, reference.strip("/} \r"))
                if self._project.is_folder(target):
                    self._applying[target].append(path)
                    break

    def _content(self, path: str) -> str:
        return self._project.searchable(self._project.find("", path) or path).decode(
            errors="replace"
        )


def _normal(folder: str, reference: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, reference))
    return "" if path == "." else path
