"""The rules on a machine serve node groups too, with no advice about Karpenter."""

import pytest


def node_group(**inputs):
    lines = "".join(f'  {name} = "{value}"\n' for name, value in inputs.items())
    return {"main.tf": f'resource "aws_eks_node_group" "web" {{\n{lines}}}\n'}


@pytest.mark.parametrize(
    ("ami_type", "release", "severities"),
    [
        ("AL2023_ARM_64_STANDARD", "1.30.2-20240817", ["error"]),
        ("AL2_x86_64_GPU", "1.31.5-20250224", ["error"]),
        ("AL2_x86_64", "1.31.5-20250224", ["warning"]),
        ("BOTTLEROCKET_x86_64", "1.26.0-85f0d68c", ["error"]),
        ("WINDOWS_CORE_2022_x86_64", "1.30.2-20240817", []),
    ],
)
def test_the_ami_type_says_which_image_a_release_version_means(lint, ami_type, release, severities):
    report = lint(node_group(ami_type=ami_type, release_version=release))
    assert report.severities("known-bad-ami") == severities
    advice = " ".join(one["message"] + one["help"] for one in report.findings)
    assert "Karpenter" not in advice
    assert "class" not in advice


def test_an_inferred_kubernetes_version_alone_makes_no_error(lint):
    files = node_group(
        ami_type="BOTTLEROCKET_x86_64", release_version="1.13.4-f2a3b4c5", version="1.25"
    )
    finding = lint(files).one("known-bad-ami")
    assert (finding["severity"], "inferred from" in finding["message"]) == ("warning", True)
    assert lint(files, "--kubernetes-version", "1.25").severities("known-bad-ami") == ["error"]


@pytest.mark.parametrize(
    ("ami_type", "kubernetes", "today", "severities"),
    [
        ("AL2_x86_64", "1.32", "2025-11-26", []),
        ("AL2_x86_64", "1.32", "2025-11-27", ["warning"]),
        ("AL2_ARM_64", "1.33", "2025-11-27", ["error"]),
        ("AL2023_x86_64_STANDARD", "1.33", "2025-11-27", []),
    ],
)
def test_al2_has_ended_for_a_group(lint, ami_type, kubernetes, today, severities):
    report = lint(
        node_group(ami_type=ami_type), "--kubernetes-version", kubernetes, "--today", today
    )
    assert report.severities("end-of-life-version") == severities


@pytest.mark.parametrize(
    ("inputs", "severities"),
    [
        ({"release_version": "1.34.0-20250620"}, ["error"]),
        ({"release_version": "1.34.0-20251399"}, ["error"]),
        ({"release_version": "1.34.0-20250915"}, []),
        ({"release_version": "1.32.9-20260107"}, []),
        ({"release_version": "1.32.9-20260107", "ami_type": "AL2_x86_64"}, ["error"]),
        ({"release_version": "1.30.0-ca9b9399", "version": "1.33"}, ["warning"]),
        ({"release_version": "1.30.0-ca9b9399", "version": "1.32"}, []),
    ],
)
def test_a_release_version_must_have_been_published(lint, inputs, severities):
    assert lint(node_group(**inputs)).severities("unusable-ami-selector") == severities
