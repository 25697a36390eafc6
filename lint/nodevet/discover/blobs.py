"""Files that are read from Git's objects, as a checkout would write them. No filter is run."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from nodevet.catalogue import NODES, holds
from nodevet.core.limits import MAX_FILE_BYTES
from nodevet.core.patterns import regex
from nodevet.discover.checkout import Checkout
from nodevet.discover.decoding import LFS_POINTER, searchable
from nodevet.discover.git import GitError, git_path
from nodevet.discover.objects import Entry, Objects
from nodevet.discover.stores import OpaqueError

NOT_FETCHED = "it is not checked out, and this partial clone lacks its content"
FILTERED = "Git has it only as a filter stored it, and nodevet runs no filter"
_PLAIN = regex(rb'\A(?:\s*\Z|#!)|\b(?:apiVersion|kind|name|enabled|true|false)\b|(?m:^\w+ +["={])')


class Blobs:
    def __init__(self, checkout: Checkout, objects: Objects, entries: Mapping[str, Entry]) -> None:
        self.checkout = checkout
        self.entries = entries
        self.revision = objects.revision
        self._objects = objects

    def is_missing(self, name: str) -> bool:
        return self.entries[name].id in self._objects.missing

    def read(self, name: str) -> bytes:
        if self.is_missing(name):
            raise OpaqueError(NOT_FETCHED)
        data = self._objects.read(self.entries[name].id)
        if LFS_POINTER.match(data):
            return self._from_lfs(data)
        if name in self.filtered and not is_plain(data):
            raise OpaqueError(FILTERED)
        return data

    def converted(self, name: str) -> bytes | None:
        """Return a file without a filter after `eol`, `ident` and `working-tree-encoding`."""
        if name in self._drivers:
            return None
        blob = self.entries[name].id
        return self.checkout.unfiltered("cat-file", "--filters", f"--path={name}", blob)

    @cached_property
    def filtered(self) -> set[str]:
        """Those that may be stored in another form than the user sees."""
        return {name for name, one in self._drivers.items() if self.checkout.may_disguise(one)}

    @cached_property
    def _drivers(self) -> dict[str, str]:
        with suppress(GitError):  # a removed submodule has no attributes left
            return self.checkout.filters(self.entries)
        return {}

    def _from_lfs(self, pointer: bytes) -> bytes:
        oid = os.fsdecode(pointer.partition(b"oid sha256:")[2].split()[0])
        with suppress(OSError, GitError):
            storage = self.checkout.config.get("lfs.storage") or "lfs"
            folder = git_path(self.checkout.home, "--git-common-dir") / storage / "objects"
            with (folder / oid[:2] / oid[2:4] / oid).open("rb") as file:
                return file.read(MAX_FILE_BYTES + 1)
        return pointer


def is_plain(data: bytes) -> bool:
    """Whether a file that has a filter reads like configuration, and not like a cipher."""
    data = searchable(data)
    return 0 not in data and bool(_PLAIN.search(data) or holds(data, NODES.words))
