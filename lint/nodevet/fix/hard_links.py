"""An edit shows under every name of a file, so it must be tried under all of them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from nodevet.core.groups import grouped
from nodevet.engine.workspace import Workspace

_Inode = tuple[int, int]


class HardLinks:
    def __init__(self, workspace: Workspace) -> None:
        self._root, self._paths = workspace.places.root, workspace.store.paths

    def spread(self, edited: Mapping[str, bytes]) -> dict[str, bytes]:
        """Add each file's other names. Of two edits to one file, the last holds."""
        return {name: data for path, data in edited.items() for name in self.names_of(path)}

    def names_of(self, path: str) -> list[str]:
        inode = self._shared_inode(path)
        return [path, *self._by_inode.get(inode, ())] if inode else [path]

    @cached_property
    def _by_inode(self) -> Mapping[_Inode | None, list[str]]:
        return grouped(self._paths, self._shared_inode)

    def _shared_inode(self, path: str) -> _Inode | None:
        with suppress(OSError):
            if (status := os.lstat(self._root / path)).st_nlink > 1:
                return status.st_dev, status.st_ino
        return None
