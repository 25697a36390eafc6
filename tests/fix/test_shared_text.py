"""Text that templates, anchors and overlays give to more than one place."""

from textwrap import indent

import pytest

from tests.support.fixing import changed_lines
from tests.support.manifests import node_class, node_pool

CHART = "apiVersion: v2\nname: nodes\nversion: 1.0.0\n"
BASE = {"base/pool.yaml": node_pool(), "base/kustomization.yaml": "resources: [pool.yaml]"}
SETS_LIFETIME = """
patches:
  - target: {kind: NodePool}
    patch: '- {op: add, path: /spec/template/spec/expireAfter, value: 24h}'
"""


def overlays(prod="", dev=""):
    return {
        f"{name}/kustomization.yaml": f"resources: [../base]\n{more}"
        for name, more in (("prod", prod), ("dev", dev))
    }


def test_a_base_is_fixed_once_if_its_overlays_agree(mend):
    assert mend("missing-node-ttl", BASE | overlays()) == ["+      expireAfter: 720h"]


def test_a_base_is_fixed_if_an_overlay_overrides_the_field_anyway(mend):
    files = BASE | overlays(prod=SETS_LIFETIME)
    assert mend("missing-node-ttl", files, safe_only=True) == ["+      expireAfter: 720h"]


def test_a_base_is_left_if_the_rule_is_off_for_one_overlay(project):
    settings = {".nodevet.yaml": "overrides: [{paths: [prod/**], rules: {missing-node-ttl: off}}]"}
    assert changed_lines(project, BASE | overlays() | settings) == []


def test_a_base_is_left_if_its_overlays_need_different_releases(mend):
    versions = (("prod", "1.26"), ("dev", "1.32"))
    entries = (
        f"- {{paths: [{name}/**], kubernetes-version: '{minor}'}}" for name, minor in versions
    )
    files = {"base/pool.yaml": node_class(), ".nodevet.yaml": "\n".join(["overrides:", *entries])}
    assert mend("floating-ami", BASE | overlays() | files) == []


@pytest.mark.parametrize(
    ("template", "changes"),
    [
        ("{{ .Values.ttl }}", ["-ttl: 7d", "+ttl: 168h"]),
        ("{{ .Values.ttl | quote }}", ["-ttl: 7d", "+ttl: 168h"]),
        ("{{ .Values.days }}d", []),
        ('{{ .Values.other | default "7d" }}', []),
    ],
)
def test_a_chart_value_is_fixed_only_where_it_is_written_out(mend, template, changes):
    files = {
        "Chart.yaml": CHART,
        "values.yaml": "ttl: 7d\ndays: 7\n",
        "templates/pool.yaml": node_pool(template=f"expireAfter: {template}"),
    }
    assert mend("schema-violation", files) == changes


def test_a_value_that_also_fills_a_hashed_field_is_unsafe(mend):
    uses = {
        "template": "taints: [{key: a, effect: NoSchedule, value: {{ .Values.wait }} }]",
        "spec": "disruption:\n  consolidateAfter: {{ .Values.wait }}",
    }
    files = {"Chart.yaml": CHART, "values.yaml": "wait: 1d", "templates/a.yaml": node_pool(**uses)}
    assert mend("schema-violation", files, safe_only=True) == []
    assert mend("schema-violation", files) == ["-wait: 1d", "+wait: 24h"]


def test_nothing_is_added_to_a_chart_template(mend):
    files = {"Chart.yaml": CHART, "templates/pool.yaml": node_pool("{{ .Release.Name }}")}
    assert mend("missing-node-ttl", files) == []


def test_yaml_in_terraform_is_fixed_and_hcl_is_not_taken_for_yaml(mend):
    files = {
        "main.tf": 'resource "kubectl_manifest" "a" {\n  yaml_body = <<-YAML\n'
        + indent(node_pool("a"), "    ")
        + """  YAML\n}\nresource "kubectl_manifest" "b" {
  yaml_body = yamlencode({
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = "b" }
    spec = { template = { spec = {
      nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "default" }
      requirements = []
    } } }
  })
}
"""
    }
    assert mend("missing-node-ttl", files) == ["+          expireAfter: 720h"]


@pytest.mark.parametrize(("other", "count"), [("*time", 0), ("1h", 2)])
def test_a_value_that_an_alias_repeats_is_left(mend, other, count):
    pool = node_pool(
        template="expireAfter: &time 7d", spec=f"disruption:\n  consolidateAfter: {other}"
    )
    assert len(mend("schema-violation", {"a.yaml": pool})) == count


def test_a_default_inside_a_placeholder_is_left(mend):
    assert mend("schema-violation", {"a.yaml": node_pool(template="expireAfter: ${TTL:=7d}")}) == []
