import json
import shutil

import pytest

from tests.support.manifests import node_pool
from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool

LOCAL = ("-c", "protocol.file.allow=always")
BASE = {"pool.yaml": immortal_pool(), "kustomization.yaml": "resources: [pool.yaml]"}
MENDING = """
    resources: [../base]
    patches:
    - target: {kind: NodePool}
      patch: '- {op: replace, path: /spec/template/spec/expireAfter, value: 24h}'
    """


@pytest.fixture
def add_submodule(tmp_path_factory):
    def add(outer, path, files, inner=None):
        origin = tmp_path_factory.mktemp("origin")
        commit(origin, files)
        if inner:
            add(origin, *inner)
        commit(outer, {})
        git(outer, *LOCAL, "submodule", "add", origin.as_uri(), path)
        git(outer, *LOCAL, "submodule", "update", "--init", "--recursive")
        commit(outer, {})

    return add


def diff(*arguments):
    done = run("diff", "--format=json", *arguments)
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def effects(*arguments):
    return {one["name"]: one["effect"] for one in diff(*arguments)["pools"]}


def test_nested_submodules_are_read_and_are_no_change(project, add_submodule):
    add_submodule(project, "a b", {"x.yaml": immortal_pool("x")}, ("in", BASE))
    report = check(project)
    assert report.places(TTL) == [("a b/in/pool.yaml", "Never"), ("a b/x.yaml", "Never")]
    since = check(project, "--since=HEAD")
    assert (report.skipped, since.findings, since.skipped) == ([], [], [])
    assert effects("HEAD") == {"web": "none", "x": "none"}
    assert effects("HEAD", "a b/in") == {"web": "none"}


def test_a_revision_has_the_commit_that_it_recorded(project, add_submodule):
    add_submodule(project, "base", BASE)
    commit(project / "base", {"new.yaml": immortal_pool("new")})
    commit(project, {})
    assert check(project, "--since=HEAD~1").places(TTL) == [("base/new.yaml", "Never")]
    assert effects("HEAD~1") == {"new": "added", "web": "none"}


def test_a_submodule_that_is_removed_takes_its_pools_along(project, add_submodule):
    add_submodule(project, "base", BASE)
    git(project, "rm", "base")
    assert effects("HEAD") == {"web": "removed"}


def test_a_submodule_that_is_moved_is_no_change(project, add_submodule):
    add_submodule(project, "base", BASE)
    git(project, "mv", "base", "moved")
    assert check(project, "--since=HEAD").findings == []


def test_a_recorded_commit_that_is_missing_is_said_and_not_blamed(project, add_submodule):
    add_submodule(project, "base", BASE)
    git(project, "update-index", "--cacheinfo", f"160000,{'1' * 40},base")
    git(project, "commit", "--message=Move")
    write_files(project, {"own.yaml": immortal_pool("own")})
    report = check(project, "--since=HEAD")
    assert report.places(TTL) == [("own.yaml", "Never")]
    for (skip,) in (report.skipped, check(project, "--since=HEAD", "base/pool.yaml").skipped):
        assert (skip["path"], "111111111111" in skip["reason"]) == ("base", True)
    assert effects("HEAD", "base") == {"web": "none"}
    assert [one["path"] for one in diff("HEAD", "base")["skipped"]] == ["base"]


def test_a_path_in_a_submodule_is_judged_as_the_outer_project_builds_it(
    project, add_submodule, monkeypatch
):
    add_submodule(project, "base", BASE)
    commit(project, {"prod/kustomization.yaml": MENDING})
    assert check(project, "base/pool.yaml").of(TTL) == check(project).of(TTL) == []
    monkeypatch.chdir(project / "base")
    assert check(project / "base").places(TTL) == [("pool.yaml", "Never")]


def test_a_submodule_keeps_its_ignores_in_a_hook_of_the_outer_project(
    project, add_submodule, monkeypatch
):
    add_submodule(project, "base", BASE | {".gitignore": "out.yaml"})
    write_files(project, {"base/out.yaml": immortal_pool("out")})
    assert check(project).places(TTL) == [("base/pool.yaml", "Never")]
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
    assert check(project).places(TTL) == [("base/pool.yaml", "Never")]


@pytest.mark.parametrize("arguments", [[], ["base"], ["--since=HEAD"]])
def test_a_submodule_that_is_not_checked_out_is_listed(project, add_submodule, arguments):
    add_submodule(project, "base", BASE)
    git(project, "submodule", "deinit", "base")
    report = check(project, *arguments)
    (skip,) = report.skipped
    assert (report.status, skip["path"]) == (0, "base")
    assert "git submodule update --init" in skip["reason"]
    assert diff("HEAD")["pools"] == diff("HEAD")["skipped"] == []
    git(project, "update-index", "--cacheinfo", f"160000,{'1' * 40},base")
    assert [one["path"] for one in diff("HEAD")["skipped"]] == ["base"]


def test_an_overlay_on_a_missing_submodule_shows_the_gap(project, add_submodule):
    add_submodule(project, "base", BASE)
    git(project, "submodule", "deinit", "base")
    files = {
        "prod/kustomization.yaml": "resources: [../base, a.yaml]",
        "prod/a.yaml": node_pool("a"),
    }
    write_files(project, files)
    report = check(project, "prod")
    assert (report.status, [one["path"] for one in report.skipped]) == (0, [*files][:1])


def test_an_excluded_submodule_is_not_missed(project, add_submodule):
    add_submodule(project, "theme", {"a.css": ""})
    git(project, "submodule", "deinit", "theme")
    write_files(project, {".nodevet.yaml": "exclude: [theme/]"})
    assert check(project).skipped == []


def test_a_copy_without_its_repository_is_read(project, add_submodule):
    add_submodule(project, "base", BASE)
    (project / "base/.git").unlink()
    shutil.rmtree(project / ".git/modules")
    assert check(project).places(TTL) == [("base/pool.yaml", "Never")]
    assert check(project, "--since=HEAD").findings == []
