"""Which root a `.tfvars` file belongs to, and which files lie below it."""

import pytest

from tests.expand.terraform.test_roots import pool
from tests.support.expanding import built, expanded

ROOT = 'variable "n" { default = 1 }\nvariable "unit" { default = "h" }'
ROOT += pool('"${var.n}${var.unit}"')
OTHER = 'variable "n" {}'
VPC = 'variable "a" {}\nvariable "b" {}'
SCRIPT = "unit = <<E\nA=1\nB=2\nC={\nE\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"envs/prod.tfvars": "n = 2"}, {"envs/prod.tfvars": "2h"}),
        ({"envs/a.tfvars": 'n = 2\nunit = "m"\nstale = 1'}, {"envs/a.tfvars": "2m"}),
        ({"envs/a.tfvars": "cidr = { n = 2 }\n# n = 3"}, {"": "1h"}),
        ({"envs/a.tfvars": SCRIPT + "n = 2"}, {"envs/a.tfvars": "2A=1\nB=2\nC={\n"}),
        (
            {"vars/eks/a.tfvars": "n = 2", "vars/vpc/a.tfvars": "n = 3", "tf/vpc/main.tf": OTHER},
            {"vars/eks/a.tfvars": "2h"},
        ),
        ({"envs/a.tfvars": "n = 2\na = 1\nb = 1", "vpc/main.tf": VPC}, {"envs/a.tfvars": "2h"}),
        ({"envs/a.tfvars": "n = 2\na = 1", "main.tf": VPC}, {"envs/a.tfvars": "2h"}),
        ({"envs/a.tfvars": "n = 2\na = 1\nb = 1\nc = 1", "vpc/main.tf": VPC}, {"": "1h"}),
        ({"db/envs/a.tfvars": "n = 2", "db/tf/main.tf": OTHER}, {"": "1h"}),
        (
            {"c/group.tfvars": 'unit = "m"\nn = 9', "c/a/own.tfvars": "n = 2"},
            {"c/a/own.tfvars": "2m"},
        ),
        (
            {"c/common.tfvars": 'unit = "m"', "c/a.tfvars": "n = 2", "c/b.tfvars": "n = 3"},
            {"c/a.tfvars": "2m", "c/b.tfvars": "3m"},
        ),
        (
            {"c/dev.tfvars": "n = 2", "c/eu/prod.tfvars": "n = 3"},
            {"c/dev.tfvars": "2h", "c/eu/prod.tfvars": "3h"},
        ),
    ],
)
def test_a_file_in_another_folder_reaches_its_root(tmp_path, files, expected):
    plan = expanded(tmp_path, {"tf/eks/main.tf": ROOT, **files})
    assert built(plan, "spec", "template", "spec", "expireAfter") == {
        f"tf/eks with {path}" if path else "tf/eks": [ttl] for path, ttl in expected.items()
    }


@pytest.mark.parametrize(
    ("argument", "files", "expected"),
    [
        ("", {"live/a/b.tfvars": "other = 3"}, "2h"),
        ("", {"live/a/terraform.tfvars": "n = 3"}, "3h"),
        ("", {"live/a/terraform.tfvars": "n = 3", "live/a/a.auto.tfvars": "n = 4"}, "4h"),
        ('required_var_files = ["${get_terragrunt_dir()}/../a.tfvars"]', {}, "5h"),
        ('optional_var_files = ["missing.tfvars", "../a.tfvars"]', {}, "5h"),
        ('arguments = ["-var-file=../a.tfvars"]', {"live/a/terraform.tfvars": "n = 3"}, "5h"),
    ],
)
def test_variable_files_win_over_the_inputs_of_terragrunt(tmp_path, argument, files, expected):
    extra = f'extra_arguments "a" {{\n{argument}\n}}'
    unit = f'terraform {{\nsource = "../../eks"\n{extra}\n}}\ninputs = {{ n = 2 }}'
    around = {"eks/main.tf": ROOT, "live/a/terragrunt.hcl": unit, "live/a.tfvars": "n = 5"}
    plan = expanded(tmp_path, around | files)
    assert built(plan, "spec", "template", "spec", "expireAfter") == {"live/a": [expected]}


NEEDS_N = ROOT.replace("{ default = 1 }", "{}")


@pytest.mark.parametrize(
    ("root", "files", "expected"),
    [
        (ROOT, {"units": 'unit = "m"', "eu": "n = 2", "us": "n = 3"}, ["2m", "3m"]),
        (NEEDS_N, {"units": 'unit = "m"', "prod": "n = 2"}, ["2m"]),
        (ROOT, {"a": 'unit = "m"', "b": 'unit = "s"', "x": "n = 2", "y": "n = 3"}, ["2m", "3s"]),
        (NEEDS_N, {"terraform": 'unit = "m"', "prod": 'n = 2\nunit = "s"'}, ["2s"]),
        (ROOT, {"units": 'unit = "m"', "eu": "n = 2"}, ["1m", "2h"]),
        (ROOT, {"dev": 'unit = "m"', "qa": "n = 2", "prod": "n = 3"}, ["1m", "2h", "3h"]),
    ],
)
def test_files_that_complete_each_other_are_given_together(tmp_path, root, files, expected):
    plan = expanded(tmp_path, {"main.tf": root} | {f"{k}.tfvars": v for k, v in files.items()})
    found = built(plan, "spec", "template", "spec", "expireAfter")
    assert sorted(ttl for ttls in found.values() for ttl in ttls) == expected
