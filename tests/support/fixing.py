"""Runs fixes on real files."""

import json
from difflib import ndiff

from tests.support.running import run, write_files

UNSAFE = ("--unsafe-fixes",)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def fix(*arguments):
    done = run("check", "--fix", *arguments, env={"NODEVET_DEBUG": "1"})
    assert done.exit_code in (0, 1), done.stderr
    return done


def changed_lines(folder, files, *arguments):
    """Fix files twice, and return the lines that the first run took out and put in."""
    write_files(folder, files)
    old = contents(folder)
    fix(*arguments)
    new = contents(folder)
    fix(*arguments)
    assert contents(folder) == new
    assert new.keys() == old.keys()
    return [
        line[0] + line[2:]
        for path in sorted(old)
        for line in ndiff(old[path].decode().split("\n"), new[path].decode().split("\n"))
        if line[0] in "+-"
    ]


def offered(folder, rule, files, *arguments):
    """Return the titles of a rule's fixes in SARIF, which an editor applies with no second scan."""
    write_files(folder, files)
    flags = ("--select", rule, "--format", "sarif", *arguments)
    (report,) = json.loads(run("check", *flags, env={"NODEVET_DEBUG": "1"}).stdout)["runs"]
    assert report["results"]
    fixes = (one for found in report["results"] for one in found.get("fixes", ()))
    return [one["description"]["text"].split(". ")[0].removesuffix(".") for one in fixes]
