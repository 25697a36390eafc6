"""A link that came with the project never takes a write out of it, or into Git's folder."""

import os
import shutil

import pytest

from tests.support.fixing import contents
from tests.support.manifests import node_pool
from tests.support.repositories import commit, git
from tests.support.running import run, write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it makes symbolic links")

BROKEN = node_pool(spec="limts: {cpu: 10}")
WRITERS = [("check", "--output"), ("baseline", "--baseline")]


@pytest.fixture
def outside(project, monkeypatch):
    """A folder beside the repository, which is the working folder."""
    write_files(project, {"repo/pool.yaml": BROKEN, "outside/pool.yaml": BROKEN})
    monkeypatch.chdir(project / "repo")
    commit(project / "repo", {})
    run("baseline", "--baseline=../outside/old.json")
    return project / "outside"


def link(links, *, committed=True):
    for name, target in links.items():
        os.symlink(target, name)
    if committed:
        git(".", "add", "--force", *links)
        git(".", "commit", "--message=Links")


def is_refused(outside, *arguments):
    def guarded():
        return contents(outside), sorted(os.listdir(outside)), sorted(os.listdir(".git/hooks"))

    before, done = guarded(), run(*arguments)
    assert "internal error" not in done.stderr
    return done.exit_code == 2 and guarded() == before


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("path", "links"),
    [
        ("out", {"out": "../outside/old.json"}),
        ("out", {"out": "../outside/new.json"}),
        ("out/new/out", {"out": "../outside"}),
        ("out/out", {"out": "../outside/new"}),
        ("out", {"out": "next/new.json", "next": "last", "last": "../outside"}),
        ("../repo/out", {"out": "../outside/new.json"}),
        ("out", {"out": ".git/hooks/pre-commit"}),
        ("out/pre-commit", {"out": ".git/hooks"}),
        ("out", {"out": "/dev/null"}),
        ("out", {"out": "out"}),
        ("out", {"out": "no/../loop/../last", "loop": "loop", "last": "../outside/old.json"}),
    ],
)
def test_a_committed_link_is_not_followed(outside, writer, path, links):
    link(links)
    assert is_refused(outside, *writer, path)


def test_the_message_names_the_link(outside):
    link({"build": "../outside", "out": ".git/config"})
    assert run("check", "--format=sarif=build/a").stderr == (
        "nodevet: `build/a` cannot be written: `build` is a link that leads out of the project\n"
    )
    assert "it is a link that leads into Git's own folder" in run("check", "--output=out").stderr


@pytest.mark.parametrize("target", ["../outside/old.json", "../outside/new", ".git/hooks/new"])
@pytest.mark.parametrize(
    ("command", "name"),
    [("baseline", ".nodevet-baseline.json"), ("init", ".pre-commit-config.yaml")],
)
def test_nor_is_one_that_has_the_name_of_our_own_file(outside, command, name, target):
    link({name: target})
    assert is_refused(outside, command)
    assert not os.path.exists(".nodevet.yaml")


def test_init_keeps_a_dangling_link_to_settings(outside):
    link({".nodevet.yaml": "../outside/new"})
    assert ("Kept" in run("init").stdout, (outside / "new").exists()) == (True, False)


@pytest.mark.parametrize("paths", [["pool.yaml", "theirs.yaml"], ["theirs"], ["theirs/pool.yaml"]])
def test_a_fix_does_not_follow_a_link_that_is_named(outside, paths):
    link({"theirs.yaml": "../outside/pool.yaml", "theirs": "../outside"})
    assert is_refused(outside, "check", "--fix", "--select=unknown-field", *paths)
    run("check", "--fix", "--select=unknown-field")
    assert (outside / "pool.yaml").read_text() == BROKEN
    run("check", "--fix", "--select=unknown-field", "../outside")
    assert "limits" in (outside / "pool.yaml").read_text()


def test_a_link_is_refused_whatever_is_scanned_and_from_wherever(outside, monkeypatch):
    link({"out": "../outside/old.json"})
    assert is_refused(outside, "check", "--output=out", "../outside")
    os.symlink("repo/out", "../mine")
    assert is_refused(outside, "check", "--output=../mine")
    monkeypatch.chdir("..")
    assert "leads out of" in run("check", "--output=repo/out", "repo", "outside").stderr


def test_without_git_every_link_of_the_project_counts(outside):
    link({"out": "../outside/new"})
    shutil.rmtree(".git")
    assert (run("check", "--output=out").exit_code, (outside / "new").exists()) == (2, False)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("path", ["../outside/new", "../mine/new", "ignored/new"])
def test_the_users_own_way_out_is_followed(outside, writer, path):
    write_files(".", {".gitignore": "ignored\n"})
    link({"../mine": "outside", "ignored": "../outside"}, committed=False)
    run(*writer, path)
    assert "unknown-field" in (outside / "new").read_text()


@pytest.mark.parametrize("writer", WRITERS)
def test_a_link_within_the_project_is_followed(outside, writer):
    os.mkdir("build")
    link({"out": "build"})
    run(*writer, "out/new")
    assert (os.listdir("build"), os.path.islink("out")) == (["new"], True)
