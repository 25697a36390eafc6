"""The action's own steps and the GitLab recipe, on a pull request whose base has moved on."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.actions import ACTION, Job
from tests.support.integration import (
    MENDED_CLASS,
    UPGRADING_CLASS,
    documented_files,
    outside_environment,
)
from tests.support.repositories import commit, git
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool

pytestmark = pytest.mark.slow

STEPS = ACTION["runs"]["steps"]
INSTALLED = "steps.install.outputs.environment"
OLD, NEW = ("old pools/db.yaml", TTL), ("class.yaml", UPGRADE)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The first two steps, run once, in a workspace that would break a careless `python -m`."""
    folder = tmp_path_factory.mktemp("install")
    (folder / "venv.py").write_text("raise SystemExit(9)")
    job = Job(folder, folder).run(STEPS[:2])
    assert job.status == 0, job.log
    return job.context[INSTALLED]


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    files = {"class.yaml": MENDED_CLASS, "web.yaml": mortal_pool(), OLD[0]: immortal_pool("db")}
    commit(folder, files)
    git(folder, "switch", "--create", "feature")
    commit(folder, {"class.yaml": UPGRADING_CLASS})
    commit(folder, {"README": "Second commit"})
    git(folder, "switch", "main")
    commit(folder, {"later.yaml": mortal_pool("later", ref="other")})
    git(folder, "switch", "--create", "merged")
    git(folder, "merge", "--no-ff", "--message=Merge", "feature")
    git(folder, "switch", "--create", "generated")
    commit(folder, {"pool.ts": "({apiVersion: 'karpenter.sh/v1', kind: 'NodePool', spec: {}})"})
    git(folder, "switch", "merged")
    return folder


def sha(origin, name):
    return git(origin, "rev-parse", name).strip()


@pytest.fixture
def act(environment, origin, tmp_path):
    def run(ref="merged", event=None, remote=origin, **inputs):
        git(tmp_path, "clone", "--depth=1", f"--branch={ref}", origin.as_uri(), "workspace")
        git(tmp_path / "workspace", "remote", "set-url", "origin", remote.as_uri())
        sides = {"pull_request.base.sha": "main", "pull_request.head.sha": "feature"}
        event = {key: sha(origin, name) for key, name in sides.items()} if event is None else event
        inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
        job = Job(tmp_path / "workspace", tmp_path, event, inputs)
        job.context[INSTALLED] = environment
        return job.run(STEPS[2:])

    return run


def known(job):
    return {(file, title) for _, file, title in job.annotations} & {OLD, NEW}


def test_policies_can_run(environment):
    command = [f"{environment}/bin/python", "-I", "-c", "import cel_expr_python"]
    assert subprocess.run(command).returncode == 0


def test_without_inputs(act):
    job = act()
    assert (job.status, known(job), job.used) == (1, {OLD, NEW}, {})
    findings, radius = job.summary.split("## nodevet: blast radius")
    assert UPGRADE in findings
    assert "2 with all nodes replaced and 1 with no node replaced" in radius
    assert "`spec.userData`" in radius


@pytest.mark.parametrize("ref", ["merged", "feature"])
def test_only_new_findings_whichever_commit_is_checked_out(act, ref):
    job = act(ref, only_new="true")
    assert (job.status, known(job)) == (1, {NEW})
    assert "removed" not in job.summary


def test_a_given_base(act):
    assert known(act("feature", {}, only_new="true", base="origin/main")) == {NEW}


def test_a_harmless_push_passes(act, origin):
    job = act("feature", {"before": sha(origin, "feature~")}, only_new="true")
    assert (job.status, job.annotations) == (0, [])
    assert "2 with no node replaced" in job.summary


def test_a_new_branch_has_no_base(act):
    job = act("feature", {"before": "0" * 40}, fail_on="never", fail_on_replace="true")
    assert (job.status, "no base to compare with" in job.summary) == (0, True)


def test_replaced_nodes_can_fail_the_job(act):
    job = act(fail_on="never", fail_on_replace="true")
    assert (job.status, job.annotations[-1]) == (1, ("error", None, "nodevet"))


def test_skipped_input_can_fail_the_job(act):
    assert act("generated", {}, fail_on="never", fail_on_skipped="true").status == 1


@pytest.mark.parametrize(("gate", "status"), [("false", 1), ("true", 2)])
def test_a_base_out_of_reach_hides_nothing(act, tmp_path, gate, status):
    job = act(remote=tmp_path / "gone", only_new="true", fail_on_replace=gate)
    assert (job.status, known(job)) == (status, {OLD, NEW})
    assert ("warning", None, "nodevet") in job.annotations


def test_sarif_covers_the_whole_tree_and_is_uploaded_before_failing(act):
    job = act(sarif="true", paths="\n  old pools\n")
    assert (job.status, known(job)) == (1, {OLD})
    report = Path(job.used["github/codeql-action/upload-sarif"]["sarif_file"]).read_text()
    assert {TTL, UPGRADE} <= {one["ruleId"] for one in json.loads(report)["runs"][0]["results"]}


@pytest.mark.parametrize("inputs", [{"only_new": "yes"}, {"fail_on": "x"}, {"paths": "$(echo .)"}])
def test_wrong_inputs_exit_2(act, inputs):
    job = act(**inputs)
    assert (job.status, job.annotations[-1]) == (2, ("error", None, "nodevet"))


def test_the_gitlab_recipe(environment, origin, tmp_path):
    git(tmp_path, "clone", "--branch=feature", origin.as_uri(), ".")
    job = yaml.safe_load(documented_files()[".gitlab-ci.yml"])["nodevet"]
    variables = outside_environment(
        PATH=f"{environment}/bin:{os.environ['PATH']}",
        CI_MERGE_REQUEST_DIFF_BASE_SHA=sha(origin, "main~"),
    )
    command = ["bash", "-ec", "\n".join(job["script"])]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert (done.returncode, UPGRADE in done.stdout, TTL in done.stdout) == (1, True, False)
    assert "all nodes replaced" in done.stdout
    report = json.loads((tmp_path / job["artifacts"]["reports"]["codequality"]).read_text())
    assert {TTL, UPGRADE} <= {one["check_name"] for one in report}
