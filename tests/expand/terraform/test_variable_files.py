"""Which root a `.tfvars` file belongs to, and which files lie below it."""

import pytest

from tests.expand.terraform.test_roots import pool
from tests.support.expanding import built, expanded

ROOT = 'variable "n" { default = 1 }\nvariable "unit" { default = "h" }'
ROOT += pool('"${var.n}${var.unit}"')
OTHER = 'variable "n" {}'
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
