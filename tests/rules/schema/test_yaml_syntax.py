"""Whatever carries the YAML, only a placeholder that can mend a fault excuses it."""

import pytest

from tests.support.manifests import node_class

SLIP = "  tags:\n     team: web\n    tier: front\n"
MENDABLE = "  tags:\n?\n     team: web\n    tier: front\n"
CLASS = node_class("web-?", user_data="#!/bin/bash\necho $HOME\n")
FAR = "${data.external.far.result.a}"
STACK = """\
Resources:
{% if spot %}
  Queue: {Type: "AWS::SQS::Queue"}
{% endif %}
  Nodes:
    Type: AWS::EKS::Nodegroup
    Properties: {ClusterName: !Sub "${Name}"}
Outputs:
"""


def terraform(body):
    return {"main.tf": f'resource "kubectl_manifest" "a" {{\n yaml_body = <<E\n{body}E\n}}\n'}


CARRIERS = {
    "template": lambda rest: {"class.yaml.j2": (CLASS + rest).replace("?", "{{ a }}")},
    "script": lambda rest: {
        "deploy.sh": f"#!/bin/bash\nkubectl apply -f - <<E\n{CLASS}{rest}E\n".replace("?", "$A")
    },
    "terraform": lambda rest: terraform((CLASS + rest).replace("?", FAR)),
    "cloudformation": lambda rest: {"stack.yaml": (STACK + rest).replace("?", "{{ a }}")},
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_slip_is_an_error_unless_a_line_may_open_its_level(lint, carrier):
    report = lint(CARRIERS[carrier](SLIP))
    assert (report.underlined("yaml-syntax"), report.skipped) == (["t"], [])
    report = lint(CARRIERS[carrier](MENDABLE))
    assert report.of("yaml-syntax") == []
    assert "perhaps because of a placeholder" in report.skipped[0]["reason"]


def test_arms_that_terraform_may_never_take_together_are_no_error(lint):
    arms = (("a", "    - a"), ("b", "    b: c"))
    rest = "".join(
        f"%{{ if data.external.far.result.{on} }}\n{it}\n%{{ endif }}\n" for on, it in arms
    )
    assert lint(terraform(f"{node_class()}  tags:\n{rest}")).of("yaml-syntax") == []
