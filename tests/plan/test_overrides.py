"""Values that the project's own scripts give when they deploy."""

import pytest

from tests.support.gitops import pool_chart
from tests.support.manifests import node_class, node_pool
from tests.support.terraform import manifest


def root(ttl="30d"):
    pool = manifest(node_pool(template="expireAfter: ${var.ttl}"))
    return {"eks/main.tf": f'variable "ttl" {{ default = "{ttl}" }}\n{pool}'}


LAYERS = {"eks/a.tfvars": 'ttl = "30d"', "eks/b.tfvars": 'ttl = "24h"'}
CHART = pool_chart(values="ttl: 30d")
GENERATING = """
    terraform { source = "../eks" }
    generate "values" {
      path     = "own.auto.tfvars"
      contents = "ttl = \\"24h\\""
    }
"""


@pytest.mark.parametrize(
    "files",
    [
        root() | {"deploy.sh": "terraform apply -var ttl=24h"},
        root() | {"eks/Makefile": "apply:\n\ttofu apply \\\n  -var='ttl=$(TTL)'"},
        root() | {".github/workflows/a.yml": "env: {DIR: eks}\njobs:\n  TF_VAR_ttl: 24h"},
        root() | {"live/terragrunt.hcl": GENERATING},
        root() | LAYERS | {"eks/go.sh": "terraform apply -var-file=a.tfvars -var-file=./b.tfvars"},
        CHART | {"deploy.sh": "helm upgrade --install a ./chart --set x=1,ttl=24h"},
        CHART | {"ci/go.sh": "helm install a chart -f $TOP/prod.yaml", "prod.yaml": "ttl: 24h"},
    ],
)
def test_a_default_that_is_replaced_gives_a_note_and_is_listed(lint, files):
    report = lint(files)
    finding = report.one("schema-violation")
    assert finding["severity"] == "note"
    assert [one["path"] for one in report.skipped] == [finding["path"]]


@pytest.mark.parametrize(
    "files",
    [
        root() | {"deploy.sh": "terraform apply -var other=24h\n# terraform apply -var ttl=1h"},
        root() | {"deploy.sh": "terraform apply -var ttl=30d"},
        root() | {"vpc/deploy.sh": "terraform apply -var ttl=24h"},
        root() | {"eks/tests/run.sh": "terraform apply -var ttl=24h"},
        root("1h") | LAYERS | {"deploy.sh": "TF_VAR_ttl=1h terraform apply -var-file=a.tfvars"},
        CHART | {"lint.sh": "helm template ./chart --set ttl=24h"},
        CHART | {"ci/go.sh": "helm install a other --set ttl=24h"},
    ],
)
def test_a_default_that_is_deployed_stays_an_error(lint, files):
    report = lint(files)
    assert (report.severities("schema-violation"), report.skipped) == (["error"], [])


def test_the_other_value_is_checked_once_it_is_given(lint):
    files = root("24h") | {"deploy.sh": "terraform apply -var ttl=$TTL"}
    assert len(lint(files).skipped) == 1
    report = lint(files, "--var", "ttl=30d")
    assert (report.severities("schema-violation"), report.skipped) == (["error"], [])


def test_a_replaced_role_is_not_listed(lint):
    own = manifest(node_class().replace("role: node", "role: ${var.role}"))
    files = {"main.tf": f'variable "role" {{ default = "a" }}\n{own}', "go.sh": "tf -var role=b"}
    assert lint(files).skipped == []


@pytest.mark.parametrize(("sourced", "found"), [("24h", []), ("30d", [("env.sh", "30d")])])
@pytest.mark.parametrize("line", ["source ./env.sh", '. "$(dirname "$0")/env.sh"'])
def test_a_file_that_a_script_sources_is_followed(lint, line, sourced, found):
    pool = node_pool(template="expireAfter: ${TTL:-7d}")
    script = f"#!/bin/bash\n{line}\nkubectl apply -f - <<EOF\n{pool}EOF\n"
    report = lint({"deploy.sh": script, "env.sh": f"TTL={sourced}\nsource env.sh\n"})
    assert report.places("schema-violation") == found


@pytest.mark.parametrize(("flags", "lines"), [("\\\n  --set replicas=1", 1), ("--wait", 0)])
def test_the_flags_that_configure_karpenter_are_listed(lint, flags, lines):
    command = f"helm upgrade --install k oci://public.ecr.aws/karpenter/karpenter {flags}\n"
    assert len(lint({"install.sh": command}).skipped) == lines


@pytest.mark.parametrize(
    "address", ["nodes.yaml", "!Sub https://${Bucket}.example.com/a/nodes.yaml"]
)
@pytest.mark.parametrize(
    ("given", "findings"), [("AL2023_x86_64_STANDARD", 0), ("!Ref Image", 0), ("AL2_ARM_64", 1)]
)
def test_a_nested_stack_gets_the_parameters_of_its_parent(lint, address, given, findings):
    files = {
        "nodes.yaml": """
            Parameters:
              Image: {Type: String, Default: AL2_x86_64}
            Resources:
              Group:
                Type: AWS::EKS::Nodegroup
                Properties: {ClusterName: a, AmiType: !Ref Image}
        """,
        "main.yaml": f"""
            Resources:
              Nodes:
                Type: AWS::CloudFormation::Stack
                Properties:
                  TemplateURL: {address}
                  Parameters:
                    Image: {given}
        """,
    }
    assert len(lint(files).of("end-of-life-version")) == findings
