import json
import re
from textwrap import indent

import pytest
import yaml

from nodevet.core.facts import bundled_text
from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files

NAME = ".pre-commit-config.yaml"
BLACK = "- repo: https://example.com/black\n  rev: '1'  # pinned\n  hooks:\n  - id: black\n"
INDENTED = "".join(f"    {line}\n" for line in BLACK.splitlines())
ACCOUNT = "nodevet"  # apart, so that no file has the address
UNOWNED = f"https://github.com/{ACCOUNT}/{ACCOUNT}"
OLD = f"- repo: {UNOWNED}\n  rev: v0.1.0\n  hooks:\n    - id: nodevet\n"
COMMIT = "12" * 20
LOCAL = {one["id"]: one for one in yaml.safe_load(bundled_text("local-hooks.yaml"))}
EARLIER_LOCAL = """\
    - id: nodevet
      name: nodevet
      language: system
      entry: &check |
        sh -c 'recorded=$(git config nodevet.command)
        if [ -x "$recorded" ]; then exec "$recorded" "$@"; fi
        exec nodevet "$@"' nodevet check
      require_serial: true
      files: ^infra/
      args: [--fail-on, error]
    - id: nodevet-all
      name: nodevet (whole tree)
      language: system
      entry: *check
      stages: [pre-push]
      pass_filenames: false
"""


@pytest.fixture(autouse=True)
def installed_from(tmp_path_factory, monkeypatch):
    """Stands in for what pip records. By default that is nothing, as for a package index."""
    folder = tmp_path_factory.mktemp("site")
    write_files(folder, {"nodevet-1.dist-info/METADATA": "Name: nodevet\nVersion: 1\n"})
    monkeypatch.syspath_prepend(folder)

    def record(url, **more):
        text = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}} | more)
        write_files(folder, {"nodevet-1.dist-info/direct_url.json": text})

    return record


def entries(project):
    return yaml.safe_load((project / NAME).read_bytes())["repos"]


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
    assert (entry["repo"], entry["hooks"][0]["id"]) == ("local", "nodevet")
    assert b"\r" not in before or after.count(b"\n") == after.count(b"\r\n")
    assert "which has the hook" in run("init").stdout
    assert (project / NAME).read_bytes() == after
    assert (project / ".nodevet.yaml").read_text() == "fail-on: error"


def test_a_comment_stays_with_the_key_below_it(project):
    write_files(project, {NAME: f"repos:\n{BLACK}\n# About CI\nci: {{}}\n"})
    run("init")
    assert (project / NAME).read_text().endswith("$\n\n# About CI\nci: {}\n")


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


@pytest.mark.parametrize(
    ("url", "written"),
    [
        ("https://git.example.com/a.git", "https://git.example.com/a.git"),
        ("https://me:hunter2@git.example.com:8443/a", "https://git.example.com:8443/a"),
        ("https://${TOKEN}@git.example.com/a", "https://git.example.com/a"),
        ("ssh://git@git.example.com/a.git", "ssh://git@git.example.com/a.git"),
    ],
)
def test_a_git_url_is_pinned_without_its_credentials(project, installed_from, url, written):
    installed_from(url)
    commit(project, {})
    run("init")
    assert entries(project) == [{"repo": written, "rev": COMMIT, "hooks": [{"id": "nodevet"}]}]
    assert "nodevet.command" not in git(project, "config", "--list")


@pytest.mark.parametrize(
    ("url", "more"),
    [
        ("file:///home/me/source", {}),
        ("https://example.com/a.whl", {"vcs_info": {}}),
        ("https://git.example.com/tools", {"subdirectory": "lint"}),
        (UNOWNED, {}),
    ],
)
def test_a_source_that_the_team_cannot_use_is_not_written(project, installed_from, url, more):
    installed_from(url, **more)
    commit(project, {})
    run("init")
    assert entries(project)[0]["repo"] == "local"
    assert url not in (project / NAME).read_text()


@pytest.mark.parametrize(
    ("before", "old", "after"),
    [
        ("repos:\n", OLD, ""),
        ("repos:\n", OLD.rstrip(), ""),
        (f"repos:\n{BLACK}# Nodes\n", OLD, f"\n# Python\n{BLACK}"),
        ("repos:\n", OLD, BLACK),
        ("repos:\n", OLD + OLD.replace("https://github.com/", "git@GitHub.com:"), "# CI\nci: {}\n"),
        (f"repos:\n{INDENTED}", indent(OLD, "    "), INDENTED),
        ("repos:\n", f"- repo: {UNOWNED}\n  hooks: [{{id: nodevet}}]\n", BLACK),
        ("repos: [", json.dumps(yaml.safe_load(OLD)[0]), ", {repo: meta}]  # all\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_hook_from_the_unowned_address_is_replaced(project, before, old, after, line_end):
    before, old, after = (part.replace("\n", line_end).encode() for part in (before, old, after))
    write_files(project, {NAME: before + old + after})
    count = len(entries(project))
    assert "Replaced the hook" in run("init").stdout
    written = (project / NAME).read_bytes()
    assert written.startswith(before)
    assert written.endswith(after)
    assert b"github" not in written.lower()
    assert len(entries(project)) == count
    assert "which has the hook" in run("init").stdout


def test_replaced_hooks_keep_their_options(project, installed_from):
    hooks = [
        {"id": "nodevet-fix", "args": ["--fail-on", "error"], "additional_dependencies": []},
        {"id": "nodevet-all", "stages": ["pre-push"]},
    ]
    old = yaml.safe_dump({"repos": [{"repo": UNOWNED, "rev": "v0.1.0", "hooks": hooks}]})
    write_files(project, {NAME: old})
    run("init")
    fixing, whole = entries(project)[0]["hooks"]
    assert fixing["entry"].endswith("check --hook --fix\n")
    assert (fixing["args"], "additional_dependencies" in fixing) == (["--fail-on", "error"], False)
    assert (whole["stages"], whole["always_run"]) == (["pre-push"], True)

    installed_from("https://git.example.com/a")
    write_files(project, {NAME: old})
    run("init")
    assert entries(project)[0]["hooks"] == hooks


@pytest.mark.parametrize("after", ["", "    # Ours\n    - {id: b, entry: b}\n", "ci: {}  # none\n"])
def test_local_hooks_of_an_earlier_form_are_renewed_with_their_options(project, after):
    before = "repos:\n  - repo: local\n    hooks:\n    - {id: a, entry: a}  # first\n"
    write_files(project, {NAME: before + EARLIER_LOCAL + after})
    assert "up to date" in run("init").stdout
    assert entries(project)[0]["hooks"][1:3] == [
        LOCAL["nodevet"] | {"files": "^infra/", "args": ["--fail-on", "error"]},
        LOCAL["nodevet-all"] | {"stages": ["pre-push"]},
    ]
    written = (project / NAME).read_text()
    assert (written.startswith(before), written.endswith(after)) == (True, True)
    assert "which has the hook" in run("init").stdout


def test_a_local_hook_with_the_users_own_command_is_kept(project):
    own = "repos:\n- repo: local\n  hooks: [{id: nodevet, entry: uv run nodevet check}]\n"
    write_files(project, {NAME: own})
    assert "which has the hook" in run("init").stdout
    assert (project / NAME).read_text() == own


def test_other_files_with_the_unowned_address_are_named_and_kept(project):
    named = {
        ".github/workflows/a.yml": f"- uses: {ACCOUNT}/{ACCOUNT}@v0.1.0",
        ".gitlab-ci.yml": f"- pip install git+{UNOWNED}@v0.1.0",
        ".nodevet.yaml": f"# yaml-language-server: $schema={UNOWNED}/raw/main/a.json",
    }
    commit(project, named | {NAME: f"repos:\n{OLD}", "b.yml": "- uses: ./nodevet/"})
    done = run("init")
    assert (done.exit_code, re.findall(r"warning: (\S+) names", done.stderr)) == (0, list(named))
    assert git(project, "diff", "--name-only").split() == [NAME]
