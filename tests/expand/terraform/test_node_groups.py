"""Which hosts are nodes, and what they boot."""

import pytest

from nodevet.core.platforms import OS, Launcher
from nodevet.expand.targets import Use
from tests.support.expanding import expanded, used_as

UPGRADE = "#!/bin/bash\nyum update -y\n"
EKS = "terraform-aws-modules/eks/aws"
ALL_INPUTS = """
    pre_bootstrap_user_data  = "pre"
    post_bootstrap_user_data = "post"
    bootstrap_extra_args     = "args"
    cloudinit_pre_nodeadm    = [{ content = "first", content_type = "text/x-shellscript" }]
    cloudinit_post_nodeadm   = [{ content = "last" }]
"""
CALL = "/etc/eks/bootstrap.sh ? args"


def module(source, inputs, version="~> 20.0"):
    return f'module "it" {{\nsource = "{source}"\nversion = "{version}"\n{inputs}\n}}\n'


def groups(folder, content, **files):
    bundles = expanded(folder, {"main.tf": content, **files}).deployments
    return [group for bundle in bundles for group in bundle.node_groups]


def pieces(group):
    return [piece.text.value.replace("\uf8f0", "?") for piece in group.user_data]


@pytest.mark.parametrize(
    ("kind", "version", "inputs", "os", "expected"),
    [
        ("eks", "20.31.0", 'ami_type = "AL2_x86_64"', OS.AL2, ["pre"]),
        (
            "eks",
            "20.31.0",
            'ami_type = "AL2_x86_64"\nenable_bootstrap_user_data = true',
            OS.AL2,
            ["pre", CALL, "post"],
        ),
        ("eks", "20.31.0", 'ami_type = "AL2023_x86_64_STANDARD"', OS.AL2023, ["first"]),
        ("eks", "20.31.0", 'ami_type = "BOTTLEROCKET_x86_64"', OS.BOTTLEROCKET, ["args"]),
        ("eks", "20.31.0", "ami_type = var.type", None, ["first", "pre"]),
        ("eks", "20.31.0", "use_custom_launch_template = false", None, []),
        ("eks", "~> 21.0", "", OS.AL2023, ["first"]),
        ("eks", ">= 19, < 20", 'ami_type = "AL2023_x86_64_STANDARD"', OS.AL2023, ["pre"]),
        ("self", "~> 19.0", "", OS.AL2, ["pre", CALL, "post"]),
        (
            "self",
            "~> 19.0",
            'platform = "bottlerocket"',
            OS.BOTTLEROCKET,
            ["[settings.kubernetes]\nargs"],
        ),
        ("self", "~> 19.0", 'platform = "windows"', OS.WINDOWS, ["pre", "post"]),
        ("self", "~> 21.0", "", OS.AL2023, ["first", "last"]),
    ],
)
def test_the_eks_module_uses_the_inputs_of_the_groups_os(
    tmp_path, kind, version, inputs, os, expected
):
    name = f"{kind}_managed_node_group"
    given = f"{name}_defaults = {{{ALL_INPUTS}}}\n{name}s = {{ web = {{\n{inputs}\n}} }}"
    (group,) = groups(tmp_path, module(EKS, given, version))
    assert (group.name, group.os, pieces(group)) == ("web", os, expected)
    assert group.launcher is (Launcher.EKS if kind == "eks" else Launcher.SELF_MANAGED)
    assert group.launcher_bootstraps is (CALL not in expected)


@pytest.mark.parametrize(
    ("source", "inputs", "expected"),
    [
        (f"{EKS}//modules/eks-managed-node-group", 'pre_bootstrap_user_data = "a"', ["a"]),
        (
            "git::https://example.org/wrapper",
            'eks_managed_node_groups = { a = { pre_bootstrap_user_data = "a" } }',
            ["a"],
        ),
        (
            EKS,
            "eks_managed_node_groups = var.all\n"
            'eks_managed_node_group_defaults = { pre_bootstrap_user_data = "a" }',
            ["a"],
        ),
        (
            EKS,
            'worker_groups = [{ additional_userdata = "b" }]\n'
            'workers_group_defaults = { pre_userdata = "a" }',
            ["a", "/etc/eks/bootstrap.sh ?", "b"],
        ),
        (EKS, 'node_groups = { a = { create_launch_template = true, pre_userdata = "a" } }', ["a"]),
        (EKS, 'node_groups = { a = { pre_userdata = "a" } }', []),
        (
            "cloudposse/eks-node-group/aws",
            'before_cluster_joining_userdata = ["a", "b"]\nkubelet_additional_options = ["--x"]',
            ["a\nb", '/etc/eks/bootstrap.sh ? --kubelet-extra-args "--x"'],
        ),
        (
            "cloudposse/eks-node-group/aws",
            'before_cluster_joining_userdata = ["a"]\n'
            'userdata_override_base64 = [base64encode("b")]',
            ["b"],
        ),
        (
            "github.com/aws-ia/terraform-aws-eks-blueprints?ref=v4.32.1",
            "managed_node_groups = { a = { create_launch_template = true,"
            ' pre_userdata = "a", post_userdata = "b" } }',
            ["a", "b"],
        ),
    ],
)
def test_other_modules_and_versions(tmp_path, source, inputs, expected):
    assert [pieces(group) for group in groups(tmp_path, module(source, inputs))] == [expected]


def test_a_template_of_ones_own_gets_the_modules_variables(tmp_path):
    inputs = 'user_data_template_path = "${path.module}/own.tpl"\npre_bootstrap_user_data = "a"'
    template = "${pre_bootstrap_user_data}|${post_bootstrap_user_data}|${cluster_name}"
    (group,) = groups(tmp_path, module(EKS, inputs), **{"own.tpl": template})
    assert pieces(group) == ["a||?"]


@pytest.mark.parametrize(
    ("version", "inputs", "is_pinned"),
    [
        ("~> 20.0", "", True),
        ("~> 20.0", "use_latest_ami_release_version = true", False),
        ("~> 21.0", "", False),
        ("~> 21.0", "use_latest_ami_release_version = false", True),
    ],
)
def test_a_release_counts_only_if_the_module_uses_it(tmp_path, version, inputs, is_pinned):
    pin = 'ami_release_version = "1.30.0-20240703"'
    given = f"eks_managed_node_groups = {{ a = {{\n{pin}\n{inputs}\n}} }}"
    (group,) = groups(tmp_path, module(EKS, given, version))
    assert [image.string for image in group.images] == ["1.30.0-20240703"] * is_pinned


@pytest.mark.parametrize(("value", "is_listed"), [("data.a.b.groups", True), ("{}", False)])
def test_groups_whose_values_are_unknown_are_listed(lint, value, is_listed):
    report = lint({"main.tf": module(EKS, f"eks_managed_node_groups = {value}")})
    assert [one["path"] for one in report.skipped] == ["main.tf"] * is_listed


@pytest.mark.parametrize(("line", "count"), [("", 1), ("echo A=b >> /etc/ecs/ecs.config", 0)])
def test_user_data_that_joins_an_ecs_cluster_is_no_nodes(lint, line, count):
    assert len(lint({"userdata.sh": UPGRADE + line}).of("unpinned-package-upgrade")) == count


def test_terragrunt_inputs_are_read(lint):
    content = f"""
        terraform {{ source = "tfr:///{EKS}?version=20.8.0" }}
        inputs = {{
          cluster_name            = dependency.names.outputs.cluster
          eks_managed_node_groups = {{ a = {{ pre_bootstrap_user_data = "yum update -y" }} }}
        }}
    """
    report = lint({"eks/terragrunt.hcl": content})
    assert report.underlined("unpinned-package-upgrade") == ["yum update -y"]


def test_a_group_is_followed_through_modules_to_its_own_template(tmp_path):
    content = """
        resource "aws_eks_cluster" "it" { version = "1.33" }
        module "templates" {
          source   = "./template"
          for_each = toset(["web", "admin"])
          script   = "${each.key}/userdata.sh"
        }
        resource "aws_eks_node_group" "web" {
          ami_type       = "AL2023_ARM_64_STANDARD"
          instance_types = ["m7g.large"]
          dynamic "launch_template" {
            for_each = [module.templates["web"].id]
            content { id = launch_template.value }
          }
        }
    """
    template = """
        variable "script" {}
        data "cloudinit_config" "it" {
          part { content = file(var.script) }
        }
        resource "aws_launch_template" "it" {
          count     = 1
          user_data = join("", data.cloudinit_config.it[*].rendered)
        }
        output "id" { value = try(one(aws_launch_template.it[*].id), "none") }
    """
    scripts = {"web/userdata.sh": UPGRADE, "admin/userdata.sh": UPGRADE}
    expansion = expanded(tmp_path, {"main.tf": content, "template/main.tf": template, **scripts})
    (bundle,) = expansion.deployments
    (group,) = bundle.node_groups
    assert (group.os, group.launcher_bootstraps) == (OS.AL2023, True)
    assert [piece.content_type for piece in group.user_data] == ["text/x-shellscript"]
    assert str(bundle.versions.kubernetes) == "1.33"
    assert "web/userdata.sh" in used_as(expansion)
    assert used_as(expansion, Use.OTHER_HOST) == {"admin/userdata.sh"}


def launch_template(user_data='filebase64("userdata.sh")', more=""):
    return f'resource "aws_launch_template" "it" {{\nuser_data = {user_data}\n{more}\n}}\n'


def scaling_group(value):
    return f"""
resource "aws_autoscaling_group" "it" {{
  launch_template {{ name = aws_launch_template.it.name }}
  tag {{
    key   = "kubernetes.io/cluster/${{var.name}}"
    value = "{value}"
  }}
}}
"""


NODE_GROUP = 'resource "aws_eks_node_group" "it" {{\nlaunch_template {{ {} }}\n}}\n'
BY_ID = NODE_GROUP.format("id = aws_launch_template.it.id")


@pytest.mark.parametrize(
    ("content", "paths"),
    [
        (launch_template() + BY_ID, ["userdata.sh"]),
        (launch_template('base64gzip(file("userdata.sh"))') + BY_ID, ["userdata.sh"]),
        (launch_template('"IyEvYmluL3NoCnl1bSB1cGRhdGUgLXkK"') + BY_ID, ["main.tf", "userdata.sh"]),
        (launch_template(more='name = "a"') + NODE_GROUP.format('name = "a"'), ["userdata.sh"]),
        (launch_template(more='name = "a"') + scaling_group("owned"), ["userdata.sh"]),
        (
            launch_template('base64encode("${file("userdata.sh")}/etc/eks/bootstrap.sh a")'),
            ["userdata.sh"],
        ),
        (launch_template() + scaling_group("shared"), []),
        (launch_template('base64encode("${file("userdata.sh")}# /etc/eks/bootstrap.sh")'), []),
        (launch_template(), []),
        (launch_template(more="count = 0"), []),
        (module("terraform-aws-modules/ec2-instance/aws", 'user_data = file("userdata.sh")'), []),
        (module("acme/bastion/aws", 'count = 0\nuser_data_template = "userdata.sh"'), []),
        (
            'resource "azurerm_linux_virtual_machine" "a" '
            '{ custom_data = filebase64("userdata.sh") }',
            [],
        ),
    ],
)
def test_only_the_upgrades_of_nodes_are_reported(lint, content, paths):
    report = lint({"main.tf": content, "userdata.sh": UPGRADE})
    assert [finding["path"] for finding in report.of("unpinned-package-upgrade")] == paths


AMI = """
data "aws_ami" "it" {
  filter {
    name   = "name"
    values = ["amazon-eks-node-1.30-v20240703"]
  }
}
"""


@pytest.mark.parametrize(
    ("user", "launchers"),
    [
        (launch_template("null", "image_id = data.aws_ami.it.id") + BY_ID, [Launcher.EKS]),
        ('output "image" { value = data.aws_ami.it.id }', [Launcher.UNSEEN]),
        ('resource "aws_instance" "admin" { ami = data.aws_ami.it.id }', []),
    ],
)
def test_an_image_lookup_counts_unless_it_serves_another_host(tmp_path, user, launchers):
    found = groups(tmp_path, AMI + user)
    assert [group.launcher for group in found] == launchers
    for group in found:
        assert [image.span.written for image in group.images] == ["amazon-eks-node-1.30-v20240703"]
        assert not group.launcher_bootstraps


@pytest.mark.parametrize(
    ("compared", "systems"),
    [("BOTTLEROCKET_x86_64", {OS.AL2}), ("ami-1", {OS.AL2, OS.BOTTLEROCKET})],
)
def test_the_id_of_an_image_equals_only_an_id(tmp_path, compared, systems):
    chosen = f'data.aws_ami.it.id == "{compared}" ? "BOTTLEROCKET_x86_64" : "AL2_x86_64"'
    content = module(f"{EKS}//modules/eks-managed-node-group", f"ami_type = {chosen}")
    assert {group.os for group in groups(tmp_path, AMI + content)} == systems


def test_clusters_that_disagree_give_their_root_no_version(tmp_path):
    def cluster(name, version):
        inputs = f'cluster_version = "{version}"\neks_managed_node_groups = {{ {name} = {{}} }}'
        return module(EKS, inputs).replace('"it"', f'"{name}"')

    (bundle,) = expanded(
        tmp_path, {"main.tf": cluster("a", "1.32") + cluster("b", "1.33")}
    ).deployments
    assert bundle.versions.kubernetes is None
    assert [str(group.kubernetes) for group in bundle.node_groups] == ["1.32", "1.33"]
