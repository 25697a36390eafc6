"""Ignore comments in whole scans, above all where the text was written in another file."""

import pytest

from tests.support.manifests import node_class, node_pool
from tests.support.samples import TTL, UPGRADE, immortal_pool

IGNORE = f"# nodevet: ignore[{TTL}] holds the database"


def test_an_ignore_hides_only_its_rule_and_is_counted(lint):
    report = lint({"a.yaml": immortal_pool(comment=f" {IGNORE}"), "b.yaml": immortal_pool("b")})
    assert report.one(TTL)["path"] == "b.yaml"
    assert report.summary["suppressed"] == 1


def test_an_ignore_on_the_name_does_not_cover_the_object(lint):
    assert lint({"a.yaml": immortal_pool(f"web {IGNORE}")}).of(TTL)


@pytest.mark.parametrize(
    ("above", "hidden"),
    [
        ("apiVersion", True),
        ("spec:\n  template", True),
        ("      expireAfter", True),
        ("metadata", False),
    ],
)
def test_an_ignore_in_a_template_covers_what_the_values_put_there(lint, above, hidden):
    template = node_pool(template="expireAfter: {{ .Values.ttl }}")
    files = {
        "chart/Chart.yaml": "{apiVersion: v2, name: pools, version: 1.0.0}",
        "chart/values.yaml": "ttl: Never",
        "chart/templates/pool.yaml": template.replace(above, f"{IGNORE}\n{above}", 1),
    }
    report = lint(files)
    assert bool(report.of(TTL)) != hidden
    assert bool(report.of("unused-ignore")) != hidden


def test_an_ignore_in_one_overlay_leaves_the_finding_to_the_others(lint):
    patch = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec: {weight: 1}"
    files = {
        "base/pool.yaml": immortal_pool(),
        "base/kustomization.yaml": "resources: [pool.yaml]",
        "dev/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]",
        "dev/patch.yaml": f"{IGNORE}\n{patch}",
        "prod/kustomization.yaml": "resources: [../base]",
    }
    report = lint(files)
    assert report.one(TTL)["message"].endswith("It affects `prod`.")
    assert not report.of("unused-ignore")


@pytest.mark.parametrize(
    ("above", "hidden"), [("resource", True), ("  user_data", True), ("  image_id", False)]
)
@pytest.mark.parametrize("alone", [False, True])
def test_an_ignore_in_terraform_covers_the_script_that_it_loads(lint, above, hidden, alone):
    template = (
        'resource "aws_launch_template" "nodes" {\n  image_id = var.ami\n'
        '  user_data = filebase64("${path.module}/boot.sh")\n}\n'
    )
    if not alone:
        template += 'resource "aws_eks_node_group" "a" {\n'
        template += "  launch_template { id = aws_launch_template.nodes.id }\n}\n"
    files = {
        "main.tf": template.replace(above, f"# nodevet: ignore[{UPGRADE}] audit\n{above}", 1),
        "boot.sh": "#!/bin/bash\nyum update -y\n/etc/eks/bootstrap.sh shop\n",
    }
    assert bool(lint(files).of(UPGRADE)) != hidden


@pytest.mark.parametrize(("comment", "hidden"), [(IGNORE, True), ("", False)])
def test_an_ignore_above_a_resource_covers_what_a_variable_puts_there(lint, comment, hidden):
    pool = node_pool(template="expireAfter: ${var.ttl}")
    resource = f'resource "kubectl_manifest" "pool" {{\n  yaml_body = <<YAML\n{pool}YAML\n}}\n'
    files = {"main.tf": f"{comment}\n{resource}", "v.tf": 'variable "ttl" { default = "Never" }'}
    assert bool(lint(files).of(TTL)) != hidden


def test_an_ignore_inside_user_data_covers_its_command(lint):
    script = f"#!/bin/bash\n# nodevet: ignore[{UPGRADE}]\nyum update -y\ndnf upgrade -y\n"
    (left,) = lint({"class.yaml": node_class(user_data=script)}).underlined(UPGRADE)
    assert "dnf" in left
