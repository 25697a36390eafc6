"""Where the bytes of a project come from."""

import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from nodevet.core.limits import MAX_FILE_BYTES, UnreadableError
from nodevet.discover.names import folder_of, folders_down_to

_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_MOST_LINKS_FOLLOWED = 40
LEAVES = "it is a link that leaves the project"


class OpaqueError(UnreadableError):
    """The file is there where it is deployed, and may hold anything."""


class Store(Protocol):
    @property
    def paths(self) -> Sequence[str]:
        """Every file, sorted, as a POSIX path from the root."""

    def load(self, path: str) -> bytes | None:
        """Return at most one byte over the size limit; None for a link, folder or deleted file."""

    def follow(self, path: str) -> str | None:
        """Return a path with its links resolved; None if it leaves the project."""

    def has_unlisted(self, path: str) -> bool:
        """Whether a file is there, or below there, although `paths` lacks it."""


class DiskStore:
    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self._root = os.path.realpath(root)
        self._real_folders: dict[str, bool] = {"": True}
        self.paths = paths

    def load(self, path: str) -> bytes | None:
        location = f"{self._root}/{path}"
        try:
            status = os.lstat(location)
            if stat.S_ISLNK(status.st_mode) or not self._is_real_folder(folder_of(path)):
                if self.follow(path) is None:
                    raise UnreadableError(LEAVES)
                os.stat(location)  # it fails if links lead in a circle
                return None  # the target is checked under its own name
            if stat.S_ISDIR(status.st_mode):
                return None
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("it is not a regular file")
            file = os.open(location, _OPEN_FLAGS)  # a file object would ask for the status again
            try:
                return os.read(file, min(status.st_size, MAX_FILE_BYTES + 1))
            finally:
                os.close(file)
        except (FileNotFoundError, NotADirectoryError):
            return None  # Git lists a deleted file until the deletion is staged
        except OSError as error:
            raise UnreadableError(f"it cannot be opened ({error.strerror})") from error

    def follow(self, path: str) -> str | None:
        real = Path(os.path.realpath(f"{self._root}/{path}"))
        return real.relative_to(self._root).as_posix() if real.is_relative_to(self._root) else None

    def has_unlisted(self, path: str) -> bool:
        location = f"{self._root}/{path}"
        return os.path.isfile(location) or any(files for _, _, files in os.walk(location))

    def _is_real_folder(self, folder: str) -> bool:
        for new in folders_down_to(folder, self._real_folders):
            is_link = os.path.islink(f"{self._root}/{new}")
            self._real_folders[new] = not is_link and self._real_folders[folder_of(new)]
        return self._real_folders[folder]


class OverlayStore:
    """Files held in memory, such as standard input, on top of another store or of nothing."""

    def __init__(self, files: dict[str, bytes], below: Store | None = None) -> None:
        self._files = files
        self._below = below
        self.paths = sorted({*files, *(below.paths if below else ())})

    def load(self, path: str) -> bytes | None:
        if path in self._files:
            return self._files[path][: MAX_FILE_BYTES + 1]
        return self._below.load(path) if self._below else None

    def follow(self, path: str) -> str | None:
        return self._below.follow(path) if self._below and path not in self._files else path

    def has_unlisted(self, path: str) -> bool:
        return self._below is None or self._below.has_unlisted(path)


def is_opaque(store: Store, path: str) -> bool:
    try:
        store.load(path)
    except UnreadableError as error:
        return isinstance(error, OpaqueError)
    return False


def followed(path: str, target_of: Callable[[str], str | None]) -> str | None:
    """Resolve links that the disk does not have; None if they leave the project."""
    done: list[str] = []
    pending = path.split("/")[::-1]
    links_left = _MOST_LINKS_FOLLOWED
    while pending:
        part = pending.pop()
        if part == "..":
            if not done:
                return None
            done.pop()
        elif links_left and (target := target_of("/".join([*done, part]))):
            links_left -= 1
            if target.startswith("/"):
                return None
            pending += target.split("/")[::-1]
        elif part not in ("", "."):
            done.append(part)
    return "/".join(done) or "."
