"""Manifests and Helm releases."""

import pytest

from tests.support.expanding import expanded, used_as
from tests.support.manifests import node_pool

POOLS = "---\n".join(node_pool(name, template="expireAfter: ${ttl}") for name in ("a", "b"))
APPLY = 'resource "kubectl_manifest" "all" {{\nfor_each = {}\nyaml_body = each.value\n}}\n'
RENDERED = 'templatefile("pools/all.yaml", { ttl = "Never" })'


@pytest.mark.parametrize(
    "content",
    [
        APPLY.format("data.kubectl_path_documents.all.manifests")
        + 'data "kubectl_path_documents" "all" {\n'
        + 'pattern = "${path.module}/pools/*.yaml"\nvars = { ttl = "Never" }\n}',
        APPLY.format("toset(data.kubectl_file_documents.all.documents)")
        + f'data "kubectl_file_documents" "all" {{ content = {RENDERED} }}',
        APPLY.format(f'toset(split("---", {RENDERED}))'),
        APPLY.format('{ for f in fileset("pools", "*.yaml") : f => ' + RENDERED + " }"),
        APPLY.format(
            f"{{ for i, m in provider::kubernetes::manifest_decode_multi({RENDERED}) :"
            " i => yamlencode(m) }"
        ),
    ],
    ids=["path documents", "file documents", "split", "fileset", "decode"],
)
def test_a_finding_stands_at_the_argument_that_fills_a_template(lint, content):
    report = lint({"main.tf": content, "pools/all.yaml": POOLS})
    assert set(report.places("missing-node-ttl")) == {("main.tf", "Never")}
    assert (report.summary["objects"], report.summary["errors"], report.skipped) == (2, 0, [])


def test_a_fault_in_rendered_yaml_is_an_error_unless_an_unknown_may_cause_it(lint):
    def manifest(line):
        body = f"apiVersion: karpenter.sh/v1\nkind: NodePool\n{line}\n  spec: []\n"
        return f'resource "kubectl_manifest" "a" {{\nyaml_body = <<E\n{body}E\n}}'

    report = lint({"a/main.tf": manifest("x: 1"), "b/main.tf": manifest("x: 1\n${var.x}")})
    assert [finding["path"] for finding in report.of("yaml-syntax")] == ["a/main.tf"]
    assert {one["path"] for one in report.skipped} == {"b/main.tf"}


CLASS = """
variable "role" {{ default = null }}
locals {{
  role = {role}
  head = {{
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = {{ name = "a" }}
  }}
  spec = {{
    amiSelectorTerms           = [{{ alias = "al2023@latest" }}]
    subnetSelectorTerms        = [{{ id = "subnet-1" }}]
    securityGroupSelectorTerms = [{{ id = "sg-1" }}]
  }}
  whole = yamlencode(merge(local.head, {{ spec = local.spec }}))
}}
resource "kubectl_manifest" "class" {{
  yaml_body = {body}
}}
"""


@pytest.mark.parametrize(("role", "errors"), [("var.role", 0), ("data.a.b.c", 0), ("null", 1)])
@pytest.mark.parametrize(
    "body",
    [
        '"${local.whole}%{ if local.role != null }  role: ${local.role}%{ endif }"',
        "yamlencode(merge(local.head, {\n"
        "spec = merge(local.spec, local.role != null ? { role = local.role } : {})\n}))",
    ],
    ids=["template", "object"],
)
def test_a_field_that_the_user_may_switch_on_is_not_missing(lint, body, role, errors):
    report = lint({"main.tf": CLASS.format(role=role, body=body)})
    assert report.summary["errors"] == errors
    assert report.underlined("floating-ami")


def test_the_kubernetes_provider_converts_values_to_their_fields_types(lint):
    content = """
        resource "kubernetes_manifest" "pool" {
          manifest = {
            apiVersion = "karpenter.sh/v1"
            kind       = "NodePool"
            metadata   = { name = "web", labels = { spot = true } }
            spec = {
              weight = "10"
              template = { spec = {
                taints       = null
                nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "a" }
                requirements = [
                  { key = "karpenter.k8s.aws/instance-cpu", operator = "In", values = [4, 8] },
                ]
              } }
            }
          }
        }
    """
    summary = lint({"main.tf": content}).summary
    assert (summary["objects"], summary["errors"]) == (1, 0)


def test_a_class_takes_the_mime_of_a_cloudinit_config(lint):
    content = """
        data "cloudinit_config" "boot" {
          gzip          = false
          base64_encode = false
          part { content = file("boot.sh") }
        }
        resource "kubectl_manifest" "class" {
          yaml_body = yamlencode({
            apiVersion = "karpenter.k8s.aws/v1"
            kind       = "EC2NodeClass"
            metadata   = { name = "a" }
            spec = merge(var.rest, {
              amiFamily = "AL2"
              userData  = data.cloudinit_config.boot.rendered
            })
          })
        }
    """
    report = lint({"main.tf": content, "boot.sh": "#!/bin/bash\nyum update -y\n"})
    assert [path for path, _ in report.places("unpinned-package-upgrade")] == ["boot.sh"]
    assert report.summary["errors"] == 0


@pytest.mark.parametrize(
    "settings",
    [
        """
        dynamic "set" {
          for_each = { replicas = 1 }
          iterator = one
          content {
            name  = one.key
            value = one.value
          }
        }
        set {
          name  = "settings.clusterName"
          value = "007"
          type  = "string"
        }
        set_sensitive {
          name  = "token"
          value = "hunter2"
        }
        """,
        """
        set = [
          { name = "replicas", value = "1" },
          { name = "settings.clusterName", value = "007", type = "string" },
        ]
        set_sensitive = [{ name = "token", value = "hunter2" }]
        """,
    ],
    ids=["provider 2", "provider 3"],
)
def test_a_release_merges_values_and_settings(tmp_path, settings):
    content = f"""
        locals {{ version = "1.8.2" }}
        resource "helm_release" "it" {{
          chart   = "oci://public.ecr.aws/karpenter/karpenter"
          version = local.version
          values  = [file("values.yaml"), yamlencode({{ logLevel = "debug" }})]
          {settings}
        }}
        resource "helm_release" "other" {{ chart = "ingress-nginx" }}
    """
    expansion = expanded(tmp_path, {"main.tf": content, "values.yaml": "replicas: 3\nlogLevel: a"})
    (release,) = expansion.deployments[0].releases
    assert (release.chart, release.version.string, release.partial) == ("karpenter", "1.8.2", False)
    assert release.values.plain() == {
        "replicas": 1,
        "logLevel": "debug",
        "settings": {"clusterName": "007"},
        "token": None,
    }
    assert "values.yaml" in used_as(expansion)


def test_a_local_chart_is_rendered_with_the_releases_values(lint):
    files = {
        "infra/main.tf": """
            resource "helm_release" "pools" {
              chart = "${path.module}/../chart"
              set   = [{ name = "ttl", value = "Never" }]
            }
        """,
        "chart/Chart.yaml": "apiVersion: v2\nname: pools\nversion: 1.0.0",
        "chart/values.yaml": "ttl: 1h",
        "chart/templates/pool.yaml": node_pool(template="expireAfter: {{ .Values.ttl }}"),
    }
    assert lint(files).places("missing-node-ttl") == [("infra/main.tf", "Never")]


@pytest.mark.parametrize(
    ("source", "inputs", "versions"),
    [
        (
            "aws-ia/eks-blueprints-addons/aws",
            'enable_karpenter = true\nkarpenter = { chart_version = "1.2.1" }',
            ["1.2.1"],
        ),
        ("aws-ia/eks-blueprints-addons/aws", "enable_karpenter = true", [None]),
        ("aws-ia/eks-blueprints-addons/aws", 'karpenter = { chart_version = "1.2.1" }', []),
        ("cloudposse/helm-release/aws", 'chart = "karpenter"\nchart_version = "1.3.0"', ["1.3.0"]),
        (
            "terraform-module/release/helm",
            'app = { chart = "karpenter", version = "1.4.0" }',
            ["1.4.0"],
        ),
    ],
)
def test_modules_install_karpenter(tmp_path, source, inputs, versions):
    content = f'module "it" {{\nsource = "{source}"\nversion = "9.9.9"\n{inputs}\n}}'
    releases = [r for b in expanded(tmp_path, {"main.tf": content}).deployments for r in b.releases]
    assert [release.version.string for release in releases] == versions
    assert all(release.partial for release in releases)
