"""What is built, and where findings stand. tests/differential compares the objects themselves."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.catalogue import KINDS
from tests.support.expanding import built, expanded, reasons, releases_of
from tests.support.gitops import TTL, helm_release, karpenter, ttl_patch
from tests.support.manifests import node_class, node_pool

BASE = {
    "base/kustomization.yaml": "resources: [pool.yaml]",
    "base/pool.yaml": node_pool(template="expireAfter: 24h"),
}
FLOATING = """
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: default}
    spec: {amiSelectorTerms: [{alias: al2023@latest}]}
"""


def overlay(fields="", name="prod"):
    return {f"{name}/kustomization.yaml": f"resources: [../base]\n{fields}"}


def test_a_base_is_judged_alone_only_without_overlays(tmp_path):
    assert built(expanded(tmp_path, BASE), *TTL) == {"base": ["24h"]}
    overlays = overlay(ttl_patch("1h")) | overlay(name="dev")
    assert built(expanded(tmp_path, overlays), *TTL) == {"prod": ["1h"], "dev": ["24h"]}


def test_a_reference_in_a_comment_uses_nothing(tmp_path):
    files = BASE | {"prod/kustomization.yaml": "resources: []\n# - ../base"}
    assert built(expanded(tmp_path, files), *TTL) == {"base": ["24h"]}


def test_a_file_that_is_not_listed_is_still_checked(tmp_path):
    files = {"kustomization.yaml": "resources:\n- my pool.yaml", "my pool.yaml": node_pool("a")}
    bundles = expanded(tmp_path, files | {"old.yaml": node_pool("b")}).deployments
    assert [(one.kind, one.documents[0].name) for one in bundles] == [
        ("kustomization", "a"),
        ("folder", "b"),
    ]


def test_a_base_may_be_a_link(tmp_path):
    (tmp_path / "prod").mkdir()
    (tmp_path / "prod/shared").symlink_to("../base", target_is_directory=True)
    files = BASE | {"prod/kustomization.yaml": f"resources: [shared]\n{ttl_patch('1h')}"}
    assert built(expanded(tmp_path, files), *TTL) == {"prod": ["1h"]}


def test_an_excluded_base_still_takes_part(lint):
    files = {
        ".nodevet.yaml": "exclude: [vendor/**]",
        "vendor/class.yaml": node_class(),
        "prod/gpu.yaml": node_class("gpu"),
        "prod/kustomization.yaml": "resources: [../base, gpu.yaml, ../vendor/class.yaml]",
    }
    assert not lint(BASE | files).of("dangling-nodeclass-ref")


def test_a_finding_stands_in_the_patch_and_names_its_overlays(lint):
    component = {"part/kustomization.yaml": f"kind: Component\n{ttl_patch('Never')}"}
    users = [overlay("components: [../part]", name) for name in ("east", "west")]
    report = lint(BASE | component | users[0] | users[1] | overlay())
    assert report.places("missing-node-ttl") == [("part/kustomization.yaml", "Never")]
    finding = report.one("missing-node-ttl")
    assert finding["message"].endswith("It affects `east` and `west`.")
    assert "base/pool.yaml" in [place["path"] for place in finding["related"]]


def test_naming_a_patch_gives_the_findings_that_it_takes_part_in(lint):
    files = {
        "base/kustomization.yaml": "resources: [pool.yaml]",
        "base/pool.yaml": node_pool(template="expireAfter: Never"),
        "prod/weight.yaml": "- {op: add, path: /spec/weight, value: 1}",
    }
    patched = overlay("patches: [{path: weight.yaml, target: {kind: NodePool}}]")
    report = lint(files | patched | {".nodevet.yaml": "{}"}, "prod/weight.yaml")
    assert report.places("missing-node-ttl") == [("base/pool.yaml", "Never")]


def test_a_listed_resource_is_never_taken_for_a_patch(lint):
    files = {
        "overlay/class.yaml": FLOATING,
        "overlay/kustomization.yaml": "resources: [class.yaml]",
    }
    assert lint(files).of("schema-violation")


@pytest.mark.parametrize(
    "kustomization",
    [
        "resources: ['https://git.example/base']\npatches: [{path: ami.yaml}]",
        "kind: Component\npatches: [{path: ami.yaml, target: {kind: EC2NodeClass}}]",
    ],
)
def test_a_patch_for_an_unseen_object_is_checked_as_a_patch(lint, kustomization):
    report = lint({"ami.yaml": FLOATING, "kustomization.yaml": kustomization})
    assert [one["path"] for one in report.of("floating-ami")] == ["ami.yaml"]
    assert not report.summary["errors"]


def test_a_json_patch_for_a_remote_base_is_checked(lint):
    report = lint({"kustomization.yaml": f"resources: [git.example.com/a]\n{ttl_patch('Never')}"})
    assert report.places("missing-node-ttl") == [("kustomization.yaml", "Never")]
    assert not report.summary["errors"]


@pytest.mark.parametrize(
    ("resource", "reason"),
    [
        ("https://me:token@git.example/a?key=1", "the resource `https://git.example/a` is remote"),
        ("../../outside", "the resource `../../outside` leaves the project"),
        ("${SITE}", "the resource `${SITE}` holds a placeholder"),
    ],
)
def test_a_resource_out_of_sight_is_skipped_and_the_rest_built(tmp_path, resource, reason):
    expansion = expanded(
        tmp_path, BASE | {"a/kustomization.yaml": f"resources: [../base, '{resource}']"}
    )
    assert reasons(expansion) == [f"a/kustomization.yaml: line 1: {reason}"]
    assert built(expansion, *TTL) == {"a": ["24h"]}
    assert expansion.deployments[0].incomplete


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ("patches: [{path: gone.yaml}]", "the patch `gone.yaml` does not exist"),
        ("patches: [{patch: 'a: [b'}]", "the patch is not valid YAML"),
        (ttl_patch("1h", "labelSelector: 'a>1'"), "a target that cannot be evaluated"),
        (ttl_patch("1h").replace("/spec/template", "/no"), "the patch cannot be applied"),
        ("transformers: ['{apiVersion: a/v1, kind: Magic}']", "the transformer `Magic` is not run"),
        ("components: [../gone]", "the component `../gone` does not exist"),
        ("replacements: [{path: gone.yaml}]", "the replacement `gone.yaml` does not exist"),
    ],
)
def test_nothing_is_absent_after_a_change_that_cannot_be_followed(tmp_path, fields, reason):
    expansion = expanded(tmp_path, BASE | overlay(fields))
    said = reasons(expansion) + [one.cause for one in expansion.diagnostics.problems]
    assert [reason in one for one in said] == [True]
    assert expansion.deployments[0].documents[0].root.get("spec", "limits").unknown


def test_a_secret_is_never_copied(tmp_path):
    target = f"{{select: {{kind: NodePool}}, fieldPaths: [{'.'.join(TTL)}]}}"
    files = {
        "prod/kustomization.yaml": "resources: [../base, key.yaml]\nreplacements:\n"
        f"- {{source: {{name: key, fieldPath: data.a}}, targets: [{target}]}}",
        "prod/key.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: key}, data: {a: Yg==}}",
    }
    (bundle,) = expanded(tmp_path, BASE | files).deployments
    assert bundle.documents[0].root.get(*TTL).unknown


def test_a_prefix_breaks_the_reference_to_a_class(lint):
    files = {
        "base/class.yaml": node_class(),
        "base/kustomization.yaml": "resources: [pool.yaml, class.yaml]",
    }
    assert lint(BASE | files | overlay("namePrefix: a-")).underlined("dangling-nodeclass-ref") == [
        "default"
    ]


def test_unrelated_files_are_not_parsed(tmp_path):
    files = {
        "base/kustomization.yaml": "resources: [pool.yaml, app.yaml]",
        "base/app.yaml": "kind: Deployment\n" + "# too much to read for the sake of a pool\n" * 999,
        "other/kustomization.yaml": "resources: [gone.yaml]",
    }
    expansion = expanded(tmp_path, BASE | files)
    assert set(expansion.files.index.decoded) == set(BASE)
    assert reasons(expansion) == []


def test_bases_that_double_at_every_level_end(tmp_path, monkeypatch):
    monkeypatch.setattr("nodevet.expand.gitops.gathering.MAX_OBJECTS", 500)
    files = {"0/kustomization.yaml": "resources: [../base]"}
    for level in range(1, 31):
        files[f"{level}/kustomization.yaml"] = "resources: [a, b]"
        for side in "ab":
            files[f"{level}/{side}/kustomization.yaml"] = (
                f"resources: [../../{level - 1}]\nnamePrefix: {side}"
            )
    assert "objects (the limit)" in reasons(expanded(tmp_path, BASE | files))[0]


def test_copies_of_copies_end(tmp_path):
    copies = ", ".join(f"{{op: copy, from: /spec, path: /spec/k{n}}}" for n in range(18))
    files = overlay(f"patches: [{{target: {{kind: NodePool}}, patch: '[{copies}]'}}]")
    assert "the object grows past" in reasons(expanded(tmp_path, BASE | files))[0]


def test_values_come_from_a_generated_config_map(tmp_path):
    files = {
        "base/kustomization.yaml": "resources: [hr.yaml]\nconfigMapGenerator: [{name: v}]",
        "base/hr.yaml": karpenter("1.8.2", "valuesFrom: [{kind: ConfigMap, name: v}]"),
        "prod/karpenter.yaml": "settings: {clusterName: prod}",
    }
    generator = (
        "configMapGenerator: [{name: v, behavior: merge, files: [values.yaml=karpenter.yaml]}]"
    )
    (release,) = releases_of(expanded(tmp_path, files | overlay(generator)))
    assert (release.partial, release.values.get("settings").span.path) == (
        False,
        "prod/karpenter.yaml",
    )


def test_helm_charts_are_releases(tmp_path):
    chart = "{name: karpenter, version: 1.2.3, valuesFile: v.yaml, valuesInline: {b: 2}}"
    files = {"kustomization.yaml": f"helmCharts: [{chart}]", "v.yaml": "{a: 1, b: 1}"}
    (release,) = releases_of(expanded(tmp_path, files))
    assert (release.version.string, release.values.plain()) == ("1.2.3", {"a": 1, "b": 2})


CHART = {
    "charts/pools/Chart.yaml": "{apiVersion: v2, name: pools, version: 1.0.0}",
    "charts/pools/templates/pool.yaml": node_pool(template="expireAfter: Never"),
}
LOCAL_CHART = "chart: {spec: {chart: charts/pools, sourceRef: {kind: GitRepository}}}"


@pytest.mark.parametrize(
    "files",
    [
        {"kustomization.yaml": f"helmCharts: [{{name: pools}}]\n{ttl_patch('1h')}"},
        {
            "hr.yaml": helm_release(
                f"{LOCAL_CHART}, postRenderers: [{{kustomize: {{{ttl_patch('1h')}}}}}]"
            )
        },
    ],
)
def test_what_a_chart_renders_is_patched(tmp_path, files):
    charts = [one for one in expanded(tmp_path, CHART | files).deployments if one.parent]
    assert [one.root.get(*TTL).string for bundle in charts for one in bundle.documents] == ["1h"]


def test_workloads_are_seen_as_overlays_build_them(tmp_path):
    budget = (
        "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {a: 0}}"
    )
    entry = "{target: {}, patch: '- {op: replace, path: /spec/a, value: 7}'}"
    files = {
        "app/pdb.yaml": budget % "patched",
        "app/kustomization.yaml": "resources: [pdb.yaml]",
        "live/kustomization.yaml": f"resources: [../app]\npatches: [{entry}]",
        "loose.yaml": budget % "loose",
    }
    plan = expanded(tmp_path, files)
    for word, expected in (("Budget", {"patched": 7, "loose": 0}), ("7", {"patched": 7})):
        found = plan.objects(KINDS["pod-budget"]._replace(words=(word,)))
        assert {one.name: one.root.get("spec", "a").integer for one in found} == expected


WORDS = """
    resources components patches patchesStrategicMerge patchesJson6902 replacements transformers
    generators configMapGenerator configurations helmCharts labels commonLabels namePrefix namespace
    replicas path patch target kind name source targets select fieldPaths options create delimiter
    index op value add remove move from files envs NodePool web ../base spec.template /spec * $patch
""".split()  # noqa: SIM905
ANYTHING = st.recursive(
    st.sampled_from([*WORDS, "", None, -1, True, "${A}"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4)
    ),
)


@given(st.dictionaries(st.sampled_from(WORDS[1:16]), ANYTHING))
def test_no_kustomization_loses_the_base(tmp_path_factory, fields):
    files = {"prod/kustomization.yaml": json.dumps({"resources": ["../base"], **fields})}
    (bundle,) = expanded(tmp_path_factory.mktemp("any"), BASE | files).deployments
    assert "NodePool" in [one.kind for one in bundle.documents]
