import pytest

from tests.support.capacity import (
    auto_pool,
    azure_pool,
    pool,
    provisioner,
    together,
)

RULE = "ineffective-requirement"


@pytest.mark.parametrize(
    ("document", "underlined", "advice"),
    [
        (
            pool("node.kubernetes.io/instance-size In large"),
            "node.kubernetes.io/instance-size",
            "`karpenter.k8s.aws/instance-size`",
        ),
        (pool("=instance-type In m5.large"), "instance-type", "`node.kubernetes.io/instance-type`"),
        (pool(".cpu Gt 2"), "eks.amazonaws.com/instance-cpu", "`karpenter.k8s.aws/instance-cpu`"),
        (pool(".colour In red"), "eks.amazonaws.com/instance-colour", "start with"),
        (
            auto_pool("cpu Gt 2"),
            "karpenter.k8s.aws/instance-cpu",
            "`eks.amazonaws.com/instance-cpu`",
        ),
        (
            pool("eks.amazonaws.com/capacityType In ON_DEMAND"),
            "eks.amazonaws.com/capacityType",
            "karpenter.sh/capacity-type",
        ),
        (pool("arch In amd64 x86_64"), "x86_64", "`amd64` or `arm64`"),
        (pool("type NotIn t3"), "t3", "`m6i.large`"),
        (pool("family NotIn t ${OTHER}"), "t", "`m6i`"),
        (pool("category In m t3"), "t3", "`m`"),
        (pool("gpu-name NotIn T4"), "T4", "lower case"),
        (provisioner("type NotIn t3.*"), "t3.*", "`m6i.large`"),
    ],
)
def test_the_key_or_value_is_reported_with_the_right_form(lint, document, underlined, advice):
    report = lint(together(document))
    assert report.underlined(RULE) == [f'"{underlined}"']
    assert advice in report.one(RULE)["help"]


@pytest.mark.parametrize(
    "document",
    [
        pool("family In u-6tb1 m7i-flex m99z; size NotIn metal-24xl; type NotIn mac2-m2pro.metal"),
        pool("=instance-role In Web; example.com/instance-type In Big; tenancy In default"),
        pool("beta.kubernetes.io/instance-type In m5.large"),
        pool(labels="{node.kubernetes.io/instance-category: gpu}"),
        pool("eks.amazonaws.com/capacityType In SPOT; capacity In spot"),
        pool("eks.amazonaws.com/capacityType In SPOT; ..."),
        provisioner("eks.amazonaws.com/capacityType In ON_DEMAND"),
        pool("family In M5"),
        pool("type NotIn t3.* T3"),
        azure_pool("type In Standard_D4s_v5"),
    ],
)
def test_right_keys_and_entries_with_an_error_are_left_alone(lint, document):
    assert lint(together(document)).of(RULE) == []
