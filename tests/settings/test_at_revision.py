"""A revision is judged with the settings files that it had."""

import pytest

from tests.support.diffing import change, diff, effects
from tests.support.extras import needs_cel
from tests.support.manifests import node_class, node_pool
from tests.support.running import check, write_files
from tests.support.samples import TTL, immortal_pool

TOP, A, B = ".nodevet.yaml", "a/.nodevet.yaml", "b/.nodevet.yaml"
ERROR, OFF = (f"rules: {{{TTL}: {level}}}\n" for level in ("error", "off"))
POLICY = "policies: [{id: team, kind: NodePool, require: 'false', message: Breach.}]\n"
POOLS = {"a/pool.yaml": immortal_pool("a"), "b/pool.yaml": immortal_pool("b")}


def new_in(project, before, after):
    change(project, POOLS | before, after)
    found = check(project, "--since", "HEAD").findings
    return "".join(one["path"][0] for one in found if one["rule"] in (TTL, "team"))


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ({A: OFF}, {A: None}, "a"),
        ({TOP: OFF}, {TOP: None}, "ab"),
        ({A: "exclude: [pool.yaml]"}, {A: None}, "a"),
        ({A: OFF}, {A: None, B: OFF}, "a"),
        ({TOP: OFF}, {TOP: None, A: OFF}, "b"),
        ({TOP: OFF}, {A: "fail-on: note"}, "a"),
        ({TOP: ""}, {A: ERROR}, "a"),
        ({A: ""}, {A: ERROR}, "a"),
        ({A: ""}, {A: None, "a/.nodevet.yml": ERROR}, "a"),
        ({TOP: "exclude: [a]", A: ""}, {TOP: ""}, "a"),
        ({A: ERROR}, {A: None, "a/.nodevet.yml": ERROR}, ""),
        ({A: ERROR}, {A: None, TOP: ERROR}, ""),
        ({}, {A: ERROR}, ""),
        ({}, {TOP: "", A: ERROR}, ""),
        ({A: "rulez: ["}, {A: ERROR}, ""),
        ({A: "rulez: ["}, {A: None}, ""),
        ({A: OFF, B: "rulez: ["}, {A: "", B: ""}, "a"),
    ],
)
def test_a_change_of_settings_brings_only_what_it_changes(project, before, after, new):
    assert new_in(project, before, after) == new


@needs_cel
@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ({A: ""}, {A: POLICY}, ""),
        ({TOP: ""}, {A: POLICY}, ""),
        ({A: POLICY + "rules: {team: off}"}, {A: POLICY}, "a"),
    ],
)
def test_todays_policies_judge_both_sides(project, before, after, new):
    assert new_in(project, before, after) == new


@needs_cel
def test_a_folder_that_moves_with_its_settings_brings_nothing(project):
    moved = {"c/.nodevet.yaml": POLICY + ERROR, "c/pool.yaml": POOLS["a/pool.yaml"]}
    after = {A: None, "a/pool.yaml": None, **moved}
    assert new_in(project, {A: POLICY + ERROR}, after) == ""


def test_a_change_of_settings_that_are_linked_to_is_seen(project):
    pool = node_pool(template="expireAfter: ${TTL}")
    write_files(project, {"a/pool.yaml": pool, "shared.yaml": "vars: {TTL: 24h}"})
    (project / A).symlink_to("../shared.yaml")
    change(project, {}, {"shared.yaml": "vars: {TTL: Never}"})
    assert check(project, "--since", "HEAD").one(TTL)["path"] == "a/pool.yaml"


def test_diff_sees_a_variable_change_in_one_folder(project):
    files = {TOP: "vars: {TEAM: x}"}
    for name in "ab":
        files[f"{name}/pool.yaml"] = node_pool(name)
        files[f"{name}/class.yaml"] = node_class(spec="tags: {team: '${TEAM}'}")
    report = diff(project, files, {A: "vars: {TEAM: z}"})
    assert effects(report) == [("a", "replaces-all"), ("b", "none")]
