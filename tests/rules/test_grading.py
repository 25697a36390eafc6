"""What reaches no node is a note, and a migration is reported once for a file."""

import pytest

from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit
from tests.support.running import check, run, write_files

BROKEN, FLOATING = "schema-violation", "floating-ami"
BROKEN_POOL = node_pool(template="expireAfter: 30d")
PATCH = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec: {weight: 900}\n"
OVERLAY = {"base/kustomization.yaml": "resources: [pool.yaml]", "base/pool.yaml": node_pool()}
CHART = {
    "pools/Chart.yaml": "name: pools\nversion: 1.0.0",
    "pools/templates/pool.yaml": node_pool(),
}


def floating(*names):
    return "---\n".join(node_class(name) for name in names)


@pytest.mark.parametrize(
    ("path", "severity"),
    [
        ("pkg/testdata/pool.yaml", "note"),
        ("tests/expected/pool.yaml", "note"),
        ("test/e2e/pool.yaml", "note"),
        ("pool.golden.yaml", "note"),
        ("clusters/test/pool.yaml", "error"),
        ("clusters/tests/pool.yaml", "error"),
        ("envs/test/integration/pool.yaml", "error"),
        ("envs/test/web/testdata/pool.yaml", "note"),
        ("golden/pool.yaml", "error"),
        ("load-tests/pool.yaml", "error"),
        ("examples/pool.yaml", "error"),
    ],
)
def test_a_finding_among_tests_is_a_note(lint, path, severity):
    assert lint({path: BROKEN_POOL}).severities(BROKEN) == [severity]


@pytest.mark.parametrize(("home", "user"), [("tests", "prod"), ("base", "tests")])
def test_it_takes_both_the_file_and_its_user_to_be_tests(lint, home, user):
    files = {
        f"{home}/pool.yaml": BROKEN_POOL,
        f"{user}/kustomization.yaml": f"resources: [../{home}/pool.yaml]",
    }
    assert lint(files).severities(BROKEN) == ["error"]


@pytest.mark.parametrize(
    ("others", "severity"),
    [({}, "note"), ({"a/kustomization.yaml": "bases: [../_template]"}, "error")],
)
def test_a_scaffold_need_not_build_unless_something_builds_it(lint, others, severity):
    files = {
        "_template/kustomization.yaml": "resources: [pool.yaml, own.yaml]",
        "_template/pool.yaml": node_pool(),
    }
    assert lint(files | others).severities("does-not-render") == [severity]


@pytest.mark.parametrize(("name", "severity"), [("example", "note"), ("prod", "error")])
def test_example_values_need_not_parse(lint, name, severity):
    files = CHART | {f"pools/values-{name}.yaml": "zones:\n  - a\n  ...\n"}
    assert lint(files).severities("yaml-syntax") == [severity]


def test_the_settings_can_raise_it_again(lint):
    files = {"tests/pool.yaml": BROKEN_POOL, ".nodevet.yaml": f"rules: {{{BROKEN}: error}}"}
    assert lint(files).severities(BROKEN) == ["error"]


@pytest.mark.parametrize("folder", ["examples", "blueprints", "tutorial"])
def test_an_example_need_not_be_pinned_but_must_not_upgrade(lint, folder):
    sample = node_class(user_data="#!/bin/bash\nyum update -y")
    report = lint({f"{folder}/class.yaml": sample})
    assert report.severities(FLOATING) == ["note"]
    assert report.severities("unpinned-package-upgrade") == ["warning"]


@pytest.mark.parametrize(
    ("others", "path", "severity"),
    [
        (OVERLAY, "live/patch.yaml", "note"),
        (OVERLAY, "overlays/live/size.yaml", "note"),
        (OVERLAY, "pools/web.yaml", "error"),
        ({}, "live/patch.yaml", "error"),
    ],
)
def test_a_patch_that_no_overlay_uses_is_a_note(lint, others, path, severity):
    assert lint({**others, path: PATCH}).severities(BROKEN) == [severity]


@pytest.mark.parametrize(
    ("source", "others", "severity"),
    [
        ("pools/templates/pool.yaml", {}, "note"),
        ("all/charts/pools/templates/pool.yaml", {}, "note"),
        ("pools/templates/pool.yaml", {"up.sh": "kubectl apply -f out/a.yaml"}, "error"),
        ("pools/templates/pool.yaml", {"Makefile": "a:\n\tkubectl apply -Rf $(TOP)/out/"}, "error"),
        ("pools/templates/pool.yaml", {"up.sh": "kubectl apply -f crds/"}, "note"),
        ("other/templates/pool.yaml", {}, "error"),
        ("pools/templates/gone.yaml", {}, "error"),
        ("pools/templates/pool.yaml", {"out/kustomization.yaml": "resources: [a.yaml]"}, "error"),
    ],
)
def test_helms_output_is_a_note_if_its_chart_is_here_and_nothing_uses_it(
    lint, source, others, severity
):
    files = {**CHART, **others, "out/a.yaml": f"---\n# Source: {source}\n{BROKEN_POOL}"}
    assert lint(files).severities(BROKEN) == [severity]


def test_a_default_that_may_be_overridden_excuses_no_other_fault_in_boot_code(lint):
    boot, image = "[settings.kubernetes", "alias: bottlerocket@latest"
    report = lint(
        {"class.yaml": node_class(ami=image, spec="context: ${CONTEXT:=a}", user_data=boot)}
    )
    assert report.severities("invalid-bottlerocket-setting") == ["error"]


def test_a_migration_is_one_finding_for_a_file(lint):
    report = lint({"many.yaml": floating("a", "b", "c"), "two.yaml": floating("d", "e")})
    many, *two = report.of(FLOATING)
    assert [one["path"] for one in two] == ["two.yaml"] * 2
    assert "2 more places" in many["message"]
    assert [one["message"] for one in many["related"]] == [
        "also EC2NodeClass/b",
        "also EC2NodeClass/c",
    ]


def test_one_more_is_still_new_and_one_fewer_is_not(project):
    commit(project, {"all.yaml": floating("a", "b", "c", "d")})
    write_files(project, {"all.yaml": floating("b", "c", "d")})
    assert not check(project, "--since", "HEAD").of(FLOATING)
    write_files(project, {"all.yaml": floating("a", "b", "c", "d", "e")})
    assert check(project, "--since", "HEAD").one(FLOATING)["object"] == "EC2NodeClass/e"


def test_all_of_them_are_fixed_and_accepted(project):
    write_files(project, {"all.yaml": floating("a", "b", "c")})
    run("baseline")
    assert not check(project).of(FLOATING)
    (project / ".nodevet-baseline.json").unlink()
    run("check", "--fix", "--unsafe-fixes")
    assert "@latest" not in (project / "all.yaml").read_text()
