"""Which roots are evaluated, which files are parsed, and whose scripts are whose."""

import pytest

from nodevet.catalogue import KINDS
from nodevet.expand.terraform.addresses import address_of
from tests.expand.terraform.test_roots import MODULE, pool, ttls
from tests.support.expanding import expanded, reasons

RULE = "unpinned-package-upgrade"
SCRIPT = "#!/bin/bash\nyum update -y\n"
BUCKET = 'resource "aws_s3_bucket" "dumps" {}\n'
CLUSTER = 'resource "aws_eks_cluster" "main" {}\n'
GROUPS = """
  eks_managed_node_groups = {
    a = { ami_type = "AL2_x86_64", pre_bootstrap_user_data = "yum update -y" }
  }
"""
BUDGET = "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: b}\n"
POOL = "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {template: {spec: {expireAfter: ${t}}}}"


def call(source, inputs=""):
    return f'module "it" {{\n  source = "{source}"\n{inputs}\n}}\n'


def host(path):
    return f'resource "aws_instance" "db" {{\n  user_data = file("{path}")\n}}\n'


def evaluated(plan):
    return [done.target.name for done in plan.run.evaluations]


@pytest.mark.parametrize(
    "source",
    [
        "git::https://git.example.com/platform-blueprints.git//cluster",
        "git::https://blueprints.example.com/a/b.git",
        "git@example.com:blueprints/cluster.git?ref=eks-blueprints",
        "example.com/cloudposse-fans/eks-workers-and-more/aws",
    ],
)
def test_a_module_is_known_by_its_inputs_whatever_its_address(lint, source):
    assert lint({"main.tf": call(source, GROUPS)}).underlined(RULE)


@pytest.mark.parametrize(
    "source",
    [
        "terraform-aws-modules/eks/aws//modules/karpenter",
        "registry.example.com/terraform-aws-modules/eks/aws//modules/karpenter/",
        "tfr:///terraform-aws-modules/eks/aws//modules/karpenter?version=20.0.0",
        "github.com/terraform-aws-modules/terraform-aws-eks//modules/karpenter?ref=v20",
        "git@example.com:terraform-aws-modules/terraform-aws-eks.git//modules/karpenter",
        "git::ssh://git@example.com:22/terraform-aws-modules/terraform-aws-eks//modules/karpenter",
    ],
)
def test_a_registry_and_a_repository_give_one_address(source):
    assert address_of(source) == ("terraform-aws-modules/eks//modules/karpenter", "aws")


@pytest.mark.parametrize(
    ("source", "inputs", "is_listed"),
    [
        ("git::https://example.com/william/karpenter.git", "", True),
        ("git::https://azure.example.com/team/_git/eks-node-group", "", True),
        ("git::https://example.com/acme/iam-and-more.git//node_groups", "", True),
        ("acme/eks/aws", "", True),
        ("acme/platform/aws", "node_groups = { a = {} }", True),
        ("acme/karpenter-irsa/aws", "", False),
        ("git::https://karpenter.example.com/acme/vpc.git?ref=eks", "", False),
        ("acme/node-pool/google", "", False),
        ("acme/weeks/aws", "", False),
    ],
)
def test_only_a_modules_own_name_says_that_it_makes_no_nodes(tmp_path, source, inputs, is_listed):
    assert len(reasons(expanded(tmp_path, {"main.tf": call(source, inputs)}))) == is_listed


@pytest.mark.parametrize(
    ("files", "fires"),
    [
        ({}, True),
        ({"db/main.tf": BUCKET}, False),
        ({"db/main.tf": BUCKET + "# " + CLUSTER}, False),
        ({"db/main.tf": f"{BUCKET}/*\n{CLUSTER}{host('boot/user_data.sh')}*/"}, False),
        ({"db/main.tf": 'locals { policy = "AmazonEKSClusterPolicy" }'}, False),
        ({"db/main.tf": CLUSTER}, True),
        ({"db/main.tf": CLUSTER + host("boot/user_data.sh")}, False),
        ({"db/main.tf": call("../eks"), "eks/main.tf": CLUSTER}, True),
        ({"db/main.tf": BUCKET, "main.tf": CLUSTER + call("./db")}, False),
        ({"db/main.tf": BUCKET, "db/boot/user_data.sh": SCRIPT + "systemctl start kubelet"}, True),
        ({"other/main.tf": BUCKET}, True),
        ({"other/main.tf": host("${path.module}/../db/boot/user_data.sh")}, False),
        ({"live/terragrunt.hcl": 'inputs = { a = file("../db/boot/user_data.sh") }'}, False),
    ],
)
def test_a_plain_script_is_no_nodes_where_no_cluster_is(lint, files, fires):
    assert bool(lint({"db/boot/user_data.sh": SCRIPT, **files}).underlined(RULE)) is fires


def test_a_node_may_use_a_script_of_a_root_without_a_cluster(lint):
    groups = GROUPS.replace('"yum update -y"', 'file("../db/user_data.sh")')
    files = {"db/user_data.sh": SCRIPT, "db/main.tf": BUCKET, "eks/main.tf": call("a/b/c", groups)}
    assert lint(files).underlined(RULE)


def test_only_roots_of_nodes_are_evaluated_and_parsed(tmp_path):
    files = {
        "eks/main.tf": pool("local.ttl"),
        "eks/locals.tf": 'locals { ttl = "1h" }',
        "eks/buckets.tf": BUCKET,
        "db/main.tf": host("user_data.sh"),
        "db/user_data.sh": SCRIPT,
    }
    plan = expanded(tmp_path, files)
    assert evaluated(plan) == ["eks"]
    assert set(plan.files.index.decoded) == {"eks/main.tf", "eks/locals.tf", "eks/buckets.tf"}


@pytest.mark.parametrize(
    ("path", "more"),
    [
        ('"${path.module}/../objects/a.yaml"', {}),
        ('"../objects/${lower("A")}.yaml"', {}),
        ("local.path", {"app/locals.tf": 'locals { path = "../objects/a.yaml" }'}),
        ("var.path", {"app/terraform.tfvars": 'path = "../objects/a.yaml"'}),
        ('jsondecode(file("a.json")).path', {"app/a.json": '{"path": "../objects/a.yaml"}'}),
    ],
)
def test_a_root_is_found_by_the_files_that_it_may_read(tmp_path, path, more):
    body = f'templatefile({path}, {{ t = "2h" }})'
    root = f'resource "kubectl_manifest" "a" {{\n yaml_body = {body}\n}}'
    found = ttls(expanded(tmp_path, {"app/main.tf": root, "objects/a.yaml": POOL, **more}))
    assert found == {"app": [("2h", "app/main.tf")]}


def test_a_module_that_may_read_its_examples_is_still_judged_through_them(tmp_path):
    files = {
        "m/main.tf": MODULE + 'locals { a = file("${path.module}/${var.ttl}") }',
        "m/z/main.tf": call("../", 'ttl = "2h"'),
    }
    assert ttls(expanded(tmp_path, files)) == {"m/z": [("2h", "m/z/main.tf")]}


@pytest.mark.parametrize("nodes", ["", MODULE])
def test_a_root_answers_for_its_pod_budgets(tmp_path, nodes):
    root = 'resource "kubectl_manifest" "b" { yaml_body = templatefile("b.tpl", { n = "db" }) }\n'
    budget = BUDGET.replace("name: b", 'name: "${n}"')
    plan = expanded(tmp_path, {"main.tf": root + nodes, "b.tpl": budget})
    assert "db" in [one.name for one in plan.objects(KINDS["pod-budget"])]
    if nodes:
        assert plan.planner.run(KINDS["pod-budget"]).evaluations[0] is plan.run.evaluations[0]


def test_a_unit_that_another_includes_is_no_deployment(tmp_path):
    files = {
        "m/main.tf": MODULE,
        "a/terragrunt.hcl": 'terraform { source = "../m" }',
        "b/terragrunt.hcl": 'include { path = "../a/terragrunt.hcl" }\ninputs = { ttl = "2h" }',
    }
    assert ttls(expanded(tmp_path, files)) == {"b": [("2h", "b/terragrunt.hcl")]}


@pytest.mark.parametrize("name", ["nodes.tf.j2", "nodes.j2.tf"])
@pytest.mark.parametrize(("kind", "count"), [("aws_eks_node_group", 1), ("aws_s3_bucket", 0)])
def test_a_template_of_terraform_is_listed_if_it_defines_nodes(tmp_path, name, kind, count):
    content = f'{{% for one in all %}}\nresource "{kind}" "{{{{ one }}}}" {{}}\n{{% endfor %}}'
    assert len(reasons(expanded(tmp_path, {name: content}))) == count


@pytest.mark.parametrize("name", ["aws_launch_template.own.name", '"nodes"'])
def test_a_data_source_leads_to_the_launch_template_of_its_name(tmp_path, name):
    content = f"""
        resource "aws_launch_template" "own" {{
          name      = "nodes"
          user_data = base64encode("echo")
        }}
        data "aws_launch_template" "found" {{ name = {name} }}
        resource "aws_eks_node_group" "web" {{
          launch_template {{ id = data.aws_launch_template.found.id }}
        }}
    """
    ((group,),) = [one.node_groups for one in expanded(tmp_path, {"main.tf": content}).deployments]
    assert (group.name, group.user_data[0].text.value) == ("web", "echo")
