"""What is evidently ours and cannot be applied fails the run."""

import json

import pytest
import yaml

from tests.support import gitops
from tests.support.boot import mime, node_config
from tests.support.manifests import node_class, node_pool

POOL = node_pool(template="expireAfter: 24h")
API = "apiVersion: karpenter.sh/v1\n"


def errors(report):
    return [(one["rule"], one["path"]) for one in report.findings if one["severity"] == "error"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("", "no `apiVersion`"),
        ("apiVersion:\n", "no `apiVersion`"),
        ("apiversion: karpenter.sh/v1\n", "only `apiversion`"),
        ("\u200bapiVersion: karpenter.sh/v1\n", r"\u200bapiVersion"),
        ("apiVersion: karpeneter.sh/v1\n", "`karpeneter.sh/v1` has no kind"),
        ("apiVersion: karpenter.io/v1\n", "has no kind"),
        ("apiVersion: eks.amazonaws.com/v1\n", "has no kind"),
        ("apiVersion: karpenter.sh\n", "has no kind"),
        ("apiVersion: karpenter.sh/V1\n", "has no kind"),
        ("apiVersion: v1\n", "has no kind"),
        ("apiVersion: 1\n", "has no kind"),
        ("apiVersion: \u201ckarpenter.sh/v1\u201d\n", "has no kind"),
        ("apiVersion:\u00a0karpenter.sh/v1\n", "not valid YAML"),
    ],
)
def test_a_damaged_api_version_is_an_error(lint, line, said):
    report = lint({"pool.yaml": POOL.replace(API, line)})
    (error,) = (one for one in report.findings if one["severity"] == "error")
    assert said in error["message"]


@pytest.mark.parametrize("line", ["", "kind: Nodepool\n", "Kind: NodePool\n", "kind: Pool\n"])
def test_a_damaged_kind_is_an_error(lint, line):
    report = lint({"pool.yaml": POOL.replace("kind: NodePool\n", line)})
    assert errors(report) == [("schema-violation", "pool.yaml")]


@pytest.mark.parametrize(
    "user",
    [
        {"kustomization.yaml": "resources: [templates/c.yaml]"},
        {"Chart.yaml": "name: a\nversion: 1.0.0"},
        {"main.tf": 'resource "kubectl_manifest" "a" { yaml_body = file("templates/c.yaml") }'},
    ],
)
def test_it_is_one_whatever_deploys_the_object(lint, user):
    files = {"templates/c.yaml": node_class().replace("k8s.aws/v1", "k8s.awz/v1")}
    assert errors(lint(files | user)) == [("schema-violation", "templates/c.yaml")]


@pytest.mark.parametrize(
    "text",
    [
        POOL.replace("karpenter.sh/v1", "platform.example.com/v1"),
        "apiVersion: hypershift.openshift.io/v1beta1\nkind: NodePool\nmetadata: {}\nspec: {a: 1}",
        "kind: NodePool\nmetadata: {name: a}\nspec: {replicas: 1}",
        "kind: NodePool\nspec: {template: {spec: {requirements: []}}}",
    ],
)
def test_the_kinds_of_others_are_left_alone(lint, text):
    assert lint({"pool.yaml": text}).findings == []


def test_a_patch_needs_no_api_version(lint):
    files = {
        "pool.yaml": POOL,
        "p.yaml": POOL.replace(API, ""),
        "kustomization.yaml": "resources: [pool.yaml]\npatches: [{path: p.yaml, target: {}}]",
    }
    assert errors(lint(files)) == []


def test_an_api_version_that_is_a_placeholder_is_listed_and_the_rest_is_checked(lint):
    report = lint(
        {"p.yaml": node_pool(template="expireAfter: Never").replace(API, "apiVersion: $A\n")}
    )
    assert (errors(report), len(report.skipped), len(report.of("missing-node-ttl"))) == ([], 1, 1)


BROKEN = "status:\n   a: 1\n  b: 2\n"


@pytest.mark.parametrize(
    "text",
    [
        gitops.flux("./base") + BROKEN,
        gitops.application("path: base") + BROKEN,
        gitops.karpenter("1.8.2") + BROKEN,
        f"apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n{BROKEN}",
        f"apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n{BROKEN}",
        '{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"karpenter.sh/v1","kind":"NodePool",',
    ],
)
def test_what_bears_on_nodes_has_to_parse(lint, text):
    assert errors(lint({"base/p.yaml": POOL, "c/it.yaml": text})) == [("yaml-syntax", "c/it.yaml")]


@pytest.mark.parametrize(
    "text",
    [gitops.flux("./shop"), "# beside karpenter\n" + gitops.helm_release("chart: {}", "shop")],
)
def test_what_does_not_may_be_broken(lint, text):
    shop = {"shop/a.yaml": gitops.config_map("a", "a: b"), "c/it.yaml": text + BROKEN}
    report = lint({"base/p.yaml": POOL} | shop)
    assert (errors(report), report.skipped) == ([], [])


def test_an_escape_in_json_hides_nothing(lint):
    text = json.dumps(yaml.safe_load(node_pool(template="expireAfter: 30x")))
    for plain, escaped in {"/": r"\/", "k": r"\u006b", "N": r"\u004e", "x": r"\u0078"}.items():
        text = text.replace(plain, escaped)
    assert errors(lint({"p.json": text})) == [("schema-violation", "p.json")]


@pytest.mark.parametrize(
    ("folder", "is_patch"),
    [
        *((name, False) for name in ("dispatch", "patchwork", "Dispatcher", "overlayfs")),
        *((name, True) for name in ("patch", "patches", "prod-overlay", "Overlays", "poolPatch")),
    ],
)
def test_only_a_whole_word_makes_a_fragment_a_patch(lint, folder, is_patch):
    fragment = "".join(line for line in POOL.splitlines(True) if not line.startswith(" " * 8))
    fragment = fragment.replace("nodeClassRef:", "taints: []").replace("ments:", "ments: []")
    assert bool(errors(lint({f"{folder}/pool.yaml": fragment}))) is not is_patch


@pytest.mark.parametrize("field", ["role:", "securityGroupSelectorTerms:", "amiSelectorTerms:"])
@pytest.mark.parametrize(
    ("files", "is_patch"),
    [
        (["patch-class.yaml"], True),
        (["overlays/class.yaml"], False),
        (["patch-class.yaml", "kustomization.yaml"], False),
    ],
)
def test_a_class_that_is_named_a_patch_may_lack_any_required_field(lint, field, files, is_patch):
    lines = node_class().replace("\n    - alias: al2023@latest", " [{alias: al2023@latest}]")
    partial = "".join(line for line in lines.splitlines(True) if field not in line)
    contents = dict(zip(files, [partial, "resources: [patch-class.yaml]\n"], strict=False))
    assert errors(lint(contents)) == ([] if is_patch else [("schema-violation", files[0])])


@pytest.mark.parametrize("line", ["", "apiVersion: karpenter.k8s.io/v1\n"])
def test_a_damaged_api_version_in_a_here_document_is_an_error(lint, line):
    script = f"#!/bin/sh\nkubectl apply -f - <<EOF\n{POOL.replace(API, line)}EOF\n"
    assert errors(lint({"a.sh": script})) == [("schema-violation", "a.sh")]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.yaml", "kind: EC2NodeClass\nspec:\n  amiFamily: [\n"),
        ("a.json", '{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": {'),
    ],
)
def test_what_is_ours_by_its_kind_has_to_parse(lint, path, content):
    assert errors(lint({path: content})) == [("yaml-syntax", path)]


@pytest.mark.parametrize(
    "content",
    [
        POOL.replace(API, '{{ include "header" . }}\n'),
        POOL.replace(API, "apiVersion: #@ data.values.api\n"),
        POOL.replace("24h", "#@ data.values.lifetime"),
        "#@yaml/text-templated-strings\n---\n" + POOL.replace("24h", '"(@= hours @)h"'),
        POOL.replace("\nspec:\n", "\nspec:\n  #@ if a:\n  weight: 1\n  #@ else:\n  weight: 2\n"),
        f"{API}kind: NodePool\nmetadata: {{name: a}}\nstatus: {{conditions: []}}\n",
    ],
)
def test_what_a_template_fills_in_or_a_test_asserts_is_no_damage(lint, content):
    assert errors(lint({"pool.yaml": content})) == []


def test_the_rest_of_a_ytt_template_is_checked(lint):
    content = POOL.replace("24h", "1d").replace("\nspec:\n", "\nspec:\n  weight: #@ weight\n")
    assert errors(lint({"pool.yaml": content})) == [("schema-violation", "pool.yaml")]


def test_a_patch_in_the_group_of_the_classes_is_an_error(lint):
    patch = "apiVersion: karpenter.k8s.aws/v1\nkind: NodePool\nmetadata: {name: a}\n"
    patch += "spec: {template: {spec: {requirements: []}}}\n"
    assert errors(lint({"patches/a.yaml": patch})) == [("schema-violation", "patches/a.yaml")]


def test_user_data_that_is_named_as_yaml_need_not_parse_as_yaml(lint):
    config = node_config("kubelet: {flags: [--container-runtime=remote]}")
    report = lint({"boot.yaml": mime(("application/node.eks.aws", config))})
    assert (report.of("yaml-syntax"), len(report.of("removed-kubelet-flag"))) == ([], 1)
