"""The only child process that nodevet starts."""

import os
import subprocess
from pathlib import Path


class GitError(Exception):
    """Git is missing or refused. The message is its own reason."""


def work_tree(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if os.path.exists(up / ".git")), None)


def start_git(root: Path, *arguments: str) -> subprocess.Popen[bytes]:
    # A repository's own configuration can name a file monitor, which Git would run, and a
    # partial clone would fetch the files that it lacks.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
    offline = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    if root != work_tree(Path.cwd()):  # a hook's variables would mislead Git in a submodule
        offline = {name: offline[name] for name in offline.keys() - {"GIT_DIR", "GIT_INDEX_FILE"}}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=offline)
    except OSError as error:
        raise GitError(f"git could not be started: {error.strerror}") from error


def run_git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    with start_git(root, *arguments) as git:
        output, complaint = git.communicate(given)
    if git.returncode:
        lines = complaint.decode(errors="replace").strip().splitlines()
        reasons = [line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: ")]
        raise GitError([*reasons, *lines[-1:], f"git exited with status {git.returncode}"][0])
    return output
