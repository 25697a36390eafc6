"""Which commit the action compares with, and what it fetches of it."""

import base64
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.actions import ACTION, CLONES, Job, check_out, sha
from tests.support.integration import outside_environment
from tests.support.repositories import commit, git
from tests.support.running import write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="they are for Bash")

(STEP,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == "base")
CREDENTIALS = "Basic " + base64.b64encode(b"x-access-token:right").decode()


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """`topic` left `main` at its first commit. The others are what a push may make of it."""
    folder = tmp_path_factory.mktemp("origin")
    names = ("nodes/a.yaml", "nodes/same.yaml", "far/a.yaml", "far/same.yaml", "far/.nodevet.yaml")
    commit(folder, {name: f"# {name}" for name in names})
    git(folder, "config", "uploadpack.allowFilter", "true")
    git(folder, "switch", "--create", "topic")
    commit(folder, {"nodes/a.yaml": "# near"})
    commit(folder, {"far/a.yaml": "# far"})
    git(folder, "switch", "--create", "amended")
    git(folder, "commit", "--amend", "--message=Amended")
    git(folder, "switch", "main")
    commit(folder, {"later": "1"})
    git(folder, "switch", "--create", "rebased", "topic")
    git(folder, "rebase", "main")
    git(folder, "switch", "main")
    commit(folder, {"later": "2"})
    return folder


def base_of(workspace, event=None, inputs=None, **variables):
    job = Job(workspace, workspace.parent, event, inputs, **variables).run([STEP])
    assert job.status == 0, job.log
    return job.context.get("steps.base.outputs.commit")


@pytest.mark.parametrize("clone", ["shallow", "treeless"])
@pytest.mark.parametrize(
    ("ref", "before", "base"),
    [
        ("topic", "topic~2", "topic~2"),
        ("rebased", "topic", "main~"),
        ("amended", "topic", "topic~"),
        ("main", "topic", "topic"),
        ("rebased", None, "main~"),  # the old tip is gone
    ],
)
def test_a_push(origin, tmp_path, ref, before, base, clone):
    workspace = check_out(origin.as_uri(), ref, tmp_path / "workspace", clone)
    event = {"before": sha(origin, before) if before else "1" * 40}
    assert base_of(workspace, event) == sha(origin, base)


def test_a_push_that_was_not_forced_needs_no_history(origin, tmp_path):
    workspace = check_out(origin.as_uri(), "topic", tmp_path / "workspace")
    before = sha(origin, "topic~2")
    assert base_of(workspace, {"before": before, "forced": "false"}) == before
    assert git(workspace, "rev-list", "--count", "HEAD").strip() == "1"


@pytest.mark.parametrize(
    ("given", "base"),
    [("main", "main~"), ("origin/main", "main~"), ("HEAD~", "rebased~"), ("x", "")],
)
def test_a_given_base_in_a_workspace_that_an_earlier_job_used(origin, tmp_path, given, base):
    workspace = check_out(origin.as_uri(), "rebased", tmp_path / "workspace")
    git(
        workspace,
        "fetch",
        "--depth=1",
        "origin",
        f"{sha(origin, 'main~2')}:refs/remotes/origin/main",
    )
    assert base_of(workspace, inputs={"base": given}) == (sha(origin, base) if base else None)


@pytest.fixture(scope="module")
def server(origin):
    """The origin over HTTP, for whoever sends the right credentials once."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers.get_all("Authorization") != [CREDENTIALS]:
                return self.send_error(403)
            path, _, query = self.path.partition("?")
            variables = outside_environment(
                GIT_PROJECT_ROOT=origin,
                GIT_HTTP_EXPORT_ALL=1,
                GIT_PROTOCOL="version=2",
                PATH_INFO=path,
                QUERY_STRING=query,
                REQUEST_METHOD=self.command,
                CONTENT_TYPE=self.headers.get("Content-Type", ""),
            )
            reply = subprocess.check_output(["git", "http-backend"], input=body, env=variables)
            return self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        do_GET = do_POST = answer  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}"
        listening.shutdown()


@pytest.mark.parametrize("clone", [name for name in CLONES if name != "whole"])
@pytest.mark.parametrize(("kept", "token"), [(CREDENTIALS, ""), (None, "right"), ("Old", "right")])
def test_what_changed_is_fetched(origin, server, tmp_path, clone, kept, token):
    workspace = check_out(origin.as_uri(), "topic", tmp_path / "workspace", clone)
    if kept:
        git(workspace, "config", f"http.{server}/.extraheader", f"Authorization: {kept}")
    # Only the job's own variables lead to the server, so they must be kept.
    git(workspace, "remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    variables = {
        "GITHUB_SERVER_URL": server,
        "GIT_CONFIG_COUNT": 1,
        "GIT_CONFIG_KEY_0": f"url.{server}/.git.insteadOf",
        "GIT_CONFIG_VALUE_0": (tmp_path / "gone").as_uri(),
        "GIT_TEST_ASSUME_DIFFERENT_OWNER": 1,
        "no_proxy": "127.0.0.1",
    }
    base = sha(origin, "main~2")
    event = {"pull_request.base.sha": sha(origin, "main")}
    assert base_of(workspace, event, {"token": token}, **variables) == base
    held = git(workspace, "cat-file", "--batch-all-objects", "--batch-check")
    for name in (f"{base}:nodes/a.yaml", f"{base}:far/a.yaml", "topic:far/.nodevet.yaml"):
        assert sha(origin, name) in held
    assert sha(origin, "topic:far/same.yaml") in held


@pytest.mark.parametrize(
    ("only_new", "settings", "fetched"),
    [
        ("auto", "{}", []),
        ("true", "{}", ["far/é.yaml"]),
        ("auto", "advisories: [far/é.yaml]", ["far/é.yaml"]),
        ("auto", "# advisories: []", []),
        ("auto", None, ["far/é.yaml"]),
    ],
)
def test_what_a_push_fetches_outside_a_sparse_checkout(tmp_path, only_new, settings, fetched):
    origin, far = tmp_path / "origin", {"far/é.yaml": "[]", "far/a.go": "package a"}
    write_files(origin, far | ({".nodevet.yaml": settings} if settings else {}))
    if settings is None:
        (origin / ".nodevet.yaml").symlink_to("far/é.yaml")
    commit(origin, {})
    commit(origin, {"README": "Words"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    workspace = check_out(origin.as_uri(), "main", tmp_path / "workspace", "sparse")
    base_of(workspace, {"before": sha(origin, "main~")}, {"only-new": only_new})
    held = git(workspace, "cat-file", "--batch-all-objects", "--batch-check")
    assert [name for name in far if sha(origin, f"main:{name}") in held] == fetched


def test_a_container_without_git_has_no_base(tmp_path):
    for program in ("bash", "dirname", "ls"):
        (tmp_path / program).symlink_to(shutil.which(program))
    job = Job(tmp_path, tmp_path, {"before": "1" * 40}, PATH=tmp_path).run([STEP])
    assert (job.status, job.context["steps.base.outputs.missing"]) == (0, "true")
    assert "without Git" in job.log
