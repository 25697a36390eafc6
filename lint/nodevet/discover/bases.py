"""Which revision a change is compared with."""

import os
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

from nodevet.core.errors import RunError, suggestion
from nodevet.core.records import NamedTuple
from nodevet.core.wording import quoted
from nodevet.discover.git import GitError, git_path, run_git

_DEEPEN = "(`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)"


class Base(NamedTuple):
    revision: str  # as the user wrote it
    id: str  # of the commit or tree to compare with
    is_behind: bool = False  # it is a merge base that the revision has moved on from
    notice: str = ""  # why the revision stands in for a merge base

    @property
    def label(self) -> str:
        named = f"`{self.revision}`"
        return f"the merge base with {named} (`{self.id[:12]}`)" if self.is_behind else named


def find_base(root: Path, revision: str, *, exact: bool = False) -> Base:
    """Return the merge base of a revision and the work tree; if `exact`, the revision itself."""
    if not (root / ".git").exists():
        raise RunError(f"{quoted(revision)} cannot be read: {root} is not a Git repository")
    try:
        tip = _resolved(root, revision)
        if exact or revision == "HEAD":
            return Base(revision, tip)
        if common := _merge_base(root, tip):
            return Base(revision, common, is_behind=common != tip)
        notice = f"comparing with {quoted(revision)} itself, as it has no merge base with HEAD"
        if _is_shallow(root):
            notice += f" in this shallow clone; fetch the history {_DEEPEN}, or pass `--exact`"
        return Base(revision, tip, notice=notice)
    except GitError as error:
        raise RunError(f"{quoted(revision)} cannot be read: {error}") from error


def day_of_head(root: Path) -> date | None:
    with suppress(GitError, ValueError, OverflowError, OSError):
        seconds = _answer(root, "rev-list", "--max-count=1", "--timestamp", "HEAD", "--").split()[0]
        return datetime.fromtimestamp(int(seconds), UTC).date()
    return None


def parents_of_next_commit(root: Path) -> list[str]:
    has_head = (root / ".git").exists() and _peeled(root, "HEAD", "commit")
    return ["HEAD", *_being_merged(root)] if has_head else []


def is_checked_out(root: Path, revision: str) -> bool:
    """Whether it is HEAD, or one of its ancestors."""
    with suppress(GitError):
        run_git(root, "merge-base", "--is-ancestor", "--end-of-options", revision, "HEAD")
        return True
    return False


def _merge_base(root: Path, tip: str) -> str | None:
    heads = ["HEAD", *_being_merged(root)]
    with suppress(GitError):
        return _answer(root, "merge-base", tip, *heads)
    with suppress(GitError):
        # Where a shallow clone is cut off, its commits still name their parents.
        ends = _answer(root, "rev-list", "--max-parents=0", *heads, "--").split()
        headers = (_answer(root, "cat-file", "commit", end).partition("\n\n")[0] for end in ends)
        lines = (line for header in headers for line in header.split("\n"))
        parents = [line.split()[1] for line in lines if line.startswith("parent ")]
        if at_hand := [one for one in parents if _peeled(root, one, "commit")]:
            return _answer(root, "merge-base", tip, *at_hand)
    return None


def _being_merged(root: Path) -> list[str]:
    """The work tree of an unfinished merge already has what these commits bring."""
    try:
        return git_path(root, "--git-path", "MERGE_HEAD").read_text().split()
    except (OSError, ValueError):
        # Git writes that file only after the hook `pre-merge-commit`, which it tells in this way.
        named = (
            name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")
        )
        return [one for one in named if _peeled(root, one, "commit")]


def _resolved(root: Path, revision: str) -> str:
    with suppress(GitError):
        # Two steps, as `:/text` would take a suffix for more of its text.
        named = _answer(root, "rev-parse", "--verify", "--end-of-options", revision).lstrip("^")
        if found := _peeled(root, named, "commit") or _peeled(root, named, "tree"):
            return found
    if _is_shallow(root):
        raise RunError(f"{quoted(revision)} is not in this shallow clone; fetch it first {_DEEPEN}")
    refs = _answer(root, "for-each-ref", "--format=%(refname:short)").split()
    hint = suggestion(revision, ["HEAD", *refs]) if refs else "; nothing is committed yet"
    raise RunError(f"unknown revision {quoted(revision)}{hint}")


def _peeled(root: Path, name: str, kind: str) -> str | None:
    with suppress(GitError):
        return _answer(root, "rev-parse", "--verify", f"{name}^{{{kind}}}")
    return None


def _is_shallow(root: Path) -> bool:
    return _answer(root, "rev-parse", "--is-shallow-repository") == "true"


def _answer(root: Path, *arguments: str) -> str:
    return os.fsdecode(run_git(root, *arguments)).removesuffix("\n")
