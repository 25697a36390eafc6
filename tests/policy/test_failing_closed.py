import json

import pytest

from nodevet.policy import evaluator
from tests.support.extras import needs_cel
from tests.support.manifests import node_class, node_pool
from tests.support.policies import settings, verdict
from tests.support.running import run

pytestmark = needs_cel

SPEC = "object.spec.template.spec"
CAP = "object.spec.limits.cpu <= 500"
POOL = node_pool(
    requirements="- {key: a, operator: Exists}\n- {key: b, operator: In, values: [x, null]}",
    template="expireAfter: Never\nterminationGracePeriod: ${GRACE}",
    spec="weight: 0\nlimits: {memory: 8Gi, cpu: null}\ndisruption: {consolidateAfter: 5m}",
)
UNKNOWN = f"{SPEC}.terminationGracePeriod == '1h'"


@pytest.mark.parametrize(
    ("require", "underlined", "field", "remedy"),
    [
        (CAP, "cpu", "`object.spec.limits.cpu` is not set", "`has(object.spec.limits.cpu)`"),
        (f"{SPEC}.a.b.c", "spec", f"`{SPEC}.a` is not set", f"`{SPEC}.?a.b.c.orValue(…)`"),
        (f"!has({SPEC}.a.b)", "spec", f"`{SPEC}.a` is not set", f"`has({SPEC}.a)`"),
        ("object.spec.limits['a/b'] < 1", "limits", "['a/b']`", "`'a/b' in object.spec.limits`"),
        (f"{SPEC}.requirements[2].key == ''", "requirements", "at index 2", "`size("),
        (
            f"{SPEC}.requirements.all(r, r.values != [])",
            "{key: a, operator: Exists}",
            "[0].values`",
            "`has(r.values)`",
        ),
        (
            f"{SPEC}.requirements.map(r, r.values) != []",
            "{key: a, operator: Exists}",
            "[0].values`",
            "`r.?values",
        ),
        (f"{SPEC}.requirements[1].values.all(v, v > '')", "null", "[1]` is null", "`v != null`"),
        ("object.spec.disruption.consolidateAfter < 60", "5m", "After` is text", "`seconds("),
        (
            "quantity(object.spec.limits.memory).startsWith(object.kind)",
            "8Gi",
            "memory` is a number",
            "`type(",
        ),
        ("int(object.spec.limits.memory) > 1", "8Gi", "is not a whole number", "`quantity("),
        (f"duration({SPEC}.expireAfter) < duration('1h')", "Never", "not a duration", "`seconds("),
        ("10 / object.spec.weight > 1", "0", "weight` is zero", "`object.spec.weight != 0`"),
        ("dyn(1).a", "web", "has no field `a`", "`type("),
        ("object.spec.weight", "0", "not true or false", "compare it"),
        ("object.spec.weight.all(x, x)", "0", "not a list or map", "`type("),
        ("object.spec.?replicas.value() > 1", "spec", "replicas` is not set", "`.orValue(…)`"),
        ("{'a': true}[object.metadata.name]", "web", "name` is no key", " in …`"),
        (f"{CAP} && {UNKNOWN}", "cpu", "cpu` is not set", "`has("),
        (f"{UNKNOWN} && {CAP}", "cpu", "cpu` is not set", "`has("),
        (f"{UNKNOWN} ? false : {CAP}", "cpu", "cpu` is not set", "`has("),
        (f"{SPEC}.terminationGracePeriod == object.spec.a", "spec", "a` is not set", "`has("),
    ],
)
def test_a_failure_names_the_field_and_its_test(lint, require, underlined, field, remedy):
    report = lint({"pool.yaml": POOL, **settings(require, severity="error", help="Mend it.")})
    assert report.graded("own") == [("error", underlined)]
    finding = report.one("own")
    assert finding["message"].startswith("NodePool `web`: No. The policy cannot be evaluated")
    assert field in finding["message"]
    assert remedy in finding["message"]
    assert (finding["help"], report.skipped) == ("Mend it.", [])


@pytest.mark.parametrize(
    ("require", "expected"),
    [
        (f"{CAP} || true", "silent"),
        (f"!({CAP} && false)", "silent"),
        (f"{CAP} && false", "fires"),
        (f"{CAP} || {UNKNOWN}", "silent"),
        (f"{UNKNOWN} || {CAP}", "silent"),
        (f"!({UNKNOWN} && {CAP})", "silent"),
        (f"{UNKNOWN} ? true : {CAP}", "silent"),
        (f"{SPEC}.requirements.exists(r, 'x' in r.values)", "silent"),
        (f"{SPEC}.requirements.exists(r, 'y' in r.values)", "fails"),
    ],
)
def test_a_failure_counts_unless_the_rest_may_meet_the_policy(lint, require, expected):
    assert verdict(lint({"pool.yaml": POOL, **settings(require)})) == expected


@pytest.mark.parametrize(
    ("require", "cpu", "expected"),
    [
        (CAP, "'400'", "silent"),
        (CAP, "400000m", "silent"),
        (CAP, "'4000'", "fires"),
        (CAP, "1k", "fires"),
        (CAP, "lots", "fails"),
        ("object.spec.limits.cpu != 0", "'0'", "fires"),
        ("object.spec.limits.cpu in [400]", "'400'", "silent"),
        ("object.spec.limits.cpu == '400'", "400", "silent"),
        ("object.spec.limits.cpu <= '500'", "400", "silent"),
        ("object.spec.limits.cpu <= '500'", "'4000'", "fires"),
        ("quantity(object.spec.limits.cpu) * 2 <= 1", "500m", "silent"),
        (f"{SPEC}.expireAfter <= '720h'", "1", "fires"),
    ],
)
def test_amounts_compare_by_size_however_they_are_written(lint, require, cpu, expected):
    pool = node_pool(template="expireAfter: 2000h", spec=f"limits: {{cpu: {cpu}}}")
    assert verdict(lint({"pool.yaml": pool, **settings(require)})) == expected


def test_a_policy_that_costs_too_much_is_not_met(lint, monkeypatch):
    monkeypatch.setattr(evaluator, "MAX_STEPS", 1000)
    require = "lists.range(50).all(a, lists.range(50).all(b, a + b >= 0))"
    assert "(the limit)" in lint({"a.yaml": POOL, **settings(require)}).one("own")["message"]


def test_at_still_says_where_the_finding_stands(lint):
    report = lint({"pool.yaml": POOL, **settings(CAP, at="metadata.name")})
    assert report.underlined("own") == ["web"]
    assert [one["line"] for one in report.one("own")["related"]] == [18]


@pytest.mark.parametrize(
    "require",
    [
        "quantity(object.spec.tags.a) > 1",
        "{'a': true}[object.spec.tags.a]",
        "object.spec.tags[object.spec.tags.a.lowerAscii()] == ''",
        "object.spec.tags.a > 1",
    ],
)
def test_a_failure_quotes_no_value(lint, require):
    files = {"a.yaml": node_class(spec="tags: {a: hunter2hunter2}")}
    assert "hunter" not in lint(files | settings(require, "EC2NodeClass")).one("own")["message"]


@pytest.mark.parametrize(
    ("require", "expected"),
    [
        ("object.spec.tags.all(k, !k.startsWith('aws:'))", "fires"),
        ("object.spec.tags.exists(k, k == 'team')", "silent"),
        ("!('aws:a' in object.spec.tags) || 'team' in object.spec.tags", "silent"),
        ("!('aws:a' in object.spec.tags) && 'team' in object.spec.tags", "fires"),
        ("size(object.spec.tags) < 2", "fires"),
        ("size(object.spec.tags) > 5", "silent"),
        ("object.spec.tags.filter(k, object.spec.tags[k] == 'x').size() == 0", "fires"),
        ("object.spec.tags.exists_one(k, k != '')", "fires"),
        ("object.spec.role.startsWith('Karpenter')", "fires"),
        ("object.spec.role.startsWith('node-a')", "silent"),
        ("object.spec.role == 'admin'", "fires"),
        ("object.spec.role in ['admin', 'node-a']", "silent"),
        ("!object.spec.userData.contains('curl ')", "fires"),
        ("!object.spec.userData.matches('(?m)^curl')", "fires"),
        ("!object.spec.userData.matches('-o .')", "silent"),
        ("object.spec.userData.contains('wget')", "silent"),
        ("!('vm.a' in node.user_data.sysctls)", "fires"),
        ("node.user_data.sysctls['vm.a'] == '1'", "silent"),
        ("has(node.image.release)", "fires"),
        ("node.image.release >= 'v20250101'", "silent"),
    ],
)
def test_a_placeholder_hides_only_what_rests_on_it(lint, require, expected):
    text = node_class(
        spec="tags: {'aws:a': x, b: '${B}', '${KEY}': c}",
        user_data="#!/bin/bash\ncurl -o $OUT example.com\nsysctl -w vm.a=${A}",
    ).replace("role: node", "role: node-${ENV}")
    assert verdict(lint({"a.yaml": text, **settings(require, "EC2NodeClass")})) == expected


@pytest.mark.parametrize(
    ("require", "expected"),
    [
        ("node.instances.smallest.memory >= quantity('8Gi')", "fires"),
        ("node.instances.smallest.memory >= quantity('1Gi')", "silent"),
        ("!('t3.small' in node.instances.names)", "fires"),
        ("'m5.large' in node.instances.names", "silent"),
        ("node.lifetime < 1", "silent"),
    ],
)
def test_a_known_instance_type_counts_beside_an_unknown_one(lint, require, expected):
    group = """
        variable "more" {}
        resource "aws_eks_node_group" "a" {
          instance_types = ["t3.small", var.more]
        }
    """
    assert (
        verdict(lint({"a.tf": group, **settings(require, ["NodePool", "NodeGroup"])})) == expected
    )


@pytest.mark.parametrize(
    ("arms", "require", "expected"),
    [
        ("limits: {cpu: 400}", CAP, "silent"),
        ("limits: {cpu: 400}", "has(object.spec.limits)", "silent"),
        ("limits: {cpu: 4000}", "object.spec.?limits.cpu.orValue(0) <= 500", "fires"),
        ("weight: 1", "object.metadata.labels.team == 'a'", "fails"),
        ("    terminationGracePeriod: 1h", "node.drain_deadline <= 3600", "silent"),
    ],
)
def test_what_an_undecided_arm_may_supply_is_not_missing(lint, arms, require, expected):
    pool = f"{node_pool()}{{% if large %}}\n  {arms}\n{{% endif %}}\n"
    assert verdict(lint({"pool.yaml.j2": pool, **settings(require)})) == expected


def release(chart, more):
    return (
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: pools}\n"
        f"spec:\n  chart:\n    spec:\n      chart: {chart}\n"
        f"      sourceRef: {{kind: GitRepository, name: flux-system}}\n  {more}\n"
    )


@pytest.mark.parametrize("severity", ["error", "warning"])
@pytest.mark.parametrize(
    ("more", "require", "is_certain"),
    [
        ("values: {}", CAP, True),
        ("valuesFrom: [{kind: Secret, name: a}]", "object.spec.weight < 5", True),
        ("valuesFrom: [{kind: Secret, name: a}]", CAP, False),
    ],
)
def test_only_what_unseen_values_may_mend_is_a_note(lint, severity, more, require, is_certain):
    limits = "{{- with .Values.limits }}\n  limits: {{ toJson . }}\n{{- end }}\n"
    files = {
        "chart/Chart.yaml": "apiVersion: v2\nname: pools\nversion: 1.0.0\n",
        "chart/values.yaml": "limits: {cpu: 4000}\n",
        "chart/templates/pool.yaml": node_pool(spec="weight: 9") + limits,
        "release.yaml": release("./chart", more),
    }
    report = lint(files | settings(require, severity=severity))
    assert report.one("own")["severity"] == (severity if is_certain else "note")


@pytest.mark.parametrize(
    "require", [CAP, "'team' in object.metadata.labels", f"{SPEC}.taints[0].key"]
)
def test_an_unseen_chart_may_supply_anything(lint, require):
    files = {"a.yaml": release("karpenter-pools", "values: {pool: {expireAfter: 1h}}")}
    assert verdict(lint(files | settings("node.lifetime < 1"))) == "fires"
    assert verdict(lint(settings(require))) == "silent"


def test_a_written_default_lowers_no_error(lint):
    pool = node_pool(spec="weight: ${WEIGHT:=1}\nlimits:\n  cpu: ${CPU:=4000}")
    assert (
        lint({"a.yaml": pool, **settings(CAP, severity="error")}).one("own")["severity"] == "error"
    )


def test_a_check_of_the_class_shows_what_it_does_to_its_pools(lint):
    files = {"pool.yaml": node_pool(), "class.yaml": node_class(ami="alias: al2023@v20240729")}
    lint(files | settings("node.packages.containerd.atLeast('1.7.27')"))
    report = json.loads(run("check", "class.yaml", "--select", "own", "--format", "json").stdout)
    assert [one["path"] for one in report["findings"]] == ["pool.yaml"]


@pytest.mark.parametrize(("kind", "lines"), [("NodePool", 1), (["NodePool", "Provisioner"], 0)])
def test_an_older_kind_is_not_passed_in_silence(lint, kind, lines):
    old = "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: a}\n"
    report = lint({"a.yaml": f"{old}spec: {{providerRef: {{name: a}}}}", **settings("false", kind)})
    assert sum("add Provisioner to" in one["reason"] for one in report.skipped) == lines
    assert len(report.of("own")) == 1 - lines


def test_a_pool_in_a_wrong_api_group_has_an_unknown_node(lint):
    pool = node_pool().replace("karpenter.sh/v1", "karpenter.k8s.aws/v1")
    assert verdict(lint({"a.yaml": pool, **settings("node.lifetime < 1")})) == "silent"
    report = lint(settings("node.lifetime < 1 && has(object.spec.weight)", at="node.lifetime"))
    assert report.one("own")["path"] == "a.yaml"
