import pytest

from tests.support.images import older_class, pinned

RULE = "al2-end-of-life"


@pytest.mark.parametrize(
    ("files", "kubernetes", "severities"),
    [
        (pinned("al2@latest"), "1.32", ["warning"]),
        (pinned("al2@${RELEASE}"), "1.33", ["error"]),
        (pinned("name: amazon-eks-node-1.32-*", family="AL2"), "1.33", ["warning"]),
        (pinned("name: amazon-eks-gpu-node-1.33-*", family="Custom"), "1.32", ["error"]),
        (pinned("id: ami-1", family="AL2"), "1.33", ["note"]),
        (pinned("tags: {os: Ubuntu}", family="AL2"), "1.33", []),
        (pinned("name: amazon-eks-node-al2023-*", family="AL2"), "1.33", []),
        (pinned("al2023@latest"), "1.33", []),
        (older_class("amiFamily: AL2"), "1.33", ["error"]),
        (older_class(template=True), "1.28", ["warning"]),
        (older_class("launchTemplate: ours", template=True), "1.28", []),
    ],
)
def test_the_severity_follows_how_sure_and_how_bad_it_is(lint, files, kubernetes, severities):
    assert lint(files, "--kubernetes-version", kubernetes).severities(RULE) == severities


def test_a_build_of_ones_own_may_be_for_a_later_kubernetes(lint):
    files = pinned("{name: amazon-eks-node-1.33-v20260301, owner: self}", family="AL2")
    assert lint(files).severities(RULE) == ["warning"]
