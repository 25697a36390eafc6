"""Nodes that are switched off are judged if only a default does it, and else listed."""

import pytest

from tests.expand.terraform.test_planning import call
from tests.expand.terraform.test_roots import pool, ttls
from tests.support.expanding import expanded, reasons

VARIABLES = 'variable "on" { default = false }\nvariable "env" { default = "test" }\n'
GROUP = '{ ami_type = "AL2023_x86_64_STANDARD" }'
EKS = "terraform-aws-modules/eks/aws"
SWITCHED = {
    "count": pool('"1h"', meta="count = var.on ? 1 : 0"),
    "for_each": pool('"1h"', meta='for_each = var.env == "test" ? {} : { a = 1 }'),
    "two defaults": pool('"1h"', meta='count = var.on && var.env == "prod" ? 1 : 0'),
    "local": "locals { on = var.on }" + pool('"1h"', meta="count = local.on ? 1 : 0"),
    "set": pool('"1h"', meta='for_each = var.env != "test" ? toset(["a"]) : toset([])'),
    "filter": pool('"1h"', meta='for_each = { for k in ["a"] : k => k if var.on }'),
    "list of stages": pool('"1h"', meta='count = contains(["prod"], var.env) ? 1 : 0'),
    "by stage": pool('"1h"', meta="count = lookup({ prod = 1 }, var.env, 0)"),
    "table": pool('"1h"', meta="for_each = { test = {}, prod = { a = 1 } }[var.env]"),
    "group": 'resource "aws_eks_node_group" "a" { count = var.on ? 1 : 0 }',
    "local module": call("./nodes", "count = var.on ? 1 : 0"),
    "arm": call(EKS, f"eks_managed_node_groups = merge(var.on ? {{ a = {GROUP} }} : {{}})"),
    "entry": call(EKS, "eks_managed_node_groups = { a = { create = var.on } }"),
    "module": call(EKS, f"create = var.on\neks_managed_node_groups = {{ a = {GROUP} }}"),
}


def outcome(folder, content, **variable_files):
    files = {f"{name}.tfvars": text for name, text in variable_files.items()}
    if "./nodes" in content:
        files["nodes/main.tf"] = pool('"1h"')
    plan = expanded(folder, {"main.tf": VARIABLES + content, **files})
    counts = {one.name: len([*one.documents, *one.node_groups]) for one in plan.deployments}
    return counts, reasons(plan)


@pytest.mark.parametrize("shape", SWITCHED)
def test_what_only_a_default_switches_off_is_judged(tmp_path, shape):
    assert outcome(tmp_path, SWITCHED[shape]) == ({". (switched on)": 1}, [])


@pytest.mark.parametrize("shape", SWITCHED)
def test_what_every_deployment_switches_off_is_listed(tmp_path, shape):
    counts, (reason,) = outcome(tmp_path, SWITCHED[shape], a='on = false\nenv = "test"')
    assert counts == {}
    assert reason.endswith("is not checked: it is switched off in every deployment")


@pytest.mark.parametrize("shape", SWITCHED)
def test_one_deployment_that_has_it_is_enough(tmp_path, shape):
    found = outcome(tmp_path, SWITCHED[shape], a='env = "test"', b='on = true\nenv = "prod"')
    assert found == ({". with b.tfvars": 1}, [])


@pytest.mark.parametrize(
    ("variable", "meta"),
    [
        ("default = 0", "count = var.it"),
        ("default = false", "for_each = toset(compact([var.it ? 1 : null]))"),
        ("default = []", "count = length(var.it) > 0 ? 1 : 0"),
        ("default = null", "count = var.it != null ? 1 : 0"),
        ('default = ["dev"]', 'count = contains(var.it, "prod") ? 1 : 0'),
        ('default = { on = false, ttl = "9h" }', "count = var.it.on ? 1 : 0"),
        ("default = { a = { on = false } }", "for_each = { for k, v in var.it : k => v if v.on }"),
        (
            "type = object({ on = optional(bool, false) })\ndefault = {}",
            "count = var.it.on ? 1 : 0",
        ),
    ],
)
def test_a_default_of_any_type_decides_nothing(tmp_path, variable, meta):
    content = f'variable "it" {{\n{variable}\n}}' + pool('"1h"', meta=meta)
    counts, listed = outcome(tmp_path, content)
    assert ([*counts.values()], listed) == ([1], [])


@pytest.mark.parametrize(
    ("default", "meta", "ttl"),
    [
        ('{ on = false, ttl = "9h" }', "count = var.it.on ? 1 : 0", "var.it.ttl"),
        (
            '{ a = { on = false, ttl = "9h" } }',
            "for_each = { for k, v in var.it : k => v if v.on }",
            "each.value.ttl",
        ),
    ],
)
def test_the_other_defaults_beside_a_switch_are_kept(tmp_path, default, meta, ttl):
    plan = expanded(
        tmp_path, {"main.tf": f'variable "it" {{ default = {default} }}' + pool(ttl, meta=meta)}
    )
    assert ttls(plan) == {". (switched on)": [("9h", "main.tf")]}


def test_a_default_does_not_outvote_a_value(tmp_path):
    counts, listed = outcome(tmp_path, SWITCHED["two defaults"], a='env = "dev"')
    assert (counts, len(listed)) == ({}, 1)


@pytest.mark.parametrize("given", ["on = false", 'env = "a"'])
def test_other_things_are_switched_off_in_silence(tmp_path, given):
    taints = 'var.on ? { gpu = { key = "a" } } : {}'
    content = call(EKS, f"eks_managed_node_groups = {{ a = {{ taints = {taints} }} }}")
    content += 'resource "aws_instance" "db" { count = var.on ? 1 : 0 }'
    assert outcome(tmp_path, content, a=given) == ({". with a.tfvars": 1}, [])
