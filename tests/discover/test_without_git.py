import pytest

from tests.support.repositories import commit
from tests.support.running import check
from tests.support.samples import TTL, immortal_pool

CAUSES = {
    "could not be started": lambda root, patch: patch.setenv("PATH", str(root / "none")),
    "another user owns": lambda _, patch: patch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"),
    "index file": lambda root, _: (root / ".git/index").write_text("a"),
    "not a git repository": lambda root, _: (root / ".git/HEAD").unlink(),
}


@pytest.mark.parametrize("paths", [[], ["a"], ["a/pool.yaml"]])
@pytest.mark.parametrize(("cause", "damage"), CAUSES.items(), ids=CAUSES)
def test_a_folder_that_git_cannot_list_is_walked(project, monkeypatch, cause, damage, paths):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project / "none"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    commit(project, {"a/pool.yaml": immortal_pool(), "b.yaml": "b: 1"})
    assert check(project, *paths).skipped == []
    damage(project, monkeypatch)
    report = check(project, *paths)
    (skip,) = report.skipped
    assert report.places(TTL) == [("a/pool.yaml", "Never")]
    assert (skip["path"], cause in skip["reason"], "walked" in skip["reason"]) == (".", True, True)


def test_a_plain_folder_needs_no_git(lint, project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))
    assert lint({"pool.yaml": immortal_pool()}).skipped == []
