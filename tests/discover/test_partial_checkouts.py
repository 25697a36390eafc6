"""Sparse checkouts, partial clones and the like give the answer of a whole checkout, or none."""

import json
import shutil

import pytest

from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool, mortal_pool

BASELINE = ".nodevet-baseline.json"
PINNED = "alias: al2023@v20260714"
FILES = {
    "a/pool.yaml": immortal_pool(),
    "a/other.yaml": node_class("other", ami=PINNED),
    "b/pool.yaml": immortal_pool("batch"),
    "b/deep/class.yaml": node_class(ami=PINNED),
    "docs/a.md": "Words",
}
PATTERNS = [["a"], ["--sparse-index", "a"], ["--no-cone", "/a/"]]


@pytest.fixture
def clone(project, monkeypatch, tmp_path_factory):
    def make(wanted, *patterns):
        folder = tmp_path_factory.mktemp("clone")
        git(project, "config", "uploadpack.allowFilter", "true")
        git(folder, "clone", "--no-checkout", f"--filter={wanted}", project.as_uri(), ".")
        if patterns:
            git(folder, "sparse-checkout", "set", *patterns)
        git(folder, "checkout", "main")
        monkeypatch.chdir(folder)
        return folder

    return make


def effects(*arguments):
    done = run("diff", "--format=json", *arguments)
    assert done.exit_code == 0, done.stderr
    return {one["name"]: one["effect"] for one in json.loads(done.stdout)["pools"]}


def assert_unchanged(folder):
    assert check(folder, "--since=HEAD").findings == check(folder, "--hook").findings == []
    assert set(effects("HEAD").values()) == {"none"}


@pytest.mark.parametrize("patterns", PATTERNS)
def test_a_sparse_checkout_gives_the_answer_of_a_whole_one(project, patterns):
    commit(project, FILES | {"b/.nodevet.yaml": f"rules: {{{TTL}: error}}"})
    whole = check(project)
    git(project, "sparse-checkout", "set", *patterns)
    assert not (project / "b").exists()
    assert check(project) == whole
    assert_unchanged(project)


@pytest.mark.parametrize("patterns", PATTERNS)
def test_a_sparse_checkout_keeps_its_baseline(project, patterns):
    write_files(project, FILES)
    run("baseline")
    accepted = (project / BASELINE).read_text()
    commit(project, {})
    git(project, "sparse-checkout", "set", *patterns)
    assert check(project).findings == []
    run("baseline")
    assert (project / BASELINE).read_text() == accepted


def test_a_commit_to_what_is_not_checked_out_is_a_change(project):
    commit(project, FILES)
    commit(project, {"b/pool.yaml": immortal_pool("renamed").replace("Never", "30d")})
    git(project, "sparse-checkout", "set", "a")
    assert check(project, "--since=HEAD~1").one("schema-violation")["path"] == "b/pool.yaml"
    assert effects("HEAD~1") == {"batch": "removed", "renamed": "added", "web": "none"}


def test_a_fix_writes_nothing_that_is_not_checked_out(project):
    pool = node_pool(template="expireAftr: 24h")
    commit(project, {"a/pool.yaml": pool, "b/pool.yaml": pool})
    git(project, "sparse-checkout", "set", "a")
    run("check", "--fix", "--unsafe-fixes")
    assert git(project, "status", "--short") == " M a/pool.yaml\n"
    assert not (project / "b").exists()


@pytest.mark.parametrize(("wanted", "patterns"), [("blob:none", ["a"]), ("tree:0", PATTERNS[1])])
def test_what_is_not_fetched_may_hold_anything(project, clone, wanted, patterns):
    write_files(project, FILES | {"b/.nodevet.yaml": "", "secrets/a.yaml": "a: b"})
    run("baseline")
    commit(project, {})
    folder = clone(wanted, *patterns)
    objects = git(folder, "count-objects", "-v")
    report = check(folder)
    assert report.findings == []
    assert [one["path"] for one in report.skipped] == ["b", "secrets/a.yaml"]
    assert check(folder, "--since=HEAD", "--fail-on-skipped").status == 0
    assert_unchanged(folder)
    run("baseline")
    assert git(folder, "status", "--short") == ""
    write_files(folder, {"a/pool.yaml": mortal_pool()})
    run("baseline")
    entries = json.loads((folder / BASELINE).read_text())["findings"]
    assert [one["path"] for one in entries if one["rule"] == TTL] == ["b/pool.yaml"]
    assert git(folder, "count-objects", "-v") == objects


def test_a_deleted_class_is_missed_unless_it_may_have_moved_out_of_sight(project, clone):
    commit(project, {"a/p.yaml": mortal_pool(), "a/c.yaml": node_class(), "b/x.yaml": "a: b"})
    folder = clone("blob:none", "a")
    git(folder, "rm", "a/c.yaml")
    assert check(folder, "--since=HEAD").of("dangling-nodeclass-ref")
    git(project, "rm", "a/c.yaml")
    commit(project, {"b/x.yaml": f"# Moved\n{node_class()}"})
    folder = clone("blob:none", "a")
    assert run("check", "--since=HEAD~1").exit_code == 2
    git(folder, "show", "HEAD~1:a/c.yaml", "HEAD~1:b/x.yaml")
    assert check(folder, "--since=HEAD~1").findings == []


@pytest.mark.parametrize("wanted", ["blob:none", "tree:0"])
def test_a_partial_clone_says_how_to_fetch_what_it_lacks(project, clone, wanted):
    commit(project, FILES)
    commit(project, {"a/pool.yaml": f"# Words\n{immortal_pool()}"})
    folder = clone(wanted)
    for command in (["check", "--since"], ["diff"]):
        done = run(*command, "HEAD~1")
        assert (done.exit_code, "partial clone lacks" in done.stderr) == (2, True)
    git(folder, *done.stderr.split("`")[-2].split()[1:])
    assert check(folder, "--since=HEAD~1").findings == []


def test_a_partial_clone_needs_no_old_file_that_bears_on_no_node(project, clone):
    commit(project, FILES | {"package.json": "{}", "app/a.yaml": "a: 1"})
    commit(project, {"package.json": "[]", "docs/a.md": "More"})
    assert check(clone("blob:none"), "--since=HEAD~1").findings == []
    assert set(effects("HEAD~1").values()) == {"none"}
    commit(project, {"app/a.yaml": "a: 2"})
    assert check(clone("blob:none"), "--since=HEAD~1").findings == []
    assert run("diff", "HEAD~1").exit_code == 2  # it may have held a pool


def test_a_partial_clone_needs_the_old_settings(project, clone):
    commit(project, FILES | {".nodevet.yaml": "exclude: [b/]"})
    commit(project, {".nodevet.yaml": "{}"})
    clone("blob:none")
    assert "`.nodevet.yaml`" in run("check", "--since=HEAD~1").stderr


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_overlooks(project, monkeypatch, flag):
    commit(project, FILES)
    git(project, "update-index", flag, "a/pool.yaml", "b/pool.yaml")
    (project / "b/pool.yaml").unlink()
    assert_unchanged(project)
    write_files(project, {"a/pool.yaml": f"{immortal_pool()}---\n{immortal_pool('local')}"})
    assert check(project, "--since=HEAD").one(TTL)["path"] == "a/pool.yaml"
    monkeypatch.setenv("PRE_COMMIT", "1")  # the commit will not have the edit
    assert_unchanged(project)


def test_links_that_are_checked_out_as_files_are_followed(project):
    write_files(project, {"base/pool.yaml": immortal_pool(), "prod/a.md": ""})
    (project / "prod/linked").symlink_to("../base")
    (project / "prod/own.yaml").symlink_to("../b/pool.yaml")
    overlay = "resources: [linked/pool.yaml, own.yaml]"
    commit(project, {"prod/kustomization.yaml": overlay, "b/pool.yaml": immortal_pool("b")})
    whole = check(project)
    git(project, "config", "core.symlinks", "false")
    shutil.rmtree(project / "prod")
    git(project, "checkout", "prod")
    assert not (project / "prod/own.yaml").is_symlink()
    assert check(project) == whole
    assert_unchanged(project)
    git(project, "sparse-checkout", "set", "base")
    assert check(project) == whole


def test_a_linked_work_tree_is_compared_by_itself(project, monkeypatch, tmp_path_factory):
    commit(project, FILES)
    linked = tmp_path_factory.mktemp("linked")
    git(project, "worktree", "add", "-b", "side", linked)
    commit(project, {"c.yaml": immortal_pool("c")})
    monkeypatch.chdir(linked)
    assert_unchanged(linked)
    commit(linked, {"d.yaml": immortal_pool("d")})
    git(linked, "merge", "--no-commit", "main")
    assert check(linked, "--since=main").one(TTL)["path"] == "d.yaml"


def test_a_repository_of_another_user_is_refused_with_the_remedy(project, monkeypatch):
    commit(project, FILES)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project / "none"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LANGUAGE", "de")
    remedy = f"`git config --global --add safe.directory {project}`"
    for command in (["check", "--since"], ["diff"]):
        done = run(*command, "main")
        assert (done.exit_code, remedy in done.stderr) == (2, True)
    assert "safe.directory" in check(project).skipped[0]["reason"]
