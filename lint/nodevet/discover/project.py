"""The project's files as one reader sees them, with a record of what it looked at."""

import posixpath
from collections.abc import Iterable

from nodevet import catalogue
from nodevet.core.diagnostics import Diagnostics, Fault, Problem
from nodevet.core.limits import UnreadableError
from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.discover.index import Index


class Project:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.diagnostics = Diagnostics()
        # Missing files, listings and searches count too: see `Index.scopes_of`.
        self.reads: set[str] = set()

    def is_file(self, path: str) -> bool:
        self.reads.add(path)
        return path in self.index.listed

    def is_folder(self, path: str) -> bool:
        self.reads.add(path)
        return path in self.index.folders

    def files_in(self, folder: str, *, recursive: bool = False) -> list[str]:
        """List a folder ("" is the root), whatever the files' names."""
        self.reads.add(names.all_below(folder) if recursive else names.all_in(folder))
        files, subfolders = self.index.folders.get(folder, ([], []))
        if not recursive:
            return files
        found, pending = list(files), list(subfolders)
        while pending:
            files, subfolders = self.index.folders[pending.pop()]
            found += files
            pending += subfolders
        return sorted(found)

    def resolve(self, folder: str, reference: str) -> str | None:
        """Return what a relative reference names, whether it exists or not; None if outside."""
        path = posixpath.normpath(posixpath.join(folder, reference))
        if path == ".." or path.startswith(("../", "/")) or "\0" in path:
            return None
        followed = self.index.follow(path) if self.index.leads_through_link(path) else path
        return "" if followed == "." else followed

    def find(self, folder: str, reference: str) -> str | None:
        """Like `resolve`, but only for a file or folder that the project has."""
        path = self.resolve(folder, reference) if reference else None
        return path if path is not None and (self.is_folder(path) or self.is_file(path)) else None

    def named(self, *file_names: str) -> list[str]:
        return self._looked_up("name", self.index.by_name, file_names)

    def with_suffix(self, *suffixes: str) -> list[str]:
        """List files by `names.suffix_of`."""
        return self._looked_up("suffix", self.index.by_suffix, suffixes)

    def of_kind(self, *kinds: str) -> list[str]:
        """List the YAML and JSON files that may hold these kinds. `""` stands for no kind."""
        return self._looked_up("kind", self.index.by_kind, kinds)

    def _looked_up(self, by: str, groups: dict[str, list[str]], keys: Iterable[str]) -> list[str]:
        self.reads.update(f"{by}:{key}" for key in keys)
        return sorted({path for key in keys for path in groups.get(key, ())})

    def holding(self, words: Iterable[str], among: Iterable[str]) -> list[str]:
        """List the files that hold any of some ASCII words."""
        wanted = tuple(words)
        return [path for path in among if catalogue.holds(self.searchable(path), wanted)]

    def searchable(self, path: str) -> bytes:
        """Return a file's bytes for a prefilter; none if it cannot be read."""
        self.reads.add(path)
        return self.index.searchable(path)

    def raw(self, path: str) -> bytes | None:
        self.reads.add(path)
        return self.index.raw(path)

    def read(self, path: str, *, ours: bool = False) -> SourceFile | None:
        """Return a file, or None if it is missing or refused.

        A refusal is recorded: as an error if the file is evidently `ours`.
        """
        self.reads.add(path)
        try:
            file = self.index.file(path)
        except UnreadableError as error:
            if ours:
                nowhere = Span(SourceFile(path, ""), 0, 0)
                self.diagnostics.report(Problem(Fault.UNREADABLE, nowhere, str(error)))
            else:
                self.diagnostics.skip(path, str(error))
            return None
        if path in self.index.refused:
            self.diagnostics.skip(path, self.index.refused[path])
        return file
