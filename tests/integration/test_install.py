"""The manual's own commands install a nodevet, a hook and an action that work outside the clone."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import venv

import pytest
import yaml

from tests.support.actions import ACTION, Job
from tests.support.integration import (
    MENDED_CLASS,
    UPGRADING_CLASS,
    committed_source,
    documented_files,
    outside_environment,
)
from tests.support.repositories import commit, git
from tests.support.running import write_files
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool
from tests.support.shared import REPOSITORY

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="they are for Bash")]

URL = "https://git.example.com/platform/nodevet.git"
CONFIGURATION = ".pre-commit-config.yaml"
OTHER_HOOK = "repos:\n- repo: meta\n  hooks: [{id: check-useless-excludes}]\n"
SOUND = {"pool.yaml": mortal_pool(), "class.yaml": MENDED_CLASS}
BROKEN = SOUND | {"class.yaml": UPGRADING_CLASS}


def documented(page, pattern):
    (found,) = re.findall(pattern, (REPOSITORY / page).read_text("utf-8"), re.MULTILINE)
    return found


def steps_of(workflow):
    text = documented_files()[f".github/workflows/{workflow}.yml"]
    return yaml.safe_load(text)["jobs"]["nodevet"]["steps"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return committed_source(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def shell(source, tmp_path_factory):
    """Bash with pre-commit and no nodevet on the PATH, in which `URL` leads to the source."""
    programs = tmp_path_factory.mktemp("programs")
    for name, command in {"python3": "", "pre-commit": "-m pre_commit"}.items():
        (programs / name).write_text(
            f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {command} "$@"'
        )
        (programs / name).chmod(0o755)
    path = [one for one in os.get_exec_path() if not shutil.which("nodevet", path=one)]
    environment = outside_environment(
        PRE_COMMIT_HOME=tmp_path_factory.mktemp("home"),
        GIT_ALLOW_PROTOCOL="file",
        GIT_CONFIG_COUNT=1,
        GIT_CONFIG_KEY_0=f"url.{source.as_uri()}.insteadOf",
        GIT_CONFIG_VALUE_0=URL,
    )

    def run(script, folder, *on_path, status=0, **more):
        more["PATH"] = os.pathsep.join(map(str, [*on_path, programs, *path]))
        variables = environment | {name: str(value) for name, value in more.items()}
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def wheel(source, shell, tmp_path_factory):
    programs = new_environment(tmp_path_factory.mktemp("builder"))
    shell(documented("docs/install.md", r"^`(pip wheel .*?)`"), source, programs)
    (built,) = source.glob("dist/*.whl")
    return built


def new_environment(folder):
    venv.create(folder, with_pip=True, symlinks=True)
    return folder / "bin"


@pytest.fixture(scope="module", params=["clone", "wheel", "sdist", "local URL", "server URL"])
def installed(request, source, shell, tmp_path_factory):
    """How it was installed, and the command, which is on no PATH."""
    kind = request.param
    programs = new_environment(tmp_path_factory.mktemp("a team's python"))
    if kind == "wheel":
        request.getfixturevalue("wheel")
    if kind == "sdist":
        script = (
            "python3 -m build --sdist\n" + f"{shlex.quote(str(programs))}/pip install dist/*.gz"
        )
        shell(script, source)
    else:
        row = rf"^\| [\w ]*{kind.split()[-1]}[\w, ]* \| `pipx (.*)` \|$"
        variables = {
            "NODEVET_URL": URL if kind == "server URL" else f"file://localhost{source}",
            "NODEVET_COMMIT": git(source, "rev-parse", "HEAD").strip(),
        }
        shell(f"pip {documented('docs/install.md', row)}", source, programs, **variables)
    return kind, shlex.quote(str(programs / "nodevet"))


def test_the_installed_command_checks_the_example(installed, shell, tmp_path):
    _, nodevet = installed
    project = shutil.copytree(REPOSITORY / "examples/gitops", tmp_path / "project")
    report = shell(f"{nodevet} check --format json", project, status=1)
    rules = {finding["rule"] for finding in json.loads(report)["findings"]}
    assert {"known-bad-ami", "unpinned-package-upgrade", "missing-limit-nproc"} <= rules
    assert "@latest" in shell(f"{nodevet} explain floating-ami", project)


@pytest.mark.parametrize("files", [{}, {CONFIGURATION: OTHER_HOOK}], ids=["new", "existing"])
def test_the_hook_works_straight_after_init(installed, shell, tmp_path, tmp_path_factory, files):
    kind, nodevet = installed
    commit(tmp_path, SOUND | files)
    log = shell(f"{nodevet} init; pre-commit run --all-files", tmp_path)
    assert re.search(r"^nodevet\.+Passed$", log, re.MULTILINE)
    written = (tmp_path / CONFIGURATION).read_text()
    assert tmp_path_factory.getbasetemp().name not in written
    assert yaml.safe_load(written)["repos"][-1]["repo"] == (
        URL if kind == "server URL" else "local"
    )
    write_files(tmp_path, BROKEN)
    assert UPGRADE in shell("git add --all; pre-commit run", tmp_path, status=1)


def test_the_committed_hook_works_in_another_clone(installed, shell, tmp_path):
    kind, nodevet = installed
    ours, theirs, links = (tmp_path / name for name in ("ours", "theirs", "links"))
    ours.mkdir()
    commit(ours, SOUND)
    shell(f"{nodevet} init", ours)
    commit(ours, {})
    git(tmp_path, "clone", "ours", "theirs")
    if kind != "server URL":
        assert "not found" in shell("pre-commit run --all-files", theirs, status=1)
        shell(f"mkdir links; ln -s {nodevet} links", tmp_path)  # as pipx does
        git(theirs, "config", "nodevet.command", str(tmp_path / "removed"))
    assert "Passed" in shell("pre-commit run --all-files", theirs, links)


def test_the_readme_has_two_commands_that_set_themselves_up(shell, tmp_path):
    pattern = r"^(bash tools/run\.sh .*)\n(bash tools/test\.sh) .*$"
    main_job, tests = documented("README.md", pattern)
    clone = committed_source(tmp_path)
    assert "known-bad-ami" in shell(main_job, clone)
    write_files(clone, {"tests/test_one.py": "import hypothesis\ndef test_it(): assert False"})
    assert "1 failed" in shell(tests, clone, status=1)
    assert f"\n{tests}\n" in (REPOSITORY / ".ci/run").read_text()


@pytest.mark.parametrize("origin", ["Git URL", "clone"])
def test_the_action_runs_from_where_the_manual_puts_it(source, shell, tmp_path, origin):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    commit(workspace, BROKEN)
    if origin == "clone":
        script = documented("docs/ci.md", r"^```sh\n(mkdir (?:.*\n)+?)```")
        shell(script, workspace, NODEVET_CLONE=source)
        commit(workspace, {".nodevet.yaml": "exclude: [.github/actions/nodevet]"})
        step = steps_of("nodevet-scanning")[-1]
    else:
        _, fetch, step = steps_of("nodevet")
        shell(fetch["run"], workspace, **fetch["env"])
    action = workspace / step["uses"]
    assert yaml.safe_load((action / "action.yml").read_text()) == ACTION
    job = Job(workspace, tmp_path, action=action).run(ACTION["runs"]["steps"])
    assert job.status == 1, job.log
    assert [one[1:] for one in job.annotations if one[0] != "notice"] == [("class.yaml", UPGRADE)]


def test_the_workflow_for_a_wheel(wheel, shell, tmp_path, tmp_path_factory):
    commit(tmp_path, SOUND | {"old/db.yaml": immortal_pool("db")})
    commit(tmp_path, BROKEN | {f"tools/{wheel.name}": wheel.read_bytes()})
    temp = tmp_path_factory.mktemp("runner")
    variables = {"RUNNER_TEMP": temp, "GITHUB_STEP_SUMMARY": temp / "summary"}
    script = steps_of("nodevet-wheel")[-1]["run"]
    for event, base in {"pull_request": "", "merge_group": "HEAD~", "push": ""}.items():
        log = shell(
            script, tmp_path, status=1, GITHUB_EVENT_NAME=event, QUEUE_BASE=base, **variables
        )
        assert (f"title={UPGRADE}" in log, f"title={TTL}" in log) == (True, event == "push")
        assert UPGRADE in (temp / "summary").read_text()


def test_the_gitlab_job_installs_it(shell, tmp_path):
    job = yaml.safe_load(documented_files()[".gitlab-ci.yml"])["nodevet"]
    script = "\n".join([*job["before_script"], "nodevet --version"])
    assert "(data of " in shell(script, tmp_path, new_environment(tmp_path), **job["variables"])
