"""The project as a Git revision has it, read without touching the checkout."""

import os
from contextlib import suppress
from pathlib import Path

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.errors import RunError
from nodevet.core.limits import UnreadableError
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.bases import Base
from nodevet.discover.checkout import Checkout
from nodevet.discover.git import GitError, run_git
from nodevet.discover.listing import is_cached_copy
from nodevet.discover.objects import LINK_MODE, SUBMODULE_MODE, Objects
from nodevet.discover.stores import Store

_MOST_LINKS_FOLLOWED = 40


class RevisionStore:
    """A file that has not changed is read from the work tree, so both sides see the same bytes."""

    def __init__(self, root: Path, base: Base, present: Store) -> None:
        self.base = base
        self.unseen = Diagnostics()
        self._present = present
        self._listed_now = frozenset(present.paths)
        self._blobs: dict[str, tuple[Objects, str]] = {}  # of the changed files, and of links
        self._links: set[str] = set()
        self._as_now: set[str] = set()
        try:
            self._list(root, "", base.id)
        except GitError as error:
            raise RunError(f"{quoted(base.revision)} cannot be read: {error}") from error
        self.paths = sorted({*self._as_now, *self._blobs})
        # Every file that the work tree adds, deletes or edits.
        self.changed = self._listed_now.union(self._blobs) - self._as_now

    def load(self, path: str) -> bytes | None:
        if path in self._links and self.follow(path) is None:
            raise UnreadableError("it is a link that leaves the project")
        if path in self._links:
            return None
        if path in self._as_now:
            return self._present.load(path)
        return self._read(path) if path in self._blobs else None

    def has_unlisted(self, path: str) -> bool:
        return False

    def follow(self, path: str) -> str | None:
        done: list[str] = []
        pending = path.split("/")[::-1]
        links_left = _MOST_LINKS_FOLLOWED
        while pending:
            part = pending.pop()
            if part == "..":
                if not done:
                    return None
                done.pop()
            elif (here := "/".join([*done, part])) in self._links and links_left:
                links_left -= 1
                target = os.fsdecode(self._read(here))
                if target.startswith("/"):
                    return None
                pending += target.split("/")[::-1]
            elif part not in ("", "."):
                done.append(part)
        return "/".join(done) or "."

    def _list(self, home: Path, prefix: str, commit: str) -> None:
        objects = Objects(home, commit)
        entries = {name: one for name, one in objects.entries().items() if not is_cached_copy(name)}
        kept = {name: one for name, one in entries.items() if prefix + name in self._listed_now}
        same = kept.keys() - Checkout(home).differing(kept) if kept else set()
        self._as_now.update(prefix + name for name in same)
        for name, (mode, blob) in entries.items():
            if mode == SUBMODULE_MODE:
                self._list_submodule(home, name, prefix + name, blob)
            elif mode == LINK_MODE:
                self._links.add(prefix + name)
                self._blobs[prefix + name] = objects, blob
            elif name not in same:
                if names.may_configure_nodes(name) and blob in objects.missing:
                    lack = f"this partial clone lacks {quoted(name)}, and nodevet fetches nothing"
                    raise GitError(f"{lack}; clone without `--filter`")
                self._blobs[prefix + name] = objects, blob

    def _list_submodule(self, home: Path, name: str, path: str, commit: str) -> None:
        there = home / name if (home / name).exists() else home / ".git/modules" / name
        with suppress(GitError):
            if (there / ".git").exists() or there != home / name:
                self._list(there, f"{path}/", commit)
                return
            if not any(there.glob("*")) and commit in str(run_git(home, "ls-files", "-s", name)):
                return  # it is unchanged, and neither side sees it
        # Else all in it would look new.
        self._as_now.update(one for one in self._listed_now if one.startswith(f"{path}/"))
        reason = f"the revision has this submodule at {commit[:12]}, which is not at hand"
        self.unseen.skip(path, f"{reason}, so no change in it is seen; fetch that commit")

    def _read(self, path: str) -> bytes:
        objects, blob = self._blobs[path]
        return objects.read(blob)
