"""Runs `nodevet diff` between a commit and a changed work tree."""

import json

from tests.support.repositories import commit
from tests.support.running import run, write_files


def change(folder, before, after):
    """Commit `before`, then write `after` over it, in which None deletes a file."""
    commit(folder, before)
    for name in [name for name, content in after.items() if content is None]:
        (folder / name).unlink()
    write_files(folder, {name: content for name, content in after.items() if content is not None})


def diff(folder, before, after, *arguments):
    change(folder, before, after)
    done = run("diff", "HEAD", "--format", "json", *arguments, env={"NODEVET_DEBUG": "1"})
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def only_pool(folder, before, after):
    (pool,) = diff(folder, before, after)["pools"]
    return pool


def effects(report):
    return sorted((pool["name"], pool["effect"]) for pool in report["pools"])


def places(pool):
    return [(cause["field"], cause["path"], cause["line"]) for cause in pool["causes"]]
