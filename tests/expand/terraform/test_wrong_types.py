"""No mix of types in functions, operators or module inputs makes evaluation crash."""

import random
import re
from contextlib import suppress

import pytest

from nodevet.core.limits import UnreadableError
from nodevet.core.values import Value
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.functions import FUNCTIONS
from nodevet.read.hcl import parse_body
from tests.support.expanding import expanded
from tests.support.running import write_files
from tests.support.terraform import nowhere, root_module

VARIABLES = 'variable "unset" {}\nvariable "empty" { default = "" }\n'
VALUES = [
    *["null", "true", "0", "-1", "1.5", "1e99", "1e999", '""', '"a"', '"%s %5.1f"', '"/(/"'],
    *["[]", '["a", 1, null]', "[[], {}]", "{}", "{ a = null, name = [1] }", "{ a = { b = 1 } }"],
    *["var.unset", "var.empty", "a.b.c", '"a${a.b.c}"', "concat([1], a.b.c)", "{ (a.b.c) = 1 }"],
    *['toset(["a"])', 'base64gzip("a")', "local", '"."', '"**"', "[{ name = 1, content = [] }]"],
]
FORMS = [
    *["@ ? @ : @", "@ + @", "@ % @", "@ < @", "@ == @", "@ && @", "!@", "-@", "(@)[@]", "(@)[*].a"],
    *["{ (@) = @ }", "[for v in @ : v if @]", "{ for k, v in @ : (@) => v... }", '"${@}${@}"'],
    *["try(@, @)", "can(@)", "merge([@, @]...)", "max((@)...)"],
    *[f"{name}({', '.join('@' * count)})" for name in FUNCTIONS for count in range(4)],
]
MODULE_INPUTS = """
    ami_type ami_id platform name instance_types pre_bootstrap_user_data bootstrap_extra_args
    cloudinit_pre_nodeadm user_data_template_path user_data tags chart values set karpenter app
    before_cluster_joining_userdata userdata_override_base64 kubernetes_version launch_template_id
    eks_managed_node_groups self_managed_node_groups self_managed_node_group_defaults node_groups
    worker_groups managed_node_groups enable_karpenter karpenter_resources_helm_config count
    enable_karpenter_resources
"""
BLOCKS = {
    'module "a"': MODULE_INPUTS,
    'resource "helm_release" "karpenter"': "name chart version repository values set set_list",
    'resource "kubectl_manifest" "karpenter"': "yaml_body for_each",
    'resource "kubernetes_manifest" "karpenter"': "manifest count",
    'resource "aws_eks_node_group" "a"': "ami_type launch_template release_version version",
    'resource "aws_launch_template" "a"': "user_data image_id tag_specifications instance_type",
    'resource "aws_autoscaling_group" "a"': "tag tags launch_template",
    'data "aws_ami" "a"': "name filter",
}
SOURCES = ["terraform-aws-modules/eks/aws", "aws-ia/eks-blueprints", "cloudposse/eks-workers/aws"]


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    folder = tmp_path_factory.mktemp("types")
    write_files(folder, {"main.tf": VARIABLES})
    return root_module(folder)


def test_any_operands_give_a_value(module):
    chance = random.Random(1)
    for form in FORMS * 8:
        written = re.sub("@", lambda _: chance.choice(VALUES), form)
        body = parse_body(nowhere().becomes(f"a = {written}"))
        module.scope.run.begin()
        with suppress(UnreadableError):
            assert isinstance(value_of(body.attributes["a"], module.scope), Value), written


@pytest.mark.parametrize("seed", range(10))
def test_any_arguments_are_read(tmp_path, seed):
    chance = random.Random(seed)

    def block(header, names):
        chosen = [name for name in names.split() if chance.random() < 0.5]
        lines = [f"{name} = {chance.choice(VALUES)}" for name in chosen]
        return "\n".join([f"{header} {{", f'source = "{chance.choice(SOURCES)}"', *lines, "}\n"])

    def folder():
        return VARIABLES + "".join(block(header, names) for header, names in BLOCKS.items())

    assert expanded(tmp_path, {f"{n}/main.tf": folder() for n in range(10)}).deployments
