import pytest

from tests.support.lifecycle import pool_patch, provisioner
from tests.support.manifests import node_pool

RULE = "missing-limits"


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        (node_pool(), [("note", "spec")]),
        (node_pool(spec="limits: {}"), [("note", "limits")]),
        (provisioner("limits: {resources: {cpu: null}}"), [("note", "resources")]),
        (provisioner("limits: {resources: {cpu: 8}}"), []),
        (node_pool(spec="limits: {nvidia.com/gpu: 0}"), []),
        (node_pool(spec="limits: ${LIMITS}"), []),
        (node_pool(spec="replicas: 3"), []),
        (pool_patch(), []),
    ],
)
def test_a_pool_that_can_grow_needs_some_limit(lint, pool, expected):
    assert lint({"pool.yaml": pool}).graded(RULE) == expected
