"""Which folders are deployed, with which variables, and what is said about the unreadable."""

import json

import pytest

from tests.support.expanding import expanded, reasons


def pool(ttl, header='resource "kubernetes_manifest" "pool"', meta=""):
    return f"""
{header} {{
  {meta}
  manifest = {{
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = {{ name = "web" }}
    spec       = {{ template = {{ spec = {{ expireAfter = {ttl} }} }} }}
  }}
}}
"""


MODULE = 'variable "ttl" { default = "1h" }' + pool("var.ttl")


def ttls(expansion):
    """Return each deployment's lifetimes, with the files that they are written in."""
    nodes = {
        bundle.name: [
            d.root.get("spec", "template", "spec", "expireAfter") for d in bundle.documents
        ]
        for bundle in expansion.deployments
    }
    return {
        name: [(n.string, n.span.path if n.known else None) for n in found]
        for name, found in nodes.items()
    }


def test_a_module_is_judged_only_as_its_callers_build_it(tmp_path):
    files = {
        "modules/pool/main.tf": MODULE,
        "modules/spare/main.tf": MODULE,
        "modules/names/main.tf": 'variable "n" {}\noutput "ttl" { value = "${var.n}h" }',
        "prod/main.tf": """
            module "names" {
              source = "../modules/names"
              n      = 9
            }
            module "pools" {
              source   = "../modules/pool"
              for_each = { a = "Never", b = module.names.ttl }
              ttl      = each.value
            }
            # module "spare" { source = "../modules/spare" }
        """,
    }
    assert ttls(expanded(tmp_path, files)) == {
        "modules/spare": [("1h", "modules/spare/main.tf")],
        "prod": [("Never", "prod/main.tf"), ("9h", "prod/main.tf")],
    }


def test_each_other_variable_file_is_a_deployment(tmp_path):
    files = {
        "eks/main.tf": MODULE,
        "eks/terraform.tfvars": 'ttl = "2h"',
        "eks/x.auto.tfvars": 'ttl = "3h"',
        "eks/envs/prod.tfvars": 'ttl = "4h"',
        "eks/backend.tfvars": 'bucket = "state"',
        "vars/dev.tfvars.json": '{"ttl": "5h"}',
        "shared/common.tf": 'variable "region" {}',
        "shared/test/eks.tfvars": 'ttl = "7h"\nregion = "a"',
        "vars/network.tfvars": 'ttl = "6h"\ncidr = "10.0.0.0/8"',
    }
    assert ttls(expanded(tmp_path, files)) == {
        "eks": [("3h", "eks/x.auto.tfvars")],
        "eks with envs/prod.tfvars": [("4h", "eks/envs/prod.tfvars")],
        "eks with shared/test/eks.tfvars": [("7h", "shared/test/eks.tfvars")],
        "eks with vars/dev.tfvars.json": [("5h", "vars/dev.tfvars.json")],
    }


def test_a_default_that_every_deployment_replaces_is_dead(tmp_path):
    found = ttls(expanded(tmp_path, {"main.tf": MODULE, "prod.tfvars": 'ttl = "4h"'}))
    assert found == {". with prod.tfvars": [("4h", "prod.tfvars")]}


def test_no_default_is_trusted_beside_a_broken_variable_file(tmp_path):
    expansion = expanded(tmp_path, {"main.tf": MODULE, "terraform.tfvars": "ttl = $TTL"})
    assert ttls(expansion) == {".": [(None, None)]}
    assert reasons(expansion) == ["terraform.tfvars: line 1 is not valid HCL"]


def test_override_files_and_tofu_files_win(tmp_path):
    files = {
        "a/main.tf": MODULE,
        "a/local_override.tf": 'variable "ttl" { default = "2h" }',
        "b/main.tf": MODULE,
        "b/main.tofu": pool('"3h"'),
    }
    assert ttls(expanded(tmp_path, files)) == {
        "a": [("2h", "a/local_override.tf")],
        "b": [("3h", "b/main.tofu")],
    }


def test_a_linked_file_belongs_to_the_root_that_links_it(tmp_path):
    (tmp_path / "prod").mkdir()
    (tmp_path / "prod/pool.tf").symlink_to("../shared/pool.tf")
    files = {"shared/pool.tf": MODULE, "prod/terraform.tfvars": 'ttl = "2h"'}
    assert ttls(expanded(tmp_path, files)) == {"prod": [("2h", "prod/terraform.tfvars")]}


def test_json_syntax_is_read(tmp_path):
    spec = {"template": {"spec": {"expireAfter": "${var.ttl}"}}}
    manifest = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "spec": spec}
    content = {
        "variable": {"ttl": {"default": "Never"}},
        "resource": {"kubernetes_manifest": {"pool": {"manifest": manifest}}},
    }
    found = ttls(expanded(tmp_path, {"cdk.tf.json": json.dumps(content)}))
    assert found == {".": [("Never", "cdk.tf.json")]}


@pytest.mark.parametrize(
    ("meta", "conditional"),
    [
        ("count = 0", []),
        ("count = var.off ? 1 : 0", [True]),
        ("for_each = {}", []),
        ('for_each = toset(length(var.no_items) > 0 ? ["a"] : [])', [True]),
        ("count = length(var.no_items) > 0 ? 1 : 0", [True]),
        ('for_each = toset(["a"])', [False]),
        ("count = var.unset ? 1 : 0", [True]),
        ("for_each = var.unset", [True]),
        ("count = length(var.no_items)", [True]),
    ],
)
def test_a_resource_is_dropped_only_if_it_is_certainly_off(tmp_path, meta, conditional):
    variables = 'variable "off" { default = false }\nvariable "unset" {}\n'
    variables += 'variable "no_items" { default = [] }'
    expansion = expanded(tmp_path, {"main.tf": variables + pool('"1h"', meta=meta)})
    assert [d.conditional for b in expansion.deployments for d in b.documents] == conditional


def test_terragrunt_gives_a_local_module_its_inputs(tmp_path):
    unit = 'include "root" { path = find_in_parent_folders("root.hcl") }\n'
    files = {
        "modules/pool/main.tf": MODULE,
        "live/root.hcl": """
            locals { env = read_terragrunt_config("${get_terragrunt_dir()}/env.hcl") }
            terraform { source = "${get_repo_root()}/modules//pool" }
            inputs = { ttl = local.env.locals.ttl }
        """,
        "live/dev/env.hcl": 'locals { ttl = "2h" }',
        "live/dev/terragrunt.hcl": unit,
        "live/prod/terragrunt.hcl": unit + 'inputs = { ttl = "3h" }',
    }
    assert ttls(expanded(tmp_path, files)) == {
        "live/dev": [("2h", "live/dev/env.hcl")],
        "live/prod": [("3h", "live/prod/terragrunt.hcl")],
    }


def test_folders_that_cannot_bear_on_nodes_are_not_read(tmp_path):
    files = {"eks/main.tf": MODULE, "eks/dns.tf": "zone {", "dns/main.tf": "zone {"}
    expansion = expanded(tmp_path, files)
    assert reasons(expansion) == []
    assert "dns/main.tf" not in expansion.files.index.decoded


def test_a_broken_file_is_listed_if_nodes_may_need_it(tmp_path):
    expansion = expanded(
        tmp_path, {"main.tf": pool("local.ttl"), "locals.tf": "locals { ttl = {{ ttl }} }"}
    )
    assert reasons(expansion) == ["locals.tf: line 1 is not valid HCL"]


def test_credentials_in_a_source_are_not_printed(tmp_path):
    content = 'module "k" { source = "git::https://me:hunter2@example.org/karpenter?sshkey=abc" }'
    assert reasons(expanded(tmp_path, {"main.tf": content})) == [
        "main.tf: line 1: the module `git::https://example.org/karpenter` is not in the project"
    ]


def chain(first, step, length):
    steps = (f"v{n + 1} = {step.replace('@', f'local.v{n}')}" for n in range(length))
    return "locals {\n" + "\n".join([f"v0 = {first}", *steps]) + "\n}" + pool(f"local.v{length}")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (pool('"1h"') + "{% endif %}", "is not valid HCL"),
        ("locals { a = local.b }\nlocals { b = local.a }" + pool("local.a"), "depends on itself"),
        ('module "again" { source = "./" }' + pool('"1h"'), "the module `again` calls itself"),
        ('module "k" { source = "acme/karpenter/aws" }', "`acme/karpenter/aws` is not in the"),
        (pool('file("gone.txt")'), "the file `gone.txt` does not exist"),
        (pool('file("../../x")'), "is outside the project"),
        (pool('templatefile("loop.tftpl", {})'), "nested too deeply"),
        (pool('templatefile("broken.tftpl", {})'), "broken.tftpl is unread: line 1"),
        (chain('"ab"', '"${@}${@}"', 40), "a string of more than 1,048,576 characters"),
        (chain("[1]", "[@, @]", 40), "a value of more than 100,000 parts"),
        (chain("1", "@", 400), "nested too deeply"),
        (pool("setproduct(range(999), range(999))"), "500,000 steps"),
        (pool('"1h"', meta="count = 1e15"), "500,000 steps"),
        (
            'resource "kubectl_manifest" "karpenter" { yaml_body = data.http.a.body }',
            "the manifest `kubectl_manifest.karpenter` cannot be evaluated",
        ),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_read_is_listed(tmp_path, content, reason):
    files = {
        "main.tf": content,
        "loop.tftpl": 'a${templatefile("loop.tftpl", {})}',
        "broken.tftpl": "${ {{ a }} b }",
        ".gitignore": "gone.txt",
    }
    (listed,) = reasons(expanded(tmp_path, files))
    assert listed.startswith("main.tf: line ")
    assert reason in listed


def test_other_remote_modules_and_manifests_are_not_listed(tmp_path):
    content = """
        module "roles" { source = "terraform-aws-modules/eks/aws//modules/karpenter" }
        module "vpc" { source = "acme/vpc/aws" }
        resource "kubectl_manifest" "app" {
          yaml_body  = file("gone.yaml")
          depends_on = [helm_release.karpenter]
        }
    """
    assert reasons(expanded(tmp_path, {"main.tf": content})) == []


def test_a_runaway_block_does_not_hide_the_others(tmp_path):
    content = chain("[1]", "[@, @]", 40) + pool('"1h"', 'resource "kubernetes_manifest" "other"')
    assert ttls(expanded(tmp_path, {"main.tf": content})) == {".": [("1h", "main.tf")]}
