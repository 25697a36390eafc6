import json
import sys

import pytest

from nodevet.core import cel
from nodevet.resolve.nodes import model
from tests.support.extras import needs_cel
from tests.support.manifests import node_class, node_pool
from tests.support.policies import settings, verdict
from tests.support.running import run, write_files
from tests.support.shared import REPOSITORY

pytestmark = needs_cel

EXAMPLES = REPOSITORY / "examples" / "policies"
SPEC = "object.spec.template.spec"
REQUIREMENTS = """
- {key: topology.kubernetes.io/zone, operator: In, values: ["${ZONE}"]}
- {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
"""
PARTLY_KNOWN = node_pool(
    requirements=REQUIREMENTS,
    template="expireAfter: ${TTL}",
    spec='weight: 5\nlimits: {cpu: 10, "${RESOURCE}": 1}\ndisruption: {consolidateAfter: null}',
)


@pytest.mark.parametrize(
    ("require", "expected"),
    [
        ("object.spec.weight == 5", "silent"),
        ("object.spec.weight > 5", "fires"),
        (f"{SPEC}.expireAfter == '1h'", "silent"),
        (f"{SPEC}.expireAfter != '${{TTL}}'", "silent"),
        (f"{SPEC}.?expireAfter.orValue('') == '1h'", "silent"),
        ("object.?spec.template.spec.expireAfter.orValue('') == '1h'", "silent"),
        (f"{SPEC}.expireAfter == '1h' && object.spec.weight > 5", "fires"),
        (f"{SPEC}.expireAfter == '1h' || object.spec.weight > 5", "silent"),
        (f"has({SPEC}.expireAfter)", "silent"),
        (f"!has({SPEC}.expireAfter)", "fires"),
        (f"cel.bind(s, {SPEC}, s.expireAfter == '1h')", "silent"),
        (f"cel.bind(s, {SPEC}, has(s.taints))", "fires"),
        (f"(true ? {SPEC} : {{}}).size() > 9", "fires"),
        (f"{{'a': {SPEC}}}.a.?expireAfter.hasValue()", "silent"),
        ("has(object.spec.limits.memory)", "silent"),
        ("'memory' in object.spec.limits", "silent"),
        ("['memory'].all(k, k in object.spec.limits)", "silent"),
        ("object.spec.limits.memory > 1", "silent"),
        ("size(object.spec.limits) > 1", "silent"),
        ("object.spec.limits == {}", "fires"),
        ("object.spec.limits == {'cpu': 10}", "silent"),
        ("object.spec.limits.exists(k, k == 'memory')", "silent"),
        ("object.spec.limits['cpu'] > 10", "fires"),
        ("has(object.spec.disruption.consolidateAfter)", "fires"),
        (f"{SPEC}.requirements.exists(r, 'a' in r.values)", "silent"),
        (f"{SPEC}.requirements[0].values == ['a']", "silent"),
        (f"{SPEC}.requirements[1].values == ['a']", "fires"),
        (f"{SPEC}.requirements.all(r, !('spot' in r.values))", "fires"),
        (f"{SPEC}.requirements.filter(r, 'type' in r.key.split('-'))[0].values == []", "fires"),
        (f"{SPEC}.requirements.map(r, r.values).exists(v, 'a' in v)", "silent"),
        (f"{SPEC}.requirements.exists(r, r.key == 'team')", "fires"),
        ("object.metadata.labels.team == 'a'", "fails"),
        ("object.spec.weight.startsWith('a')", "fails"),
        ("object.spec.weight", "fails"),
        ("quantity(object.metadata.name) > 1", "fails"),
        ("object.metadata.name.atLeast('1')", "fails"),
        ("'1.2.3'.within(object.metadata.name)", "fails"),
        ("'1.7.27'.within('>=1.7.9,<2') && quantity('1k') == 1000", "silent"),
        ("seconds('Never') < seconds('1h30m')", "fires"),
        ("node.lifetime < 1", "silent"),
        ("node.packages.containerd.atLeast('9')", "silent"),
        ("node.drain_deadline < 1", "fires"),
        ("node.name != 'web'", "fires"),
    ],
)
def test_only_known_values_decide(lint, require, expected):
    assert verdict(lint({"pool.yaml": PARTLY_KNOWN, **settings(require)})) == expected


@pytest.mark.parametrize(
    ("require", "expected"),
    [("has(object.spec.limits)", "silent"), ("object.spec.weight > 5", "fires")],
)
def test_a_patch_is_judged_only_by_what_it_sets(lint, require, expected):
    patch = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: a}\nspec: {weight: 5}\n"
    assert verdict(lint({"patch.yaml": patch, **settings(require)})) == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((), "silent"),
        (("--kubernetes-version", "1.33"), "silent"),
        (("--kubernetes-version", "1.29"), "fires"),
    ],
)
def test_versions_that_may_be_either_decide_nothing(lint, arguments, expected):
    files = {"a.yaml": node_pool(), "b.yaml": node_class(ami="alias: al2023@v20251108")}
    report = lint(files | settings("node.packages.containerd.atLeast('2')"), *arguments)
    assert verdict(report) == expected


@pytest.mark.parametrize(
    ("at", "underlined"),
    [
        ("spec.weight", "5"),
        ("object.spec.limits", "limits"),
        ("spec.template.spec.taints", "spec"),
        ("spec.template.spec.requirements[1].values[0]", "spot"),
        ("spec.limits['cpu']", "10"),
        ("node.lifetime", "${TTL}"),
        ("node.image.os", "web"),
    ],
)
def test_a_finding_stands_where_the_policy_says(lint, at, underlined):
    report = lint({"pool.yaml": PARTLY_KNOWN, **settings("false", at=at)})
    assert report.underlined("own") == [underlined]


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        (
            "require: objct.spec == 1",
            "5: policy `own`: unknown name `objct`; did you mean `object`?",
        ),
        ("require: |\n    true &&\n    node.pakages == 1", "7: policy `own`: unknown field"),
        ("require: |\n    true &&\n    true ) ", "7: policy `own`: syntax error"),
        ("require: node.packages.contanerd == 1", "did you mean `containerd`?"),
        ("require: has(object.spec.limts)", "did you mean `limits`?"),
        (f"require: {SPEC}.requirements.all(r, r.?valeus.hasValue())", "did you mean `values`?"),
        ("require: node.name.atleast('1')", "did you mean `atLeast`?"),
        ("require: |\n    true &&\n    quantity('8GB') > 1", "7: policy `own`: `quantity` needs"),
        ("require: node.lifetime < seconds('1d')", "which `1d` is not"),
        ("require: duration('1d') > duration('1h')", "`duration` needs a duration"),
        ("require: node.packages.runc.atLeast('banana')", "`atLeast` needs a version"),
        ("require: node.packages.runc.within('~>1')", "`within` needs a range"),
        ("require: object.spec.all(key, key.matches('['))", "`matches` needs a regular"),
        ("require: size([node.name.find('(')]) > 0", "`find` needs a regular"),
        ("require: object.?spec", "`require` must give true or false"),
        ("require: 1 + 1", "5: policy `own`: `require` must give true or false"),
        ("require: 'true'\n  at: metdata.name", "6: policy `own`: unknown field of `object`"),
        ("require: 'true'\n  at: a..b", "6: policy `own`: `at` must be a path"),
        (f"require: {'(' * 5000}true{')' * 5000}", "5: policy `own`"),
        (f"require: object{'.a' * 5000}", "5: policy `own`"),
    ],
    ids=lambda value: value[:40],
)
def test_a_policy_that_does_not_compile_ends_the_run(project, policy, said):
    text = f"policies:\n- id: own\n  kind: NodePool\n  message: No.\n  {policy}\n"
    write_files(project, {".nodevet.yaml": text})
    done = run("check")
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith("nodevet: .nodevet.yaml:")
    assert said in done.stderr


@pytest.mark.parametrize(
    ("kind", "require", "said"),
    [
        ("Nodepool", "true", "did you mean `NodePool`?"),
        (["NodePool", "NodeGroup"], "has(object.spec)", "`NodeGroup` has no `object`"),
        ("NodeOverlay", "node.name == ''", "`NodeOverlay` has no `node`"),
        ("NodeGroup", "node.lifetime < 1", "`NodeGroup` has no `node.lifetime`"),
        ("EC2NodeClass", "node.instances.total > 1", "`EC2NodeClass` has no `node.instances`"),
    ],
)
def test_a_kind_must_have_what_the_policy_reads(project, kind, require, said):
    write_files(project, settings(require, kind))
    done = run("check")
    assert done.exit_code == 2
    assert said in done.stderr


def test_without_the_extra_it_says_how_to_install_it(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "cel_expr_python", None)
    monkeypatch.setattr(cel, "_environment", cel._environment.__wrapped__)
    write_files(project, settings("true"))
    done = run("check")
    assert done.exit_code == 2
    assert "`cel` extra" in done.stderr


def test_a_failure_hides_no_other_finding(lint):
    pools = f"{node_pool('a')}---\n{node_pool('b', ref='gone')}"
    report = lint({"a.yaml": pools, "b.yaml": node_class(), **settings("object.spec.weight > 1")})
    assert report.underlined("dangling-nodeclass-ref") == ["gone"]
    assert (report.underlined("own"), report.skipped) == (["spec", "spec"], [])


def test_only_the_sections_that_are_read_are_worked_out(lint, monkeypatch):
    monkeypatch.delattr(model, "Inventory")
    report = lint({"a.yaml": node_pool(), "b.yaml": node_class(), **settings("node.lifetime < 1")})
    assert report.one("own")["message"] == (
        "NodePool `web`: No. Here `node.lifetime` is `720h (30 days)`."
    )


def test_a_policy_is_a_rule_like_any_other(lint):
    excused = f"# nodevet: ignore[own] why not\n{node_pool('b')}"
    report = lint(
        {"a.yaml": node_pool("a"), "b.yaml": excused, **settings("false", severity="error")}
    )
    assert report.graded("own") == [("error", "a")]
    sarif = json.loads(run("check", "--select", "own", "--format", "sarif").stdout)["runs"][0]
    assert [rule["id"] for rule in sarif["tool"]["driver"]["rules"]] == ["own"]
    assert "No." in run("explain", "own").stdout
    assert run("baseline").exit_code == 0
    assert lint({"c.yaml": node_pool("c")}).underlined("own") == ["c"]


BAD = {
    "pool.yaml": node_pool(
        template="expireAfter: 2000h", spec="disruption: {budgets: [{nodes: '0'}]}"
    ),
    "class.yaml": node_class(
        ami="alias: al2023@v20240729",
        spec="blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}}]",
        user_data="#!/bin/bash\nwget https://example.com/a",
    ),
}
GOOD = {
    "pool.yaml": node_pool(
        "web\n  labels: {team: a}",
        requirements="- {key: karpenter.k8s.aws/instance-memory, operator: Gt, values: ['8191']}",
        spec="limits: {cpu: '100'}",
    ),
    "class.yaml": node_class(
        ami="alias: al2023@v20251108",
        spec="blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {encrypted: true}}]",
        user_data="apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
        "spec: {kubelet: {config: {podPidsLimit: 4096}}}",
    ),
}


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.name)
def test_each_example_tells_bad_from_good(lint, example):
    text = example.read_text()
    ids = [line.split()[-1] for line in text.splitlines() if "- id:" in line]
    select = ("--select", ",".join(ids))
    bad = lint({**BAD, ".nodevet.yaml": text}, *select)
    assert sorted(one["rule"] for one in bad.findings) == sorted(ids)
    good = lint(GOOD, *select)
    assert (good.findings, good.skipped) == ([], [])


def test_a_node_group_is_judged_by_its_node(lint):
    group = """
        resource "aws_eks_node_group" "workers" {
          ami_type        = "AL2023_x86_64_STANDARD"
          release_version = "1.30.2-20240729"
          instance_types  = ["t3.small"]
        }
    """
    text = (EXAMPLES / "software.yaml").read_text()
    finding = lint({"main.tf": group, ".nodevet.yaml": text}).one("recent-containerd")
    assert (finding["line"], finding["object"]) == (3, "NodeGroup/workers")
