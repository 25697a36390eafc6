"""The action's own steps and the GitLab recipe, on a pull request whose base has moved on."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.actions import ACTION, CLONES, Job, check_out, sha
from tests.support.integration import (
    MENDED_CLASS,
    UPGRADING_CLASS,
    documented_files,
    outside_environment,
)
from tests.support.repositories import commit, git
from tests.support.running import write_files
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool

pytestmark = pytest.mark.slow

STEPS = ACTION["runs"]["steps"]
INSTALLED = "steps.install.outputs.environment"
PYTHON = "steps.python.outputs.python-path"
UPLOAD = "github/codeql-action/upload-sarif"
OLD, NEW = ("old pools/db.yaml", TTL), ("nodes/class.yaml", UPGRADE)
OTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": 1}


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
    files = {NEW[0]: MENDED_CLASS, "nodes/web.yaml": mortal_pool(), OLD[0]: immortal_pool("db")}
    commit(folder, files | {"quiet.yaml": f"rules: {{{TTL}: off}}"})
    git(folder, "config", "uploadpack.allowFilter", "true")
    git(folder, "switch", "--create", "feature")
    commit(folder, {NEW[0]: UPGRADING_CLASS})
    commit(folder, {"README": "Second commit"})
    git(folder, "switch", "main")
    commit(folder, {"nodes/later.yaml": mortal_pool("later", ref="other")})
    git(folder, "switch", "--create", "harmless")
    commit(folder, {"README": "Words", OLD[0]: immortal_pool("db") + "# Words\n"})
    git(folder, "switch", "--create", "settled", "main")
    commit(folder, {"old pools/.nodevet.yaml": f"rules: {{{TTL}: off}}"})
    git(folder, "switch", "--create", "classless", "main")
    git(folder, "rm", NEW[0])
    commit(folder, {})
    git(folder, "switch", "--create", "dashes", "main")
    commit(folder, {"-/pool.yaml": immortal_pool("a"), "--fix/pool.yaml": immortal_pool("b")})
    git(folder, "switch", "--create", "merged", "main")
    git(folder, "merge", "--no-ff", "--message=Merge", "feature")
    git(folder, "switch", "--create", "generated")
    commit(folder, {"pool.ts": "({apiVersion: 'karpenter.sh/v1', kind: 'NodePool', spec: {}})"})
    git(folder, "switch", "main")
    return folder


@pytest.fixture
def act(environment, origin, tmp_path):
    """By default a pull request. Capitals are variables of the job, and the rest are inputs."""

    def run(ref="merged", event=None, remote=origin, clone="shallow", matrix="null", **given):
        workspace = check_out(origin.as_uri(), ref, tmp_path / "workspace", clone)
        git(workspace, "remote", "set-url", "origin", remote.as_uri())
        sides = {"pull_request.base.sha": "main", "pull_request.head.sha": "feature"}
        event = {key: sha(origin, name) for key, name in sides.items()} if event is None else event
        variables = {name: given.pop(name) for name in list(given) if name.isupper()}
        inputs = {name.replace("_", "-"): value for name, value in given.items()}
        job = Job(workspace, tmp_path, event, inputs, **variables)
        job.context |= {INSTALLED: environment, "toJSON(matrix)": matrix}
        return job.run(STEPS[2:])

    return run


def uploaded(job):
    (scan,) = json.loads(Path(job.used[UPLOAD]["sarif_file"]).read_text())["runs"]
    return scan


def known(job):
    return {(file, title) for _, file, title in job.annotations} & {OLD, NEW}


def test_policies_can_run(environment):
    command = [f"{environment}/bin/python", "-I", "-c", "import cel_expr_python"]
    assert subprocess.run(command).returncode == 0


@pytest.mark.parametrize("needs_libraries", [True, False], ids=["moved", "does not start"])
def test_a_python_that_was_built_for_another_runner(tmp_path, needs_libraries):
    """Both Pythons make an environment whose own `python` tells who made it."""
    test = (
        f'[[ $LD_LIBRARY_PATH = "{tmp_path}/cache/lib:/theirs" ]]' if needs_libraries else "false"
    )
    for name, condition in {"cache": test, "system": "true"}.items():
        inner = shlex.quote(f"#!/bin/bash\n{condition} && echo ran {name}")
        made = '"${!#}/bin/python"'
        script = f"""#!/bin/bash
            {condition} || exit 127
            [ "$3" = venv ] || exit 0
            mkdir "${{!#}}/bin"; echo {inner} > {made}; chmod +x {made}"""
        write_files(tmp_path, {f"{name}/bin/python3": script})
        (tmp_path / name / "bin/python3").chmod(0o755)
    commit(tmp_path, {})
    path = f"{tmp_path}/system/bin:{os.environ['PATH']}"
    job = Job(tmp_path, tmp_path, PATH=path, LD_LIBRARY_PATH="/theirs")
    job.context[PYTHON] = f"{tmp_path}/cache/bin/python3"
    assert job.run(STEPS).status == 0, job.log
    assert job.log.count("ran cache" if needs_libraries else "ran system") == 2


def test_a_pull_request_fails_on_what_it_brings(act):
    job = act()
    assert (job.status, known(job), job.used) == (1, {NEW}, {})
    findings, radius = job.summary.split("## nodevet: blast radius")
    assert UPGRADE in findings
    assert "2 with all nodes replaced and 1 with no node replaced" in radius
    assert "`spec.userData`" in radius


def test_a_pull_request_whose_head_is_checked_out(act):
    job = act("feature")
    assert (job.status, known(job)) == (1, {NEW})
    assert "removed" not in job.summary


@pytest.mark.parametrize("clone", CLONES)
@pytest.mark.parametrize(("ref", "status"), [("harmless", 0), ("merged", 1)])
def test_any_kind_of_checkout(act, ref, status, clone):
    job = act(ref, clone=clone, fail_on_replace="true")
    assert (job.status, known(job)) == (status, {NEW} if status else set()), job.log


@pytest.mark.parametrize(
    ("name", "key", "inputs", "found"),
    [
        ("merge_group", "merge_group.base_sha", {}, set()),
        ("merge_group", "merge_group.base_sha", {"only_new": "false"}, {OLD}),
        ("push", "before", {}, {OLD}),
        ("schedule", "", {}, {OLD}),
        ("schedule", "", {"only_new": "true"}, {OLD}),
        ("workflow_dispatch", "", {"base": "main"}, {OLD}),
    ],
)
def test_which_runs_check_the_whole_tree(act, origin, name, key, inputs, found):
    job = act("harmless", {key: sha(origin, "main")}, GITHUB_EVENT_NAME=name, **inputs)
    assert (job.status, known(job)) == (len(found), found)


def test_a_check_of_the_whole_tree_sees_a_deleted_class(act, origin):
    job = act("classless", {"before": sha(origin, "main")}, GITHUB_EVENT_NAME="push")
    assert (OLD in known(job), "this change removes its class" in job.summary) == (True, True)


def test_a_checkout_of_the_base_itself_is_checked_whole(act):
    assert known(act("main")) == {OLD}


def test_a_workspace_of_another_user(act, origin):
    theirs = {"GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": origin / ".git"}
    job = act("harmless", clone="whole", GIT_CONFIG_COUNT=1, **theirs, **OTHER_OWNER)
    assert (job.status, "Skipped" in job.summary) == (0, False), job.log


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


def test_a_path_is_neither_a_flag_nor_standard_input(act):
    job = act("dashes", {}, paths="-\n--fix")
    files = {file for _, file, title in job.annotations if title == TTL}
    assert (job.status, files) == (1, {"-/pool.yaml", "--fix/pool.yaml"}), job.log


def test_skipped_input_can_fail_the_job(act):
    assert act("generated", {}, fail_on="never", fail_on_skipped="true").status == 1


@pytest.mark.parametrize(("gate", "status"), [("false", 1), ("true", 2)])
def test_a_base_out_of_reach_hides_nothing(act, tmp_path, gate, status):
    job = act(remote=tmp_path / "gone", only_new="true", fail_on_replace=gate)
    assert (job.status, known(job)) == (status, {OLD, NEW})
    assert ("warning", None, "nodevet") in job.annotations


def test_a_change_cannot_pass_without_its_base(act, tmp_path):
    job = act("harmless", remote=tmp_path / "gone", fail_on="error", config="quiet.yaml")
    assert (job.status, "cannot tell what this change brings" in job.summary) == (2, True)


def test_sarif_covers_the_whole_tree_and_is_uploaded_before_failing(act):
    job = act(sarif="true", only_new="false", paths="\n  old pools\n", kubernetes_version="1.33")
    assert (job.status, known(job), job.used[UPLOAD]["category"]) == (1, {OLD}, "nodevet")
    assert {TTL, UPGRADE} <= {one["ruleId"] for one in uploaded(job)["results"]}
    assert "automationDetails" not in uploaded(job)


@pytest.mark.parametrize(
    ("ref", "inputs"), [("settled", {"paths": "old pools"}), ("main", {"config": "quiet.yaml"})]
)
def test_the_upload_obeys_the_settings_of_the_check(act, ref, inputs):
    job = act(ref, {}, sarif="true", **inputs)
    assert TTL not in {one["ruleId"] for one in uploaded(job)["results"]}


def test_a_sparse_upload_has_a_category_of_its_own(act):
    job = act(clone="sparse", sarif="true", category="prod")
    assert uploaded(job)["automationDetails"]["id"].startswith("prod/sparse-")


def test_each_use_in_a_job_has_a_category(act):
    job = act("main", {}, sarif="true")
    categories = [job.used[UPLOAD]["category"]]
    for inputs in ({"kubernetes-version": "1.33"}, {"config": "quiet.yaml"}):
        job.given({"sarif": "true", **inputs}).run(STEPS[2:])
        categories.append(job.used[UPLOAD]["category"])
    assert categories == ["nodevet", "nodevet/2", "nodevet/quiet.yaml"]


def test_each_job_of_a_matrix_has_a_category(act):
    job = act("main", {}, matrix='{"version": "1.33"}', sarif="true", kubernetes_version="1.33")
    assert job.used[UPLOAD]["category"] == "nodevet/kubernetes-1.33"


@pytest.mark.parametrize(("name", "category"), [("nodevet", "nodevet"), ("next", "nodevet/next")])
def test_jobs_that_differ_in_versions_have_a_category_each(act, name, category):
    job = act("main", {}, sarif="true", kubernetes_version="1.33", GITHUB_JOB=name)
    assert job.used[UPLOAD]["category"] == category


@pytest.mark.parametrize("name", ["merge_group", "push"])
def test_a_merge_queue_uploads_nothing(act, origin, name):
    base = sha(origin, "main")
    event = {"merge_group.base_sha": base} if name == "merge_group" else {"before": "0" * 40}
    ref = f"refs/heads/gh-readonly-queue/main/pr-7-{base}"
    job = act("harmless", event, sarif="true", GITHUB_EVENT_NAME=name, GITHUB_REF=ref)
    assert (job.status, job.used) == (0, {})
    assert Path(job.context["steps.check.outputs.sarif-file"]).is_file()


@pytest.mark.parametrize("inputs", [{"only_new": "yes"}, {"fail_on": "x"}, {"paths": "$(echo .)"}])
def test_wrong_inputs_exit_2(act, inputs):
    job = act(**inputs)
    assert (job.status, job.annotations[-1]) == (2, ("error", None, "nodevet"))


@pytest.mark.parametrize(
    ("ref", "diff_base", "target", "clone", "found"),
    [
        ("feature", "main~", None, "shallow", {UPGRADE}),
        ("feature", "main~", None, "sparse", {UPGRADE}),
        ("merged", "main~", "main", "treeless", {UPGRADE}),  # merged results
        ("generated", "main~", "merged", "blobless", set()),  # the second car of a train
        ("harmless", "main", None, "whole", set()),
        ("merged", None, None, "shallow", {UPGRADE, TTL}),
    ],
)
def test_the_gitlab_recipe(environment, origin, tmp_path, ref, diff_base, target, clone, found):
    check_out(origin.as_uri(), ref, tmp_path, clone)
    job = yaml.safe_load(documented_files()[".gitlab-ci.yml"])["nodevet"]
    variables = outside_environment(
        PATH=f"{environment}/bin:{os.environ['PATH']}",
        CI_MERGE_REQUEST_DIFF_BASE_SHA=sha(origin, diff_base) if diff_base else "",
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA=sha(origin, target) if target else "",
        **(OTHER_OWNER if clone == "whole" else {}),
    )
    command = ["bash", "-eo", "pipefail", "-c", "\n".join(job["script"])]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == bool(found), done.stderr
    assert {rule for rule in (UPGRADE, TTL) if rule in done.stdout} == found
    assert ("all nodes replaced" in done.stdout) == (found == {UPGRADE})
    report = json.loads((tmp_path / job["artifacts"]["reports"]["codequality"]).read_text())
    assert (TTL in {one["check_name"] for one in report}) == (clone != "sparse")
