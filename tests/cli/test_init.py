import re

import pytest
import yaml

from nodevet import HOMEPAGE
from tests.support.repositories import commit
from tests.support.running import check, run, write_files

NAME = ".pre-commit-config.yaml"
BLACK = "- repo: https://example.com/black\n  rev: '1'  # pinned\n  hooks:\n  - id: black\n"
INDENTED = "".join(f"    {line}\n" for line in BLACK.splitlines())


def test_the_starter_settings_are_valid_with_every_example_switched_on(project):
    assert run("init").exit_code == 0
    starter = (project / ".nodevet.yaml").read_text()
    assert check(project).status == 0
    switched_on = re.sub(r"^# (?=[a-z-]+:( (?!\$)|$)| )", "", starter, flags=re.MULTILINE)
    assert {"exclude", "rules", "overrides"} < set(yaml.safe_load(switched_on))
    write_files(project, {".nodevet.yaml": switched_on})
    assert check(project).status == 0
    assert not (project / NAME).exists()


@pytest.mark.parametrize(
    "before",
    [
        f"# Ours\nrepos:\n{BLACK}".encode(),
        f"repos:\n{INDENTED}\n# About CI\nci:\n  autofix_prs: false\n".encode(),
        f"repos:\n{BLACK}".rstrip().encode(),
        f"repos:\n{BLACK}    entry: |\n      x\n      # text\n# end".encode(),
        f"\ufeff# é\nrepos:\n{BLACK}...\n".replace("\n", "\r\n").encode(),
        f"repos:\n{BLACK}".encode("utf-16"),
        b"repos: []  # none yet\n",
        b"repos: [{repo: meta, hooks: [{id: identity}]}]\n",
        b"repos:  # none yet\nfail_fast: true\n",
        b"fail_fast: true",
        b"",
    ],
)
def test_the_hook_is_inserted_once_and_no_other_byte_changes(project, before):
    write_files(project, {NAME: before, ".nodevet.yaml": "fail-on: error"})
    assert "Added the hook" in run("init").stdout
    after = (project / NAME).read_bytes()
    added = len(after) - len(before)
    assert any(after[:at] + after[at + added :] == before for at in range(len(before) + 1))
    entry = yaml.safe_load(after)["repos"][-1]
    assert (entry["repo"], entry["hooks"]) == (HOMEPAGE, [{"id": "nodevet"}])
    assert b"\r" not in before or after.count(b"\n") == after.count(b"\r\n")
    assert "which has the hook" in run("init").stdout
    assert (project / NAME).read_bytes() == after
    assert (project / ".nodevet.yaml").read_text() == "fail-on: error"


def test_a_comment_stays_with_the_key_below_it(project):
    write_files(project, {NAME: f"repos:\n{BLACK}\n# About CI\nci: {{}}\n"})
    run("init")
    assert (project / NAME).read_text().endswith("- id: nodevet\n\n# About CI\nci: {}\n")


@pytest.mark.parametrize("broken", [b"repos: [\n", b"repos: 3\n", b"- a\n", b"{a: 1}\n", b"\0"])
def test_a_configuration_that_cannot_take_the_hook_is_left_alone(project, broken):
    write_files(project, {NAME: broken})
    done = run("init")
    assert (done.exit_code, done.stderr.count("\n"), NAME in done.stderr) == (2, 1, True)
    assert [(one.name, one.read_bytes()) for one in project.iterdir()] == [(NAME, broken)]


@pytest.mark.parametrize("folder", ["infra", "infra/prod", "."])
def test_settings_in_a_subfolder_are_not_switched_off(project, monkeypatch, folder):
    commit(project, {"infra/.nodevet.yaml": "fail-on: never", "infra/prod/a.yaml": ""})
    monkeypatch.chdir(project / folder)
    assert run("init").stdout.startswith("Kept ")
    assert not (project / ".nodevet.yaml").exists()
