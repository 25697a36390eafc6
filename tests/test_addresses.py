"""nodevet has no address of its own, so any that bears its name could be a stranger's."""

import os
import re

import pytest

from tests.support.repositories import commit
from tests.support.running import run
from tests.support.samples import immortal_pool
from tests.support.shared import REPOSITORY

NAME = "nodevet"  # apart, so that this file has none of the addresses
_ADDRESS = re.compile(
    r"""
      \bnodevet[/]nodevet\b
    | (?:https?://|ssh://|git@)(?![\w@.-]*\bexample\.com[/:])[\w@.:/-]*nodevet
    | uses:\ *["']?(?!\./)[\w./-]*nodevet
    | \b(?:pipx?|uv\ tool)\ install\ (?:-\S+\ )*["']?nodevet(?!\S*\ @)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HIDDEN_SOURCE = (".ci", ".github")


def source_files():
    for folder, inner, names in os.walk(REPOSITORY):
        inner[:] = [
            one for one in inner if one in _HIDDEN_SOURCE or not one.startswith((".", "__"))
        ]
        yield from (REPOSITORY / folder / name for name in names if name != ".git")


@pytest.mark.parametrize(
    "text",
    ["{0}/{0}", "https://{0}.dev", "git@github.com:a/{0}", "uses: a/{0}@v1", "pip install -U {0}"],
)
def test_the_search_finds_each_sort_of_address(text):
    assert _ADDRESS.search(text.format(NAME))


def test_no_file_has_one():
    texts = {path: path.read_text("utf-8", errors="replace") for path in source_files()}
    assert REPOSITORY / "README.md" in texts
    assert {path: found for path in texts if (found := _ADDRESS.findall(texts[path]))} == {}


@pytest.mark.parametrize(
    "command",
    ["--help", "init", "rules --format json", "check --format sarif", "check --format markdown"],
)
def test_nothing_that_is_printed_or_written_has_one(project, command):
    commit(project, {"pool.yaml": immortal_pool()})
    printed = run(*command.split()).stdout
    written = [path.read_text() for path in project.glob(".*.yaml")]
    assert printed
    assert _ADDRESS.findall("\n".join([printed, *written])) == []
