import pytest

from tests.support.images import older_class, pinned

RULE = "floating-ami"
RECOMMENDED = (
    "/aws/service/eks/optimized-ami/{}/amazon-linux-2023/arm64/standard/recommended/image_id"
)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("alias", "al2023@latest"),
        ("name", "amazon-eks-node-*"),
        ("name", "bottlerocket-aws-k8s-1.33-x86_64-v1.5?.*"),
        ("name", "amazon-eks-node-al2023-x86_64-standard-${KUBERNETES}-v*"),
        ("ssmParameter", RECOMMENDED.format("1.33")),
        ("ssmParameter", RECOMMENDED.format("${KUBERNETES}")),
    ],
)
def test_a_selector_that_follows_aws_is_reported(lint, field, value):
    assert lint(pinned(f"{field}: {value}")).underlined(RULE) == [value]


@pytest.mark.parametrize(
    "ami",
    [
        "windows2022@latest",
        "${FAMILY}@latest",
        "al2023@${RELEASE}",
        "name: amazon-eks-node-1.30-${RELEASE}*",
        "name: amazon-eks-node-1.30-<release>*",
        "name: bottlerocket-aws-k8s-1.33-x86_64-${RELEASE}-*",
        "name: bottlerocket-aws-k8s-1.33-x86_64-v1.57.0-*",
        "{name: amazon-eks-node-*, owner: self}",
        "ssmParameter: /team/ami/latest",
    ],
)
def test_a_pin_a_placeholder_and_an_own_pipeline_are_silent(lint, ami):
    assert lint(pinned(ami)).of(RULE) == []


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (older_class("amiFamily: AL2023"), 1),
        (older_class("amiFamily: Ubuntu, amiSelectorTerms: []"), 1),
        (older_class("amiFamily: Custom"), 0),
        (older_class("amiFamily: Windows2022"), 0),
        (older_class("amiFamily: AL2, amiSelectorTerms: '${TERMS}'"), 0),
        (older_class(template=True), 1),
        (older_class("launchTemplate: ours", template=True), 0),
    ],
)
def test_an_older_class_that_selects_nothing_floats(lint, files, found):
    assert len(lint(files).of(RULE)) == found


def test_the_remedy_names_the_newest_release_and_the_command(lint):
    remedy = lint(pinned("al2023@latest"), "--kubernetes-version", "1.34").one(RULE)["help"]
    assert "v20260714" in remedy
    assert "aws ssm get-parameter --name /aws/service/eks/optimized-ami/1.34/" in remedy


@pytest.mark.parametrize(
    ("files", "today", "said"),
    [
        (pinned("al2023@latest"), "2026-12-25", "replaces all its nodes"),
        (pinned("al2@latest"), "2025-06-01", "replaces all its nodes"),
        (pinned("al2@latest"), "2026-12-25", "no more AL2 AMIs"),
        (older_class(template=True), "2026-12-25", "no more AL2 AMIs"),
        (older_class("amiFamily: Bottlerocket", template=True), "2026-12-25", "launched later"),
    ],
)
def test_replacement_is_foretold_only_where_images_come_and_nodes_drift(lint, files, today, said):
    finding = lint(files, "--today", today).one(RULE)
    assert finding["severity"] == "warning"
    assert said in finding["message"]
