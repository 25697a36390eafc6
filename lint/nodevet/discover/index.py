"""The files of one scan, grouped for look-up, and what has been made of them so far.

All that it keeps follows from the files alone, so every target may share it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property
from typing import Any, TypeVar

from nodevet.catalogue import OTHER_FORMATS
from nodevet.core.limits import MAX_FILE_BYTES, MIB, SCAN_LIMIT, STEPS_A_FILE, UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile
from nodevet.discover import names
from nodevet.discover.decoding import CIPHER_MARKS, ENCRYPTED, LFS_POINTER, decode, searchable
from nodevet.discover.listing import SETTINGS_NAMES
from nodevet.discover.stores import OpaqueError, Store

_Made = TypeVar("_Made")

_KIND = regex(rb"""kind["']?[ \t]*:[ \t]*["']?([A-Z]\w+)""")
_TOP_KIND = regex(b"(?m)^" + _KIND.pattern)
_ESCAPE = regex(rb"\\(?:(?:x|u00|U000000)([2-7][0-9a-fA-F])|/)")  # of JSON and YAML
# The first line that is no comment, separator or directive has a key that begins an object.
_MANIFEST = regex(
    rb"(?:\xef\xbb\xbf)?(?!#!)(?:\s|(?:#|---|%|\{[{%]).*)*+(?:[\[{][\s{]*)?"
    rb"""["']?(?:apiVersion|kind|metadata|spec|items)["']? *:"""
)
_CACHED_BYTES = 64 * MIB


class Index:
    """Paths are POSIX and count from the root. Nothing outside the store is ever opened."""

    def __init__(
        self,
        store: Store,
        *,
        name: str = "",
        named: Iterable[str] = (),
        excluded: Callable[[str], bool] = lambda _: False,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.name = name  # of the root folder
        self.store = store
        self.is_excluded = excluded
        self.listed = frozenset(store.paths)
        self.follow = cache(store.follow)
        unusual = (one for one in named if not names.may_configure_nodes(one))
        self._unusual = {one for one in unusual if OTHER_FORMATS.isdisjoint(one.split(".")[1:])}
        # Where a scan starts. An excluded file is still read when another file refers to it.
        paths = [p for p in store.paths if names.may_configure_nodes(p) or p in self._unusual]
        self.excluded = set(filter(excluded, paths))
        self.paths = [one for one in paths if one not in self.excluded]
        self.refused: dict[str, str] = {}  # why a file's bytes cannot be had
        self.oversized: set[str] = set()  # prefilters saw only their beginning
        self.opaque: set[str] = set()  # encrypted, not fetched or in LFS: they may hold any words
        self.loaded: set[str] = set()
        self.decoded: dict[str, SourceFile | None] = {}
        self._progress = progress
        self._bytes: dict[str, bytes | None] = {}
        # Settings speak of Karpenter, which says nothing about the files beside them.
        own = (one for one in self.excluded if names.name_of(one) in SETTINGS_NAMES)
        self._searchable = dict.fromkeys(own, b"")
        self._bytes_left = _CACHED_BYTES
        self._made: dict[Hashable, Any] = {}

    def raw(self, path: str) -> bytes | None:
        if path in self._bytes:
            return self._bytes[path]
        self.loaded.add(path)
        if self._progress:
            self._progress(len(self.loaded), len(self.paths))
        try:
            data = self.store.load(path) if path in self.listed else None
            if data and data.startswith(CIPHER_MARKS):
                raise OpaqueError(ENCRYPTED)
        except UnreadableError as error:
            self.refused[path], data = str(error), None
            self.opaque.update([path] if isinstance(error, OpaqueError) else ())
        size = len(data or b"")
        if size > MIB // 16:
            SCAN_LIMIT.path = path
            SCAN_LIMIT.spend(size / 50)
        elif data and LFS_POINTER.match(data):
            self.opaque.add(path)
        if size > MAX_FILE_BYTES:
            self.oversized.add(path)
        if size <= self._bytes_left:
            self._bytes[path] = data
            self._bytes_left -= size
        return data

    def searchable(self, path: str) -> bytes:
        """Return a file's bytes for a prefilter, with no word hidden by an encoding or escape."""
        if path in self._searchable:
            return self._searchable[path]
        data = searchable(self.raw(path) or b"")
        if b"\\" in data:
            data = _ESCAPE.sub(_unescaped, data)
        if path in self._bytes:
            self._searchable[path] = data
        return data

    def content_of(self, path: str) -> bytes:
        """Like `searchable`, but a link, which has no content of its own, gives its target's."""
        return self.searchable(path) or self.searchable(self.follow(path) or path)

    def suffix_of(self, path: str) -> str:
        return "" if path in self._unusual else names.suffix_of(path)

    def may_hold_yaml(self, path: str) -> bool:
        vague = self.suffix_of(path) in names.VAGUE_SUFFIXES
        return names.may_hold_yaml(path) or bool(vague and _MANIFEST.match(self.searchable(path)))

    def leads_through_link(self, path: str) -> bool:
        """Following links is slow. Git lists one as a file, and it has no contents."""
        while path and path not in self.listed and path not in self.folders:
            path = names.folder_of(path)
        return path in self.listed and self.raw(path) is None and path not in self.opaque

    def file(self, path: str) -> SourceFile | None:
        """Raises `UnreadableError`."""
        if path not in self.decoded:
            data, SCAN_LIMIT.path = self.raw(path), path
            SCAN_LIMIT.spend(-STEPS_A_FILE, len(data or b""))
            self.decoded[path] = None if data is None else decode(path, data, merging=True)
        return self.decoded[path]

    def once(self, make: Callable[..., _Made], *arguments: Hashable) -> _Made:
        """Return `make(index, *arguments)`, which has to depend on the files alone."""
        if (make, arguments) not in self._made:
            self._made[make, arguments] = make(self, *arguments)
        made: _Made = self._made[make, arguments]
        return made

    def scopes_of(self, path: str) -> Iterator[str]:
        """Yield every way in which a target can name a file that it reads."""
        yield from names.places_of(path)
        yield from (f"name:{names.name_of(path)}", f"suffix:{self.suffix_of(path)}")
        yield from (f"kind:{kind}" for kind in self.kinds.get(path, ()))

    @cached_property
    def folders(self) -> dict[str, tuple[list[str], list[str]]]:
        """The files and subfolders of each."""
        folders: dict[str, tuple[list[str], list[str]]] = {"": ([], [])}
        for path in self.store.paths:
            folder = names.folder_of(path)
            for new in names.folders_down_to(folder, folders):
                folders[new] = ([], [])
                folders[names.folder_of(new)][1].append(new)
            folders[folder][0].append(path)
        return folders

    @cached_property
    def kinds(self) -> dict[str, list[str]]:
        """For each YAML or JSON file, the kinds that it may hold; `""` if it may be no object."""
        return {
            path: _kinds_in(self.searchable(path))
            for path in filter(self.may_hold_yaml, self.paths)
        }

    @cached_property
    def by_kind(self) -> dict[str, list[str]]:
        return self._grouped(lambda path: self.kinds.get(path, []))

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        return self._grouped(lambda path: [names.name_of(path)])

    @cached_property
    def by_suffix(self) -> dict[str, list[str]]:
        return self._grouped(lambda path: [self.suffix_of(path)])

    def _grouped(self, keys: Callable[[str], list[str]]) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for path in self.paths:
            for key in keys(path):
                groups[key].append(path)
        return groups


def _kinds_in(data: bytes) -> list[str]:
    found = _KIND.findall(data)
    # If every object stands at the top, the other kinds are references.
    if len(found) > 1 and len(top := _TOP_KIND.findall(data)) == data.count(b"apiVersion") > 0:
        found = top
    kinds = [kind.decode() for kind in set(found)]
    is_object = kinds and (data.startswith(b"apiVersion") or b"\napiVersion" in data)
    return kinds if is_object else [*kinds, ""]


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escape[1].decode()) if escape[1] else b"/"
