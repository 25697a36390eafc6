"""What `--since` and `diff` compare with."""

import json

import pytest

from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool, mortal_pool


@pytest.fixture
def branched(project):
    """After `docs` left it, `main` mended one pool and added another."""
    commit(project, {"web.yaml": immortal_pool()})
    git(project, "branch", "docs")
    commit(project, {"web.yaml": mortal_pool(), "batch.yaml": immortal_pool("batch")})
    git(project, "checkout", "docs")
    commit(project, {"README.md": "Words"})
    return project


def shallow_clone(origin, monkeypatch):
    git(origin, "clone", "--depth=1", "--no-single-branch", origin.as_uri(), "clone")
    monkeypatch.chdir(origin / "clone")
    return origin / "clone"


def test_a_branch_is_not_blamed_for_what_the_other_did_meanwhile(branched):
    assert check(branched, "--since=main").findings == []
    done, fork = run("diff", "main", "--fail-on-replace"), git(branched, "rev-parse", "HEAD~1")
    assert (done.exit_code, done.stderr) == (0, "")
    assert f"against the merge base with `main` (`{fork[:12]}`)" in done.stdout
    report = json.loads(run("diff", "main", "--format=json").stdout)
    assert (report["revision"], report["base"]) == ("main", fork.strip())


def test_exact_takes_the_revision_itself(branched):
    assert check(branched, "--since=main", "--exact").one(TTL)["path"] == "web.yaml"
    done = run("diff", "main", "--exact", "--fail-on-replace")
    assert (done.exit_code, "against `main`" in done.stdout) == (1, True)
    assert "needs `--since" in run("check", "--exact").stderr


def test_an_unfinished_merge_is_not_blamed_for_what_it_takes_in(branched):
    git(branched, "merge", "--no-commit", "main")
    write_files(branched, {"own.yaml": immortal_pool("own")})
    assert check(branched, "--since=main").one(TTL)["path"] == "own.yaml"


def test_a_shallow_clone_without_the_history_says_what_it_compares_with(branched, monkeypatch):
    shallow_clone(branched, monkeypatch)
    for command in (["check", "--since"], ["diff", "--fail-on-replace"]):
        done = run(*command, "origin/main")
        assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
        assert "`origin/main` itself" in done.stderr
    assert run("diff", "origin/main", "--exact").stderr == ""


def test_a_parent_of_head_needs_no_history(branched, monkeypatch):
    git(branched, "merge", "--no-edit", "main")
    shallow_clone(branched, monkeypatch)
    done = run("check", "--since=origin/main")
    assert (done.exit_code, done.stderr) == (0, "")


def test_a_tree_or_an_unrelated_commit_is_taken_as_it_is(branched):
    unrelated = git(branched, "commit-tree", "-m", "Anew", "main^{tree}").strip()
    for revision in ("main^{tree}", unrelated):
        done = run("check", f"--since={revision}")
        assert (done.exit_code, "no merge base" in done.stderr) == (1, True)
