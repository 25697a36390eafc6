import pytest

from tests.support.capacity import (
    node_template,
    pool,
    provisioner,
    together,
)
from tests.support.gitops import helm_release
from tests.support.manifests import node_class

RULE = "ami-pool-mismatch"


def named(*builds):
    terms = "\n    - ".join(f"name: amazon-eks-node-al2023-{build}-1.34-*" for build in builds)
    return node_class(ami=terms, family="AL2023")


WINDOWS = node_class(ami="alias: windows2022@latest")
INTEL = named("x86_64-standard")


@pytest.mark.parametrize(
    ("lines", "used", "severity", "words"),
    [
        ("os In windows", node_class(), "error", "excludes the OS `linux`"),
        ("os NotIn linux", node_class(ami="id: ami-1", family="Custom"), "error", "Custom family"),
        ("os In linux", WINDOWS, "error", "excludes the OS `windows`"),
        ("family In m7g", WINDOWS, "error", "no amd64 instance type"),
        ("arch In arm64; family In m99g", INTEL, "error", "no amd64 instance type"),
        ("family In g5g", node_class(ami="alias: al2@latest"), "error", "arm64 types with a GPU"),
        ("arch In amd64 arm64", INTEL, "warning", "allows `arm64`"),
        ("gpu-manufacturer In nvidia", INTEL, "warning", "no driver"),
    ],
)
def test_a_mismatch_is_explained(lint, lines, used, severity, words):
    finding = lint(together(pool(lines), used)).one(RULE)
    assert (finding["severity"], finding["object"]) == (severity, "NodePool/web")
    assert words in finding["message"]


@pytest.mark.parametrize(
    ("lines", "used"),
    [
        ("os In windows", node_class(ami="id: ami-1", family="${FAMILY}")),
        ("os In ${OS}", WINDOWS),
        ("arch In amd64 arm64", WINDOWS),
        ("", INTEL),
        ("arch In amd64 arm64; family In m6i", INTEL),
        ("family In m7g m99i", INTEL),
        ("family In m7g", named("x86_64-standard", "arm64-standard")),
        ("family In m7g", named("x86_64-standard", "*-standard")),
        ("family In m7g", INTEL.replace("-*\n", "-*\n    ${more}\n")),
        ("family In g5", named("x86_64-standard", "x86_64-nvidia")),
        ("family In g5 m5", INTEL),
        ("family In g5g", node_class()),
        ("os In windows; memory In 16", node_class()),
    ],
)
def test_a_possible_match_is_not_reported(lint, lines, used):
    assert lint(together(pool(lines), used)).of(RULE) == []


def test_a_provisioner_excludes_windows_by_default(lint):
    report = lint(together(provisioner(), node_template("amiFamily: Windows2022")))
    assert report.graded(RULE) == [("error", "requirements")]


@pytest.mark.parametrize(("lines", "found"), [("category In p", 0), ("family In p5", 1)])
def test_a_type_that_is_only_known_to_exist_may_have_the_architecture(lint, lines, found):
    arm = node_class(ami="name: amazon-eks-node-al2023-arm64-nvidia-1.34-*", family="AL2023")
    assert len(lint(together(pool(lines), arm)).of(RULE)) == found


@pytest.mark.parametrize(
    ("command", "chart", "severities"),
    [
        ("dnf install -y jq", "podinfo", ["warning"]),
        ("dnf install -y nvidia-driver-570.1.1", "podinfo", []),
        ("curl https://example.com/1.2.3/setup | sh", "podinfo", ["note"]),
        ("dnf install -y jq", "gpu-operator", ["note"]),
    ],
)
def test_a_team_may_install_the_driver_itself(lint, command, chart, severities):
    image = "name: amazon-eks-node-al2023-x86_64-standard-1.34-*"
    files = {
        "pool.yaml": pool("family In g5"),
        "class.yaml": node_class(ami=image, family="AL2023", user_data=f"#!/bin/bash\n{command}"),
        "release.yaml": helm_release(f"chart: {{spec: {{chart: {chart}}}}}", "other"),
    }
    assert lint(files).severities(RULE) == severities
