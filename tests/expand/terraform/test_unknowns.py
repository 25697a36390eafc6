"""What evaluation makes of values that the files do not settle."""

import pytest

from nodevet.core.choices import explore
from nodevet.evaluate.hcl.values import outline
from tests.support.running import write_files
from tests.support.terraform import nowhere, root_module

DECLARATIONS = """
variable "unset" {}
variable "empty" { default = "" }
variable "none" { default = null }
variable "no_items" { default = [] }
variable "no_entries" { default = {} }
variable "pools" {
  type    = map(object({ ttl = optional(string, "Never"), size = number }))
  default = {}
}
locals {
  far     = data.external.far.result
  is_off  = !local.far.on
  by_name = { dev = "d", prod = "p", test = "t" }
}
"""


@pytest.fixture
def outcomes(tmp_path):
    """Return the distinct values of an expression, with `?` for what is unknown."""

    def evaluate(written):
        write_files(tmp_path, {"main.tf": f'{DECLARATIONS}output "it" {{\nvalue = {written}\n}}'})
        module = root_module(tmp_path)

        def alternative(choices):
            module.scope.run.choose(choices)
            return outline(module.output("it", nowhere())).replace("\uf8f0", "?").replace("'", "")

        return sorted(set(explore(alternative)))

    return evaluate


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('"a-${local.far.x}-b"', "a-?-b"),
        ('format("%s@%s", "al2023", local.far.x)', "al2023@?"),
        ('join(",", concat(["a"], local.far.list))', "a,?"),
        ("merge({ a = 1 }, local.far)", "{a:1?}"),
        ("merge({ a = 1 }, var.no_entries)", "{a:1?}"),
        ("{ (local.far.key) = 1, b = 2 }", "{?:1,b:2?}"),
        ("[for v in [1, 2] : v if local.far[v]]", "[1,2?]"),
        ("[for v in local.far : v]", "?"),
        ('"%{ for v in local.far }<${v}>%{ endfor }"', "<?>"),
        ('split("/", "arn:${local.far.x}")[0]', "?"),
        ('[cidrsubnet("10.0.0.0/8", 8, 1), 1]', "[?,1]"),
        ("[local.by_name.missing, 1]", "[?,1]"),
        ('base64decode(base64encode("a ${local.far.x}"))', "a ?"),
        ('yamldecode("a: 1\\nb: ${local.far.x}")', "{a:1,b:?}"),
        ('"a${local.far.x}" == ""', "False"),
        ("false && local.far.on", "False"),
        ('regex("a(?=b)", "ab")', "?"),
    ],
)
def test_only_the_unknown_part_is_unknown(outcomes, written, expected):
    assert outcomes(written) == [expected]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('try(local.far.ttl, "Never")', "Never"),
        ('lookup(var.unset, "ttl", "Never")', "Never"),
        ('coalesce(var.empty, var.none, "Never")', "Never"),
        ('try(var.no_entries.ttl, "Never")', "Never"),
        ('var.pools["a"].ttl', "Never"),
        ("try(local.far.limits, {})", "?"),
        ("try(var.unset.weight, null)", "?"),
        ("try(local.far.on, true)", "?"),
    ],
)
def test_a_written_default_counts_unless_it_is_blank(outcomes, written, expected):
    assert outcomes(written) == [expected]


@pytest.mark.parametrize(
    "test",
    [
        "var.unset",
        "var.unset != null",
        'var.empty != ""',
        "var.none != null",
        "length(var.no_items) > 0",
        "length(var.unset) > 0",
        'contains(keys(var.no_entries), "a")',
        "can(var.no_entries.a)",
        "var.unset && local.far.on",
    ],
)
def test_a_blank_is_false_in_a_test(outcomes, test):
    assert outcomes(f'{test} ? "yes" : "no"') == ["no"]


@pytest.mark.parametrize("blank", ["unset", "empty", "none", "no_items"])
def test_a_blank_is_unknown_when_printed(outcomes, blank):
    assert outcomes(f'["<${{var.{blank}}}>", jsonencode(var.{blank})]') == ["[<?>,?]"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('[local.far.on ? "a" : "b", local.is_off ? "B" : "A"]', ["[a,A]", "[b,B]"]),
        ('[local.far.x == 1 ? "a" : "b", local.far.x != 1 ? "B" : "A"]', ["[a,A]", "[b,B]"]),
        (
            '"%{ if var.unset == "a" }A%{ endif }%{ if var.unset == "b" }B%{ endif }."',
            [".", "A.", "B."],
        ),
        ("merge({ a = 1 }, local.far.on ? { b = 2 } : {})", ["{a:1,b:2}", "{a:1?}"]),
        ("local.by_name[terraform.workspace]", ["d", "p", "t"]),
        (
            '[lookup(local.by_name, var.unset), var.unset == "prod" ? 1 : 2]',
            ["[d,2]", "[p,1]", "[t,2]"],
        ),
        ("local.by_name[local.far.x]", ["?"]),
        ('local.by_name[trimprefix(terraform.workspace, "shop-")]', ["d", "p", "t"]),
        ('local.by_name[split("-", lower(terraform.workspace))[1]]', ["d", "p", "t"]),
        ('local.by_name[element(reverse(split("-", terraform.workspace)), 0)]', ["d", "p", "t"]),
        ('local.by_name[try(regex("-(.*)", terraform.workspace)[0], "dev")]', ["d", "p", "t"]),
        ('lookup(local.by_name, "${terraform.workspace}${""}", "x")', ["d", "p", "t"]),
        (
            "[local.by_name[substr(terraform.workspace, 2, -1)],"
            " { a-dev = 1, a-prod = 2, a-test = 3 }[terraform.workspace]]",
            ["[d,1]", "[p,2]", "[t,3]"],
        ),
    ],
)
def test_the_arms_of_an_undecided_condition_are_never_mixed(outcomes, written, expected):
    assert outcomes(written) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("tomap({ a = 1, b = local.far.x })", "{a:?,b:?}"),
        ('jsonencode(tomap({ a = 1, b = "x${local.far.x}" }))', '{"a":"1","b":"x?"}'),
        ("true ? merge({ a = 1 }, local.far) : { b = 2 }", "{a:1?}"),
        ('"${1 / 3}h"', "?h"),
        ('toset(["b", local.far.x])', "[b,??]"),
    ],
)
def test_a_value_is_converted_only_if_the_type_is_sure(outcomes, written, expected):
    assert outcomes(written) == [expected]
