"""An entry goes along with its file, and is judged where that now is."""

import pytest

from tests.support.manifests import node_class
from tests.support.repositories import commit
from tests.support.running import check, write_files
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool
from tests.suppress.test_baseline_renewal import (
    BROKEN,
    CHART,
    CIPHER,
    K8S,
    OLD_IMAGE,
    POOL,
    SCRIPT,
    SETTINGS,
    SWITCHED,
    as_released,
    baseline,
    entries,
    with_ttl,
)

OFF = {SETTINGS: f"rules: {{{TTL}: off, {UPGRADE}: off}}"}


def accept(project, files, *flags, in_git=True):
    write_files(project, files)
    baseline(*flags)
    if in_git:
        commit(project, {})


def move(project, old, new):
    (project / new).parent.mkdir(parents=True, exist_ok=True)
    (project / old).rename(project / new)


def paths(project, rule=TTL):
    return [one["path"] for one in entries(project, rule)]


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize(
    ("files", "flags"),
    [(OLD_IMAGE, [K8S, "1.25"]), ({"class.yaml": with_ttl("${TTL}")}, ["--var=TTL=Never"])],
    ids=["version", "variable"],
)
@pytest.mark.parametrize("is_early", [False, True])
def test_a_run_with_other_flags_carries_it(project, files, flags, in_git, is_early):
    accept(project, files, *flags, in_git=in_git)
    if is_early:
        as_released(project)
    move(project, "class.yaml", "new/nodes.yml")
    baseline()
    baseline()
    assert set(paths(project, None)) == {"new/nodes.yml"}
    assert check(project, *flags).findings == []


@pytest.mark.parametrize("in_git", [False, True])
def test_renamed_values_are_judged_under_their_new_name(project, in_git):
    accept(project, CHART, "--values=long.yaml", in_git=in_git)
    move(project, "long.yaml", "envs/prod.yaml")
    baseline()
    assert paths(project) == ["envs/prod.yaml"]
    write_files(project, {"envs/prod.yaml": "ttl: 1h"})
    baseline("--values=envs/prod.yaml")
    assert paths(project) == []


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("chosen", ["a", "b"])
def test_a_run_on_either_folder_carries_it(project, chosen, in_git):
    accept(project, {"a/p.yaml": immortal_pool(), "a/c.yaml": node_class()}, in_git=in_git)
    move(project, "a/p.yaml", "b/p.yaml")
    baseline(chosen)
    assert paths(project) == ["b/p.yaml"]


@pytest.mark.parametrize(
    "changes",
    [
        OFF,
        {SETTINGS: "exclude: [new]"},
        {"new/pool.yaml": immortal_pool() + BROKEN},
        {"new/pool.yaml": CIPHER},
        OFF | {"new/pool.yaml": immortal_pool().replace("Never", "Never\n      taints: []")},
    ],
    ids=["off", "excluded", "broken", "locked", "edited"],
)
def test_it_is_carried_to_a_file_that_is_not_judged(project, changes):
    accept(project, POOL)
    move(project, "pool.yaml", "new/pool.yaml")
    write_files(project, changes)
    baseline()
    assert paths(project) == ["new/pool.yaml"]


def test_a_script_that_stands_alone_takes_its_new_name(project):
    accept(project, {"a.sh": SCRIPT})
    move(project, "a.sh", "b.sh")
    write_files(project, OFF)
    baseline()
    assert [one["object"] for one in entries(project, UPGRADE)] == ["NodeGroup/b.sh"]


def test_equal_files_each_keep_one_entry(project):
    accept(project, {f"{one}/pool.yaml": immortal_pool() for one in "abc"})
    for old, new in [("a", "envs/a"), ("b", "x"), ("c", "y")]:
        move(project, old, new)
    write_files(project, OFF)
    baseline()
    assert paths(project) == ["envs/a/pool.yaml", "x/pool.yaml", "y/pool.yaml"]


@pytest.mark.parametrize(("added", "is_kept"), [("keep: true\n- [", True), ("a: b", False)])
def test_it_follows_the_file_that_it_rests_on(project, added, is_kept):
    accept(project, SWITCHED)
    (project / "c/values-prod.yaml").unlink()
    write_files(project, {"c/envs/values-prod.yaml": added})
    baseline()
    assert bool(paths(project)) == is_kept


def test_what_is_mended_as_it_moves_is_dropped(project):
    accept(project, POOL)
    (project / "pool.yaml").unlink()
    write_files(project, {"new/pool.yaml": mortal_pool()})
    baseline()
    assert paths(project) == []


def test_a_file_that_was_there_before_does_not_inherit_it(project):
    accept(project, CHART | {"other/long.yaml": "ttl: Never"}, "--values=long.yaml")
    (project / "long.yaml").unlink()
    baseline()
    assert paths(project) == []
