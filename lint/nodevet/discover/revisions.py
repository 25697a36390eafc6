"""The project as a Git revision has it, read without touching the checkout."""

from __future__ import annotations

import os
import weakref
from pathlib import Path

from nodevet.core.errors import RunError, suggestion
from nodevet.core.limits import MAX_FILE_BYTES, MIB, UnreadableError
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.git import GitError, run_git, start_git
from nodevet.discover.index import Index
from nodevet.discover.listing import is_cached_copy

_SHA1_DIGITS = 40
_LINK_MODE = "120000"
_MOST_LINKS_FOLLOWED = 40


class RevisionStore:
    def __init__(self, root: Path, revision: str) -> None:
        if not (root / ".git").exists():
            raise RunError(f"{quoted(revision)} cannot be read: {root} is not a Git repository")
        self._blobs: dict[str, str] = {}
        self._links: set[str] = set()
        try:
            commit = _commit(root, revision)
            self._list(root, commit)
            self._require_blobs(root, commit, revision)
            self._git = start_git(root, "cat-file", "--batch")
        except GitError as error:
            raise RunError(f"{quoted(revision)} cannot be read: {error}") from error
        weakref.finalize(self, self._git.__exit__, None, None, None)
        self.paths = sorted(self._blobs)

    def load(self, path: str) -> bytes | None:
        if path in self._links and self.follow(path) is None:
            raise UnreadableError("it is a link that leaves the project")
        return self._read(path) if path in self._blobs and path not in self._links else None

    def differs(self, path: str, present: Index) -> bool:
        """Compare a file with its present state by Git's hash, which spares reading it."""
        data, blob = present.raw(path), self._blobs[path]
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

    def _list(self, root: Path, commit: str) -> None:
        listing = os.fsdecode(run_git(root, "ls-tree", "-r", "-z", "--full-tree", commit))
        for entry in filter(None, listing.split("\0")):
            details, _, path = entry.partition("\t")
            mode, kind, blob = details.split()
            if kind == "blob" and not is_cached_copy(path):
                self._blobs[path] = blob
                if mode == _LINK_MODE:
                    self._links.add(path)

    def _require_blobs(self, root: Path, commit: str, revision: str) -> None:
        listing = run_git(root, "rev-list", "--objects", "--missing=print", "--no-walk", commit)
        missing = {line[1:].decode() for line in listing.split(b"\n") if line.startswith(b"?")}
        for path, blob in self._blobs.items():
            if blob in missing and names.may_configure_nodes(path):
                raise RunError(
                    f"this partial clone lacks {quoted(path)} at {quoted(revision)}, and nodevet "
                    "fetches nothing; clone without `--filter`"
                )

    def _read(self, path: str) -> bytes:
        questions, answers = self._git.stdin, self._git.stdout
        assert questions is not None
        assert answers is not None
        try:
            os.write(questions.fileno(), f"{self._blobs[path]}\n".encode())
            size = int(answers.readline().split()[2])
        except (OSError, IndexError) as error:
            raise UnreadableError("Git cannot read it") from error
        data: bytes = answers.read(min(size, MAX_FILE_BYTES + 1))
        left = size - len(data) + 1  # a line break follows
        while left and (skipped := answers.read(min(left, MIB))):
            left -= len(skipped)
        return data


def _commit(root: Path, revision: str) -> str:
    is_shallow = run_git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    try:
        # Two steps, as `:/text` would take a suffix for more of its text.
        named = run_git(root, "rev-parse", "--verify", "--end-of-options", revision)
        peeled = f"{named.decode().strip().lstrip('^')}^{{commit}}"
        return run_git(root, "rev-parse", "--verify", peeled).decode().strip()
    except GitError:
        if is_shallow:
            raise RunError(
                f"{quoted(revision)} is not in this shallow clone; fetch it first "
                "(`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)"
            ) from None
        refs = os.fsdecode(run_git(root, "for-each-ref", "--format=%(refname:short)")).split()
        hint = suggestion(revision, ["HEAD", *refs]) if refs else "; nothing is committed yet"
        raise RunError(f"unknown revision {quoted(revision)}{hint}") from None
