"""The only child process that nodevet starts."""

import os
import subprocess
from pathlib import Path

_OF_ONE_REPOSITORY = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}


class GitError(Exception):
    """Git is missing or refused. The message is its own reason."""


def work_tree(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if os.path.exists(up / ".git")), None)


def start_git(root: Path, *arguments: str) -> subprocess.Popen[bytes]:
    # A repository's own configuration can name a file monitor, which Git would run, and a
    # partial clone would fetch the files that it lacks.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
    offline = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    offline["LC_ALL"] = "C"  # its complaints are read
    if root != work_tree(Path.cwd()):  # a hook's variables would mislead Git in a submodule
        offline = {name: offline[name] for name in offline.keys() - _OF_ONE_REPOSITORY}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=offline)
    except OSError as error:
        raise GitError(f"git could not be started: {error.strerror}") from error


def run_git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    with start_git(root, *arguments) as git:
        output, complaint = git.communicate(given)
    if git.returncode and b"safe.directory" in complaint:
        from shlex import quote

        raise GitError(
            "Git distrusts this repository, as another user owns it; if you trust that user, run "
            f"`git config --global --add safe.directory {quote(str(root))}`"
        )
    if git.returncode:
        lines = complaint.decode(errors="replace").strip().splitlines()
        reasons = [line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: ")]
        raise GitError([*reasons, *lines[-1:], f"git exited with status {git.returncode}"][0])
    return output


def git_path(root: Path, *question: str) -> Path:
    """Ask where Git keeps something. In a linked work tree or a submodule, `.git` is a file."""
    return root / os.fsdecode(run_git(root, "rev-parse", *question)).removesuffix("\n")
