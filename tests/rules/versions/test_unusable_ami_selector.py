import pytest

from tests.support.images import pinned

RULE = "unusable-ami-selector"
AL2023 = "name: amazon-eks-node-al2023-x86_64-standard-1.34-v20260714"


@pytest.mark.parametrize(
    ("ami", "family", "found"),
    [
        (AL2023, "AL2", 1),
        (AL2023, "Bottlerocket", 1),
        (AL2023, "AL2023", 0),
        (AL2023, "Custom", 0),
        (AL2023, "${FAMILY}", 0),
        ("name: amazon-eks-node-*", "Bottlerocket", 0),
    ],
)
def test_an_image_of_another_system_never_joins(lint, ami, family, found):
    assert len(lint(pinned(ami, family=family)).of(RULE)) == found


@pytest.mark.parametrize(
    "alias", ["al2@20250915", "al2023@v2025*", "bottlerocket@v1.57", "al2@v1.2.3"]
)
def test_a_version_that_names_no_release_is_underlined(lint, alias):
    assert lint(pinned(alias)).underlined(RULE) == [alias.partition("@")[2]]


@pytest.mark.parametrize(
    "alias",
    ["bottlerocket@1.57.0-a1b2c3d4", "al2023@v${DAY}", "al2023@<release>", "al2023@AMI_VERSION"],
)
def test_other_spellings_and_placeholders_are_silent(lint, alias):
    assert lint(pinned(alias)).of(RULE) == []


@pytest.mark.parametrize(("kubernetes", "found"), [("1.34", 1), ("1.35", 0)])
def test_windows_2025_needs_kubernetes_1_35(lint, kubernetes, found):
    report = lint(pinned("windows2025@latest"), "--kubernetes-version", kubernetes)
    assert len(report.of(RULE)) == found
