"""Git's objects, as far as a clone has them."""

import os
import weakref
from functools import cached_property
from pathlib import Path
from subprocess import Popen

from nodevet.core.limits import MAX_FILE_BYTES, MIB, UnreadableError
from nodevet.core.records import NamedTuple
from nodevet.discover.git import GitError, run_git, start_git

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"
_TOP = "--work-tree=."  # that of a removed submodule is gone


class Entry(NamedTuple):
    mode: str
    id: str


class Objects:
    """Those of one commit or tree."""

    def __init__(self, home: Path, revision: str) -> None:
        self._home = home
        self.revision = revision
        self._reader: Popen[bytes] | None = None

    def entries(self) -> dict[str, Entry]:
        listing = run_git(self._home, _TOP, "ls-tree", "-rz", "--full-tree", self.revision)
        lines = (line.partition("\t") for line in os.fsdecode(listing).split("\0")[:-1])
        return {name: Entry(about[:6], about.rpartition(" ")[2]) for about, _, name in lines}

    @cached_property
    def missing(self) -> set[str]:
        """What a partial clone lacks. Git would try to fetch one that is asked for."""
        walk = ("rev-list", "--objects", "--quiet", "--missing=print", "--no-walk")
        try:
            found = run_git(self._home, _TOP, *walk, self.revision, "--")
        except GitError:  # nothing is committed yet
            return set()
        return {line[1:].decode() for line in found.split(b"\n") if line.startswith(b"?")}

    def read(self, blob: str) -> bytes:
        """Return at most one byte over the size limit."""
        if self._reader is None:
            self._reader = start_git(self._home, _TOP, "cat-file", "--batch")
            weakref.finalize(self, self._reader.__exit__, None, None, None)
        questions, answers = self._reader.stdin, self._reader.stdout
        assert questions is not None
        assert answers is not None
        try:
            os.write(questions.fileno(), f"{blob}\n".encode())
            size = int(answers.readline().split()[2])
        except (OSError, IndexError) as error:
            self._reader = None  # it may have ended
            raise UnreadableError("Git cannot read it") from error
        data: bytes = answers.read(min(size, MAX_FILE_BYTES + 1))
        left = size - len(data) + 1  # a line break follows
        while left and (skipped := answers.read(min(left, MIB))):
            left -= len(skipped)
        return data
