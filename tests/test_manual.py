"""The README's commands print what it shows, and the manual's links lead somewhere."""

import re
import shlex
import shutil

import pytest

from nodevet.check.registry import built_in_rules
from tests.support.repositories import commit
from tests.support.running import run
from tests.support.shared import REPOSITORY

README = (REPOSITORY / "README.md").read_text(encoding="utf-8")
SHOWN = re.findall(r"^```console\n\$ nodevet (.*)\n((?:.*\n)*?)```$", README, re.MULTILINE)
PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]


def words(text):
    return " ".join(text.split())


@pytest.fixture
def clone(project):
    shutil.copytree(REPOSITORY / "examples/gitops", project / "examples/gitops")
    commit(project, {})
    return project


@pytest.mark.parametrize(("command", "shown"), SHOWN, ids=[one[0] for one in SHOWN])
def test_a_command_prints_what_is_shown(clone, command, shown):
    if command.startswith("diff"):
        batch = clone / "examples/gitops/base/batch.yaml"
        batch.write_bytes(batch.read_bytes().replace(b"v1.13.4", b"v1.13.5"))
    printed = words(run(*shlex.split(command)).stdout)
    for passage in shown.split("...\n"):
        assert words(passage) in printed


def test_the_steps_to_turn_it_on_leave_a_passing_check(clone):
    statuses = [run(command).exit_code for command in ("check", "init", "baseline", "check")]
    assert statuses == [1, 0, 0, 0]


def test_the_readme_counts_the_rules_and_shows_three_commands():
    assert f"[{len(built_in_rules())} rules]" in README
    assert [command.split()[0] for command, _ in SHOWN] == ["check", "nodes", "diff"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
