"""The project as a Git revision has it, read without touching the checkout."""

import os
import weakref
from contextlib import suppress
from pathlib import Path
from subprocess import Popen

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.errors import RunError, suggestion
from nodevet.core.limits import MAX_FILE_BYTES, MIB, UnreadableError
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.git import GitError, run_git, start_git
from nodevet.discover.index import Index
from nodevet.discover.listing import SUBMODULE_MODE, is_cached_copy, list_folder
from nodevet.discover.stores import DiskStore

_SHA1_DIGITS = 40
_LINK_MODE = "120000"
_MOST_LINKS_FOLLOWED = 40


class RevisionStore:
    def __init__(self, root: Path, revision: str) -> None:
        if not (root / ".git").exists():
            raise RunError(f"{quoted(revision)} cannot be read: {root} is not a Git repository")
        self.unseen = Diagnostics()
        self._blobs: dict[str, tuple[Popen[bytes], str]] = {}  # who has each, and its hash
        self._links: set[str] = set()
        self._as_now: set[str] = set()  # of submodules that it lacks, lest all in them look new
        self._disk = DiskStore(root, ())
        try:
            self._list(root, "", _commit(root, revision))
        except GitError as error:
            raise RunError(f"{quoted(revision)} cannot be read: {error}") from error
        self.paths = sorted({*self._as_now, *self._blobs})

    def load(self, path: str) -> bytes | None:
        if path in self._links and self.follow(path) is None:
            raise UnreadableError("it is a link that leaves the project")
        if path not in self._blobs:
            return self._disk.load(path) if path in self._as_now else None
        return None if path in self._links else self._read(path)

    def has_unlisted(self, path: str) -> bool:
        return False

    def differs(self, path: str, present: Index) -> bool:
        """Compare a file with its present state by Git's hash, which spares reading it."""
        if path not in self._blobs:
            return False
        data, (_, blob) = present.raw(path), self._blobs[path]
        if data is None or path in self._links:
            return path not in self._links or self.follow(path) != present.follow(path)
        from hashlib import sha1, sha256  # slow to import

        digest = sha1 if len(blob) == _SHA1_DIGITS else sha256
        return digest(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() != blob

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
        top = "--work-tree=."  # that of a removed submodule is gone
        listing = os.fsdecode(run_git(home, top, "ls-tree", "-r", "-z", "--full-tree", commit))
        found = run_git(home, top, "rev-list", "--objects", "--missing=print", "--no-walk", commit)
        missing = {line[1:].decode() for line in found.split(b"\n") if line.startswith(b"?")}
        git = start_git(home, top, "cat-file", "--batch")
        weakref.finalize(self, git.__exit__, None, None, None)
        entries = (entry.split("\t", 1) for entry in listing.split("\0")[:-1])
        for details, name in (entry for entry in entries if not is_cached_copy(entry[1])):
            (mode, _, blob), path = details.split(), prefix + name
            if mode == SUBMODULE_MODE:
                self._list_submodule(home, name, path, blob)
            elif blob in missing and names.may_configure_nodes(path):
                lack = f"this partial clone lacks {quoted(path)}, and nodevet fetches nothing"
                raise GitError(f"{lack}; clone without `--filter`")
            else:
                self._blobs[path] = git, blob
                if mode == _LINK_MODE:
                    self._links.add(path)

    def _list_submodule(self, home: Path, name: str, path: str, commit: str) -> None:
        there = home / name if (home / name).exists() else home / ".git/modules" / name
        with suppress(GitError):
            if (there / ".git").exists() or there != home / name:
                self._list(there, f"{path}/", commit)
                return
            if not any(there.glob("*")) and commit in str(run_git(home, "ls-files", "-s", name)):
                return  # it is unchanged, and neither side sees it
        self._as_now.update(list_folder(home / name, f"{path}/", Diagnostics()))
        reason = f"the revision has this submodule at {commit[:12]}, which is not at hand"
        self.unseen.skip(path, f"{reason}, so no change in it is seen; fetch that commit")

    def _read(self, path: str) -> bytes:
        git, blob = self._blobs[path]
        questions, answers = git.stdin, git.stdout
        assert questions is not None
        assert answers is not None
        try:
            os.write(questions.fileno(), f"{blob}\n".encode())
            size = int(answers.readline().split()[2])
        except (OSError, IndexError) as error:
            raise UnreadableError("Git cannot read it") from error
        data: bytes = answers.read(min(size, MAX_FILE_BYTES + 1))
        left = size - len(data) + 1  # a line break follows
        while left and (skipped := answers.read(min(left, MIB))):
            left -= len(skipped)
        return data


def _commit(root: Path, revision: str) -> str:
    try:
        # Two steps, as `:/text` would take a suffix for more of its text.
        named = run_git(root, "rev-parse", "--verify", "--end-of-options", revision)
        peeled = f"{named.decode().strip().lstrip('^')}^{{commit}}"
        return run_git(root, "rev-parse", "--verify", peeled).decode().strip()
    except GitError:
        if run_git(root, "rev-parse", "--is-shallow-repository").strip() == b"true":
            raise RunError(
                f"{quoted(revision)} is not in this shallow clone; fetch it first "
                "(`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)"
            ) from None
        refs = os.fsdecode(run_git(root, "for-each-ref", "--format=%(refname:short)")).split()
        hint = suggestion(revision, ["HEAD", *refs]) if refs else "; nothing is committed yet"
        raise RunError(f"unknown revision {quoted(revision)}{hint}") from None
