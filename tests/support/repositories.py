"""Real Git repositories."""

import os
import subprocess

from tests.support.running import write_files


def git(folder, *arguments, day="2026-01-05"):
    """The day is fixed, as a change is judged on that of its commit."""
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    environment["GIT_COMMITTER_DATE"] = f"{day}T12:00:00Z"
    command = ["git", *identity, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return done.stdout.decode()


def commit(folder, files, **when):
    """Write files and commit everything, in a new repository if there is none."""
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    write_files(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Change", **when)
