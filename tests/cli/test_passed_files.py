"""A hook's runner appends file names with no `--`, and none of them acts as a flag."""

import pytest

from tests.support.fixing import contents
from tests.support.hooks import CONFIGURATION
from tests.support.manifests import node_pool
from tests.support.repositories import commit
from tests.support.running import run

RUNNER = {"PRE_COMMIT": "1"}
BROKEN = node_pool(spec="limts: {cpu: 10}")
NAMES = ["--output=p.yaml", "--fix", "-a.yaml", "-", "--", "--help", "--fail-on=never", "--config"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("flags", "env"), [([], RUNNER), (["--hook"], {}), (["--hook", "--fail-on", "error"], RUNNER)]
)
def test_a_passed_file_is_checked_and_changes_nothing(project, name, flags, env):
    commit(project, {name: BROKEN, "p.yaml": BROKEN.replace("name: web", "name: other")})
    before, done = contents(project), run("check", *flags, name, "p.yaml", env=env)
    assert (done.exit_code, contents(project)) == (1, before)
    assert f"\n{name}:" in f"\n{done.stdout}"
    assert "\np.yaml:" in f"\n{done.stdout}"


@pytest.mark.parametrize(
    "configuration",
    [
        {CONFIGURATION: "repos: [{repo: x, hooks: [{id: nodevet-fix}]}]"},
        {CONFIGURATION: "repos: [{repo: x, hooks: [{id: nodevet, args: [--fix]}]}]"},
        {CONFIGURATION: "repos: [{hooks: [{id: a, entry: uv run nodevet check --hook --fix}]}]"},
        {"prek.toml": '[[repos]]\nhooks = [{id = "nodevet", args = ["--fix"]}]'},
    ],
)
def test_a_hooks_own_flag_works_although_a_file_has_its_name(project, configuration):
    commit(project, configuration | {"--fix": "", "p.yaml": BROKEN})
    run("check", "--hook", "--fix", "p.yaml", env=RUNNER)
    assert "limits" in (project / "p.yaml").read_text()


@pytest.mark.parametrize(
    "hook",
    [
        "{id: nodevet}",
        "{id: a, entry: ruff check --fix}",
        '{entry: "\'"}',
        "{id: nodevet, args: 1}",
    ],
)
def test_other_hooks_make_no_flag_of_a_file(project, hook):
    commit(project, {CONFIGURATION: f"repos: [{{hooks: [{hook}]}}]", "--fix": "", "p.yaml": BROKEN})
    assert run("check", "--fix", "p.yaml", env=RUNNER).exit_code == 1
    assert (project / "p.yaml").read_text() == BROKEN


@pytest.mark.parametrize(
    ("arguments", "env"),
    [(["--fix", "--fix"], RUNNER), (["--fix", "--fail-on", "error"], RUNNER), (["--fix"], {})],
)
def test_what_no_runner_can_have_passed_is_a_flag(project, arguments, env):
    commit(project, {"--fix": "", "p.yaml": BROKEN})
    run("check", *arguments, "p.yaml", env=env)
    assert "limits" in (project / "p.yaml").read_text()


def test_a_flag_keeps_a_value_that_is_a_file(project):
    commit(project, {"-a.yaml": BROKEN, "quiet.yaml": "fail-on: never"})
    done = run("check", "--hook", "--config", "quiet.yaml", "-a.yaml", env=RUNNER)
    assert (done.exit_code, "-a.yaml:" in done.stdout) == (0, True)


def test_other_commands_take_passed_files_too(project):
    commit(project, {"--baseline=b.json": "", "p.yaml": BROKEN})
    run("baseline", "--baseline=b.json", "p.yaml", env=RUNNER)
    assert {"b.json", ".nodevet-baseline.json"} & contents(project).keys() == {
        ".nodevet-baseline.json"
    }
