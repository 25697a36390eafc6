"""The project as a Git revision has it, read without touching the checkout."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.errors import RunError
from nodevet.core.limits import MAX_FILE_BYTES, UnreadableError
from nodevet.core.wording import quoted
from nodevet.discover.bases import Base
from nodevet.discover.blobs import FILTERED, Blobs
from nodevet.discover.checkout import Checkout
from nodevet.discover.decoding import CIPHER_MARKS
from nodevet.discover.git import GitError, git_path, run_git
from nodevet.discover.listing import is_cached_copy
from nodevet.discover.objects import LINK_MODE, SUBMODULE_MODE, Entry, Objects
from nodevet.discover.stores import LEAVES, OpaqueError, followed
from nodevet.discover.work_tree import WorkTreeStore

_SIGNS_OF_CONVERSION = (b"\r\n", b"\0", b"$Id: ")


class RevisionStore:
    """A file that has not changed is read from the work tree, so both sides see the same bytes."""

    def __init__(self, root: Path, base: Base, present: WorkTreeStore) -> None:
        self.base = base
        self.unseen = Diagnostics()
        self.inexact: set[str] = set()  # what was read although a filter may have altered it
        self._present = present
        self._listed_now = frozenset(present.paths)
        self._blobs: dict[str, tuple[Blobs, str]] = {}  # of the changed files, and of links
        self._links: set[str] = set()
        self._as_now: set[str] = set()
        self._lacking: dict[str, str] = {}  # what was asked for in vain, and how to fetch it
        try:
            self._list(root, "", base.id)
        except GitError as error:
            if Objects(root, base.id).missing:
                raise self._lack("its folders", _fetching("", base.id)) from error
            raise RunError(f"{quoted(base.revision)} cannot be read: {error}") from error
        self.paths = sorted({*self._as_now, *self._blobs})
        # Every file that the work tree adds, deletes or edits.
        self.changed = self._listed_now.union(self._blobs) - self._as_now

    def load(self, path: str) -> bytes | None:
        if path in self._links:
            self._stored(path)  # a partial clone may lack it
            if self.follow(path) is None:
                raise UnreadableError(LEAVES)
            return None
        if path in self._as_now:
            return self._present.load(path)
        return self._old(path) if path in self._blobs else None

    def has_unlisted(self, path: str) -> bool:
        return False

    def follow(self, path: str) -> str | None:
        return followed(path, self._target)

    def require(self, paths: Collection[str]) -> None:
        """End the run if a partial clone lacks the old content of a file that matters."""
        if path := min(self._lacking.keys() & paths, default=None):
            raise self._lack(f"the old content of {quoted(path)}", self._lacking[path])

    def _lack(self, what: str, command: str) -> RunError:
        return RunError(
            f"{quoted(self.base.revision)} cannot be read: this partial clone lacks {what}, "
            f"and nodevet fetches nothing; `{command}` fetches what is needed"
        )

    def _target(self, path: str) -> str | None:
        with suppress(UnreadableError):
            return os.fsdecode(self._stored(path)) if path in self._links else None
        return None

    def _stored(self, path: str) -> bytes:
        blobs, name = self._blobs[path]
        if blobs.is_missing(name) and path in self.changed:
            self._lacking[path] = _fetching(path.removesuffix(name), blobs.revision)
        return blobs.read(name)

    def _old(self, path: str) -> bytes | None:
        blobs, name = self._blobs[path]
        if name in blobs.filtered and (twin := blobs.checkout.file_with(blobs.entries[name])):
            return self._present.load(path.removesuffix(name) + twin)  # it was only moved
        data = self._stored(path)
        if data.startswith(CIPHER_MARKS):
            raise OpaqueError(FILTERED)
        if name in blobs.filtered:
            self.inexact.add(path)
            return data
        with suppress(UnreadableError, GitError):
            now = self._present.load(path) or b""
            if len(data) <= MAX_FILE_BYTES and any(map(now.__contains__, _SIGNS_OF_CONVERSION)):
                return blobs.converted(name) or data
        return data

    def _list(self, home: Path, prefix: str, commit: str) -> None:
        objects, checkout = Objects(home, commit), Checkout(home)
        entries = {name: one for name, one in objects.entries().items() if not is_cached_copy(name)}
        same = self._unchanged(checkout, prefix, entries)
        self._as_now.update(prefix + name for name in same)
        others = {n: one for n, one in entries.items() if n not in same or one.mode == LINK_MODE}
        blobs = Blobs(checkout, objects, others)
        for name, (mode, blob) in others.items():
            if mode == SUBMODULE_MODE:
                self._list_submodule(home, name, prefix + name, blob)
            else:
                self._blobs[prefix + name] = blobs, name
                self._links.update([prefix + name] if mode == LINK_MODE else ())

    def _unchanged(self, checkout: Checkout, prefix: str, entries: dict[str, Entry]) -> set[str]:
        same, on_disk = set[str](), {}
        for name, entry in entries.items():
            if borrowed := self._present.borrowed.get(prefix + name):
                blobs, own_name = borrowed
                same.update([name] if blobs.entries[own_name].id == entry.id else ())
            elif prefix + name in self._listed_now:
                on_disk[name] = entry
        return same | (on_disk.keys() - checkout.differing(on_disk))

    def _list_submodule(self, home: Path, name: str, path: str, commit: str) -> None:
        with suppress(GitError):
            there = home / name
            there = there if there.exists() else git_path(home, "--git-path", f"modules/{name}")
            if (there / ".git").exists() or there != home / name:
                self._list(there, f"{path}/", commit)
                return
            if not any(there.glob("*")) and commit in str(run_git(home, "ls-files", "-s", name)):
                return  # it is unchanged, and neither side sees it
        # Else all in it would look new.
        self._as_now.update(one for one in self._listed_now if one.startswith(f"{path}/"))
        reason = f"the revision has this submodule at {commit[:12]}, which is not at hand"
        self.unseen.skip(path, f"{reason}, so no change in it is seen; fetch that commit")


def _fetching(prefix: str, revision: str) -> str:
    return f"git {f'-C {prefix} ' if prefix else ''}diff --stat {revision[:12]}"
