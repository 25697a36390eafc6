"""The files of one scan, with cheap ways to find the few that matter."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from nodevet.core.diagnostics import Diagnostics, Fault, Problem
from nodevet.core.limits import MAX_FILE_BYTES, MIB, UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.discover.decoding import decode, searchable
from nodevet.discover.stores import Store

_KIND = regex(rb"""kind["']?[ \t]*:[ \t]*["']?([A-Z]\w+)""")
_CACHED_BYTES = 32 * MIB
# Every scan looks for these in all files, so they are noted in the pass that notes the kinds.
_INDEXED_WORDS = {
    word: word.encode() for word in ("karpenter", "AWS::", "node.eks.aws", "#cloud-config")
}


class _Index(NamedTuple):
    by_kind: dict[str, list[str]]
    by_word: dict[str, list[str]]


class Project:
    """Paths are POSIX and count from the root. Nothing outside the store is ever opened."""

    def __init__(
        self,
        store: Store,
        diagnostics: Diagnostics,
        *,
        name: str = "",
        excluded: Callable[[str], bool] | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.name = name  # of the root folder
        self.diagnostics = diagnostics
        self._store = store
        self._progress = progress
        self._excluded = excluded
        self.oversized: set[str] = set()  # prefilters saw only their beginning
        self._loads = 0
        self._listed = frozenset(store.paths)
        self._bytes: dict[str, bytes | None] = {}
        self._bytes_left = _CACHED_BYTES
        self._files: dict[str, SourceFile | None] = {}
        # Where a scan starts. An excluded file is still read when another file refers to it.
        self.paths = [
            path
            for path in store.paths
            if names.may_configure_nodes(path) and not (excluded and excluded(path))
        ]

    def is_file(self, path: str) -> bool:
        return path in self._listed

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def files_in(self, folder: str, *, recursive: bool = False) -> list[str]:
        """List a folder ("" is the root), whatever the files' names."""
        files, subfolders = self._folders.get(folder, ([], []))
        if not recursive:
            return files
        found, pending = list(files), list(subfolders)
        while pending:
            files, subfolders = self._folders[pending.pop()]
            found += files
            pending += subfolders
        return sorted(found)

    def resolve(self, folder: str, reference: str) -> str | None:
        """Return what a relative reference names, whether it exists or not; None if outside."""
        path = posixpath.normpath(posixpath.join(folder, reference))
        if path == ".." or path.startswith(("../", "/")) or "\0" in path:
            return None
        followed = self._store.follow(path)
        return "" if followed == "." else followed

    def find(self, folder: str, reference: str) -> str | None:
        """Like `resolve`, but only for a file or folder that the project has."""
        if not reference:
            return None
        path = posixpath.normpath(posixpath.join(folder, reference))
        # Following links is slow, and what has contents is no link.
        if self.is_folder(path) or (self.is_file(path) and self.raw(path) is not None):
            return path
        followed = self.resolve(folder, reference)
        exists = followed is not None and (self.is_folder(followed) or self.is_file(followed))
        return followed if exists else None

    def named(self, *file_names: str) -> list[str]:
        return sorted(path for name in file_names for path in self._by_name.get(name, ()))

    def with_suffix(self, *suffixes: str) -> list[str]:
        """List files by `names.suffix_of`."""
        return sorted(path for suffix in suffixes for path in self._by_suffix.get(suffix, ()))

    def unscanned(self, *endings: str) -> list[str]:
        """List files of formats that a scan does not read, such as program code."""
        found = (path for path in self._store.paths if path.endswith(endings))
        return [path for path in found if not (self._excluded and self._excluded(path))]

    def of_kind(self, *kinds: str) -> list[str]:
        """List the YAML and JSON files in which `kind: <one of these>` may occur."""
        return sorted({path for kind in kinds for path in self._index.by_kind.get(kind, ())})

    @property
    def without_kind(self) -> list[str]:
        """YAML and JSON that is no manifest: values, CloudFormation, cloud-config."""
        return self._index.by_kind.get("", [])

    def mentioning(self, word: str, among: Iterable[str] | None = None) -> list[str]:
        """List the files that hold an ASCII word. Each new word without `among` costs a pass."""
        if among is not None:
            needle = word.encode()
            return [path for path in among if needle in self.searchable(path)]
        known = self._index.by_word
        if word not in known:
            wider = [paths for part, paths in known.items() if part in word]
            known[word] = self.mentioning(word, min(wider, key=len, default=self.paths))
        return known[word]

    def searchable(self, path: str) -> bytes:
        """Return a file's bytes for a prefilter; none if it cannot be read."""
        return searchable(self.raw(path) or b"")

    def raw(self, path: str) -> bytes | None:
        if path in self._bytes:
            return self._bytes[path]
        data = self._load(path)
        self._keep(path, data)
        return data

    def read(self, path: str, *, ours: bool = False) -> SourceFile | None:
        """Return a file, or None if it is missing or refused.

        A refusal goes into the journal: as an error if the file is evidently `ours`.
        """
        if path not in self._files:
            data = self.raw(path)
            try:
                self._files[path] = None if data is None else decode(path, data)
            except UnreadableError as error:
                if ours:
                    nowhere = Span(SourceFile(path, ""), 0, 0)
                    self.diagnostics.report(Problem(Fault.UNREADABLE, nowhere, str(error)))
                else:
                    self.diagnostics.skip(path, str(error))
                self._files[path] = None
        return self._files[path]

    @property
    def files_read(self) -> list[SourceFile]:
        return [file for file in self._files.values() if file]

    def _load(self, path: str) -> bytes | None:
        if self._progress:
            self._loads += 1
            self._progress(self._loads, len(self.paths))
        try:
            data = self._store.load(path) if path in self._listed else None
        except UnreadableError as error:
            self.diagnostics.skip(path, str(error))
            return None
        if data and len(data) > MAX_FILE_BYTES:
            self.oversized.add(path)
        return data

    def _keep(self, path: str, data: bytes | None) -> None:
        size = len(data or b"")
        if size <= self._bytes_left and path not in self._bytes:
            self._bytes[path] = data
            self._bytes_left -= size

    @cached_property
    def _folders(self) -> dict[str, tuple[list[str], list[str]]]:
        folders: dict[str, tuple[list[str], list[str]]] = {"": ([], [])}
        for path in self._store.paths:
            folder = names.folder_of(path)
            for new in names.folders_down_to(folder, folders):
                folders[new] = ([], [])
                folders[names.folder_of(new)][1].append(new)
            folders[folder][0].append(path)
        return folders

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self.paths, names.name_of)

    @cached_property
    def _by_suffix(self) -> dict[str, list[str]]:
        return _grouped(self.paths, names.suffix_of)

    @cached_property
    def _index(self) -> _Index:
        index = _Index(defaultdict(list), {word: [] for word in _INDEXED_WORDS})
        for path in self.paths:
            data = self._bytes[path] if path in self._bytes else self._load(path)
            content, is_yaml = searchable(data or b""), names.may_hold_yaml(path)
            kinds = set(_KIND.findall(content)) if is_yaml else set()
            words = [word for word, needle in _INDEXED_WORDS.items() if needle in content]
            for kind in kinds or ([b""] if is_yaml else []):
                index.by_kind[kind.decode()].append(path)
            for word in words:
                index.by_word[word].append(path)
            # Other people's manifests are seldom wanted again, so they get only half the room.
            if words or not kinds or self._bytes_left > _CACHED_BYTES // 2:
                self._keep(path, data)
        return index


def _grouped(paths: list[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups
