import pytest

from nodevet.core.platforms import OS
from tests.support.expanding import expanded

SCRIPTS = 'pre_bootstrap_user_data = "al2"\ncloudinit_pre_nodeadm = [{ content = "al2023" }]'
OWN_IMAGE = 'ami_id = "ami-1"'


def eks(version, inputs):
    source = 'source = "terraform-aws-modules/eks/aws"'
    return f'module "eks" {{\n{source}\nversion = "{version}"\n{inputs}\n}}\n'


@pytest.mark.parametrize(
    ("version", "kind", "inputs", "os", "script"),
    [
        ("21.0.0", "eks", "", OS.AL2023, "al2023"),
        ("~> 21.3", "self", OWN_IMAGE, OS.AL2023, "al2023"),
        ("21.0.0", "eks", OWN_IMAGE, None, "al2023"),
        ("21.0.0", "eks", 'platform = "bottlerocket"', OS.AL2023, "al2023"),
        ("~> 20.0", "eks", "", None, "al2"),
        ("~> 20.0", "self", "", OS.AL2, "al2"),
        ("~> 20.0", "eks", 'ami_type = "AL2023_x86_64_STANDARD"', OS.AL2023, "al2023"),
        ("20.8.5", "eks", 'ami_type = "AL2023_x86_64_STANDARD"', OS.AL2023, "al2"),
        ("20.8.5", "eks", 'platform = "al2023"', OS.AL2023, "al2023"),
    ],
)
def test_each_major_has_its_default_type(tmp_path, version, kind, inputs, os, script):
    groups = f"{kind}_managed_node_groups = {{ a = {{\n{inputs}\n{SCRIPTS}\n}} }}"
    (bundle,) = expanded(tmp_path, {"main.tf": eks(version, groups)}).deployments
    (group,) = bundle.node_groups
    assert (group.os, group.user_data[0].text.value.strip()) == (os, script)


@pytest.mark.parametrize(
    ("version", "config", "installed"),
    [
        ("1.9.2", "{}", "0.30.0"),
        ("1.16.3", "{}", "0.35.0"),
        ("~> 1.16.0", "{}", "0.37.0"),
        ("~> 1.16", "{}", "0.37"),
        ("1.20.0", '{ chart_version = "1.5.0" }', "1.5.0"),
        ("1.20.0", '{ repository = "oci://example.com" }', None),
        ("1.20.0", "data.external.a.result", None),
        ("1.99.0", "{}", None),
        ("~> 2.0", "{}", None),
    ],
)
def test_the_add_ons_module_installs_its_default(tmp_path, version, config, installed):
    written = eks(version, f"enable_karpenter = true\nkarpenter = {config}")
    written = written.replace("terraform-aws-modules/eks", "aws-ia/eks-blueprints-addons")
    (bundle,) = expanded(tmp_path, {"main.tf": written}).deployments
    assert [one.version.string for one in bundle.releases] == [installed]


GROUPS = "eks_managed_node_groups = { a = {} }\n"
VARIABLE = 'variable "minor" {\ntype = string\ndefault = 1.30\n}\n'


@pytest.mark.parametrize(
    ("written", "underlined"),
    [
        (eks("20.31.0", f"{GROUPS}cluster_version = 1.30"), ["1.30"]),
        (eks("21.0.0", f"{GROUPS}kubernetes_version = var.minor") + VARIABLE, ["1.30"]),
        ('resource "aws_eks_node_group" "a" {\nversion = 1.30\n}', ["1.30"]),
        ('resource "aws_eks_node_group" "a" {\nversion = 1.30\ncount = 0\n}', []),
        (eks("20.31.0", f'{GROUPS}cluster_version = "1.30"'), []),
        (eks("20.31.0", f"{GROUPS}cluster_version = 1.31"), []),
    ],
)
def test_a_version_that_loses_its_zero_is_an_error(lint, written, underlined):
    assert lint({"main.tf": written}).underlined("does-not-render") == underlined
