"""Pools are followed across files, overlays, charts and Terraform."""

import pytest

from tests.support.diffing import diff, effects, only_pool, places
from tests.support.lifecycle import auto_mode_pool
from tests.support.manifests import node_class, node_pool

SHORT = node_pool(template="expireAfter: 1h")


@pytest.mark.parametrize("target", ["a/other.yaml", "b/pool.yaml"])
def test_a_moved_file_is_no_change(project, target):
    files = {"a/pool.yaml": node_pool(), "a/class.yaml": node_class()}
    assert only_pool(project, files, {"a/pool.yaml": None, target: node_pool()})["effect"] == "none"


def test_pools_of_one_name_keep_their_clusters_when_the_folders_move(project):
    before = {"envs/prod/p.yaml": node_pool(), "envs/test/p.yaml": SHORT}
    after = dict.fromkeys(before) | {"c/prod/p.yaml": SHORT, "c/test/p.yaml": SHORT}
    found = {pool["path"]: pool["effect"] for pool in diff(project, before, after)["pools"]}
    assert found == {"c/prod/p.yaml": "replaces-all", "c/test/p.yaml": "none"}


def test_a_new_name_is_a_new_pool(project):
    report = diff(project, {"p.yaml": node_pool("a")}, {"p.yaml": node_pool("b")})
    assert effects(report) == [("a", "removed"), ("b", "added")]


def test_a_name_that_becomes_a_placeholder_may_be_the_same(project):
    pool = only_pool(project, {"p.yaml": node_pool("a")}, {"p.yaml": node_pool("${NAME}")})
    assert pool["effect"] == "unknown"


def test_a_class_reaches_its_pools_and_paths_choose_among_them(project):
    files = {f"{name}.yaml": node_pool(name, ref=ref) for name, ref in ("ax", "bx", "cy")}
    files |= {"x.yaml": node_class("x"), "y.yaml": node_class("y")}
    after = {"x.yaml": node_class("x", spec="tags: {a: b}")}
    replaced = [("a", "replaces-all"), ("b", "replaces-all")]
    assert effects(diff(project, files, after)) == [*replaced, ("c", "none")]
    assert effects(diff(project, files, after, "x.yaml")) == replaced


def test_a_class_without_visible_pools_is_listed(project):
    report = diff(project, {"c.yaml": node_class()}, {"c.yaml": node_class(spec="tags: {a: b}")})
    assert [(one["name"], one["effect"]) for one in report["classes"]] == [
        ("default", "replaces-all")
    ]


def test_a_patch_reaches_only_its_overlay(project):
    patch = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\n"
    files = {
        "base/all.yaml": f"{node_pool()}---\n{node_class()}",
        "base/kustomization.yaml": "resources: [all.yaml]",
        "test/kustomization.yaml": "resources: [../base]",
        "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: role.yaml}]",
        "prod/role.yaml": patch + "spec: {role: one}",
    }
    prod, test = diff(project, files, {"prod/role.yaml": patch + "spec: {role: two}"})["pools"]
    assert (prod["deployment"], places(prod)) == ("prod", [("spec.role", "prod/role.yaml", 4)])
    assert test["effect"] == "none"


CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: pools\nversion: 1.0.0",
    "chart/values.yaml": "unused: 1\nrelease: v20240817",
    "chart/templates/pool.yaml": node_pool(),
    "chart/templates/class.yaml": node_class(ami="alias: al2023@{{ .Values.release }}"),
}


def test_a_values_file_is_named_as_the_cause(project):
    pool = only_pool(project, CHART, {"chart/values.yaml": "unused: 2\nrelease: v20240917"})
    assert places(pool) == [("spec.amiSelectorTerms[].alias", "chart/values.yaml", 2)]


def test_a_broken_values_file_is_unknown(project):
    assert only_pool(project, CHART, {"chart/values.yaml": "release: ["})["effect"] == "unknown"


def terraform(role, local="module.a.name"):
    body = node_class().replace("role: node", f"role: {role}")
    resources = (
        f'resource "kubectl_manifest" "{name}" {{\n  yaml_body = <<YAML\n{text}YAML\n}}\n'
        for name, text in (("class", body), ("pool", node_pool()))
    )
    return f'variable "role" {{}}\nlocals {{\n  role = {local}\n}}\n' + "".join(resources)


def test_a_terraform_variable_is_named_as_the_cause(project):
    files = {"main.tf": terraform("${var.role}"), "terraform.tfvars": 'role = "one"\n'}
    pool = only_pool(project, files, {"terraform.tfvars": 'role = "two"\n'})
    assert pool["effect"] == "replaces-all"
    assert places(pool) == [("spec.role", "terraform.tfvars", 1)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (terraform("${module.a.name}"), "# moved\n" + terraform("${ module.a.name }"), "none"),
        (terraform("${module.a.name}"), terraform("${module.b.name}"), "unknown"),
        (terraform("${local.role}"), terraform("${local.role}", "module.b.name"), "unknown"),
        (terraform("${local.role}"), terraform("${local.role}", '"fixed"'), "unknown"),
    ],
    ids=["same", "other", "through a local", "filled in"],
)
def test_what_terraform_computes_later(project, old, new, expected):
    assert only_pool(project, {"main.tf": old}, {"main.tf": new})["effect"] == expected


@pytest.mark.parametrize(("role", "expected"), [("a", "none"), ("b", "unknown")])
def test_a_variable_of_a_terraform_template(project, role, expected):
    main = 'resource "kubectl_manifest" "all" {\n  yaml_body = templatefile("c.tftpl", {%s})\n}\n'
    files = {
        "main.tf": main % "role = module.a.name, unused = module.a.id",
        "c.tftpl": node_class().replace("role: node", "role: ${role}") + "---\n" + node_pool(),
    }
    after = {"main.tf": main % f"role = module.{role}.name"}
    assert only_pool(project, files, after)["effect"] == expected


def either(first, second, more="", test="spot"):
    arms = f"{{% if {test} %}}\nexpireAfter: {first}\n{{% else %}}\nexpireAfter: {second}"
    return {"pool.yaml.j2": node_pool(template=f"{arms}\n{{% endif %}}\n{more}")}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (either("60m", "2h"), "none"),
        (either("3h", "2h"), "unknown"),
        (either("1h", "2h", test="big"), "unknown"),
        (either("3h", "4h"), "replaces-all"),
        (either("1h", "2h", "terminationGracePeriod: 1h"), "replaces-all"),
    ],
)
def test_alternatives_are_one_pool(project, after, expected):
    assert only_pool(project, either("1h", "2h"), after)["effect"] == expected


@pytest.mark.parametrize("broken", ["p.yaml", "c.yaml"])
@pytest.mark.parametrize("is_mended", [False, True])
def test_a_side_that_does_not_parse_is_unknown(project, broken, is_mended):
    good = {"p.yaml": node_pool(), "c.yaml": node_class()}
    bad = good | {broken: good[broken] + "  x: [\n"}
    report = diff(project, *((bad, good) if is_mended else (good, bad)))
    assert effects(report) == [("web", "unknown")]
    assert [one["path"] for one in report["skipped"]] == [broken]


def test_an_excluded_pool_is_not_removed(project):
    files = {"old/p.yaml": node_pool(), ".nodevet.yaml": "exclude: []"}
    pool = only_pool(project, files, {".nodevet.yaml": "exclude: [old/**]"})
    assert pool["effect"] == "unknown"


def test_values_of_an_unseen_chart(project):
    release = (
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: pools}\nspec:\n"
        "  chart: {spec: {chart: pools, sourceRef: {kind: HelmRepository, name: far}}}\n"
        "  values:\n    nodePool: {expireAfter: 24h, disk: %s}\n"
    )
    pool = only_pool(project, {"r.yaml": release % "20Gi"}, {"r.yaml": release % "30Gi"})
    assert (pool["effect"], places(pool)) == ("unknown", [("values.nodePool.disk", "r.yaml", 7)])


def test_an_auto_mode_class(project):
    pool = auto_mode_pool()
    head = "apiVersion: eks.amazonaws.com/v1\nkind: NodeClass\nmetadata: {name: default}\n"
    files = {"p.yaml": pool, "c.yaml": head + "spec: {role: a}"}
    after = {"p.yaml": pool + "      expireAfter: 336h\n", "c.yaml": head + "spec: {role: b}"}
    found = only_pool(project, files, after)
    assert (found["effect"], places(found)) == ("unknown", [("spec.role", "c.yaml", 4)])
