import pytest

from tests.support.capacity import (
    auto_pool,
    azure_pool,
    pool,
    provisioner,
    together,
)

RULE = "limit-blocks-launch"


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (azure_pool(spec="limits: {memory: 1000}"), "`1000` is 1,000 bytes"),
        (pool("family In p3", spec="limits: {memory: 400Mi}"), "is 400 MiB"),
        (pool("type In m5.large", spec="limits: {memory: 7576Mi}"), "the 7,577 MiB of"),
        (
            pool("type In c5.4xlarge r5.2xlarge", spec="limits: {cpu: 7}"),
            "8 vCPUs of its smallest type, `r5.2xlarge`",
        ),
        (pool("...", spec="limits: {cpu: 500m}"), "the 1 vCPU of"),
        (auto_pool(spec="limits: {cpu: 1}"), "the 2 vCPUs of"),
        (provisioner("size In xlarge", "limits: {resources: {cpu: 1}}"), "vCPUs of"),
    ],
)
def test_a_limit_below_every_type_is_reported(lint, document, words):
    assert words in lint(together(document)).one(RULE)["message"]


@pytest.mark.parametrize(
    "document",
    [
        pool("type In m5.large", spec="limits: {cpu: 2, memory: 7577Mi}"),
        pool("type In m5.large m6g.large", spec="limits: {memory: 7550Mi}"),
        pool("type In m5.large", spec="limits: {cpu: 0, memory: '0'}"),
        pool("type In m5.4xlarge p3.2xlarge", spec="limits: {cpu: 8}"),
        pool("type In m5.4xlarge ${TYPE}", spec="limits: {cpu: 8}"),
        pool(spec="limits: {cpu: [1], memory: '${MEMORY}'}"),
        azure_pool(spec="limits: {cpu: 500m}"),
    ],
)
def test_a_limit_that_a_type_may_fit_is_not_reported(lint, document):
    assert lint(together(document)).of(RULE) == []


@pytest.mark.parametrize(
    ("limit", "found"), [("cpu: 24", 0), ("memory: 256Gi", 0), ("cpu: 2", 1), ("memory: 8Gi", 1)]
)
def test_a_smaller_type_that_is_only_known_to_exist_may_fit(lint, limit, found):
    document = pool("family In trn2", spec=f"limits: {{{limit}}}")
    assert len(lint(together(document)).of(RULE)) == found
