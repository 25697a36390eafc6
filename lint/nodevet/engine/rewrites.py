"""One file's change of content, in steps that can be undone. All else about the file stays."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Rewrite:
    """A draft takes the file's place if it can be the same in all but content, as that is atomic.

    Else the file is written over, which keeps its owner, attributes and other names.
    """

    def __init__(self, target: Path, new: bytes) -> None:
        self.target, self._new = target, new
        self.draft: Path | None = None
        self._old: bytes | None = None
        self._new_folders: list[Path] = []
        self._is_touched = False

    def prepare(self) -> None:
        """Do all that leaves the file as it is."""
        try:
            with self.target.open("r+b") as file:  # a read-only file is not to be replaced either
                self._old, self._status = file.read(), os.fstat(file.fileno())
        except FileNotFoundError:
            self._new_folders = [one for one in self.target.parents if not one.exists()]
            self.target.parent.mkdir(parents=True, exist_ok=True)
            self._write_draft(0o666)
            return
        if self._status.st_nlink == 1:
            try:
                if self._is_faithful(self._write_draft(0o600)):
                    return
            except OSError as error:
                if error.errno in _NO_ROOM:
                    raise
            self._drop_draft()

    def apply(self) -> None:
        self._is_touched = True
        if self.draft:
            try:
                os.replace(self.draft, self.target)
                self.draft = None
                return
            except OSError as error:
                if error.errno != errno.EBUSY:  # as a file is that is mounted into a container
                    raise
        self._write_over(self._new)

    def finish(self) -> None:
        """Give up room only now, as undoing would have needed it."""
        if self.target.stat().st_size > len(self._new):
            os.truncate(self.target, len(self._new))
        self._restore_mode()

    def undo(self) -> bool:
        """Return whether the file is as it was."""
        with suppress(OSError):
            if self._is_touched and self._old is None:
                self.target.unlink(missing_ok=True)
            elif self._is_touched and self._old is not None and self._content() != self._old:
                os.truncate(self.target, min(len(self._old), self.target.stat().st_size))
                self._write_over(self._old)
        self._restore_mode()
        return not self._is_touched or self._content() == self._old

    def clean_up(self) -> None:
        self._drop_draft()
        for folder in self._new_folders:
            with suppress(OSError):  # it stays if it holds a file
                folder.rmdir()

    def _write_draft(self, mode: int) -> Path:
        draft = self.target.with_name(f".nodevet-{os.urandom(6).hex()}.tmp")
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            self.draft = draft
            file.write(self._new)
            file.flush()
            os.fsync(file.fileno())
        return draft

    def _is_faithful(self, draft: Path) -> bool:
        """Give a draft the file's owner and mode, and return whether nothing else differs."""
        if sys.platform != "linux":  # elsewhere Python cannot see attributes and access lists
            return False
        os.chown(draft, self._status.st_uid, self._status.st_gid)
        os.chmod(draft, stat.S_IMODE(self._status.st_mode))
        return _metadata(draft) == _metadata(self.target)

    def _drop_draft(self) -> None:
        if self.draft:
            with suppress(OSError):
                self.draft.unlink()
        self.draft = None

    def _write_over(self, data: bytes) -> None:
        with self.target.open("r+b") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def _restore_mode(self) -> None:
        """A write clears the set-user and set-group bits."""
        with suppress(OSError):
            if self._old is not None and self.target.stat().st_mode != self._status.st_mode:
                self.target.chmod(stat.S_IMODE(self._status.st_mode))

    def _content(self) -> bytes | None:
        with suppress(OSError):
            return self.target.read_bytes()
        return None


def _metadata(path: Path) -> tuple[object, ...]:
    status, attributes = path.stat(), {}
    if sys.platform == "linux":
        try:
            attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
    return status.st_uid, status.st_gid, status.st_mode, attributes
