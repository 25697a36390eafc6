import pytest

from tests.support.lifecycle import beta_pool, pool_patch, provisioner
from tests.support.manifests import node_pool

RULE = "startup-taint-without-timeout"
TAINTS = "startupTaints: [{key: agent, effect: NoExecute}]"


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        (node_pool(template=f"{TAINTS}\nexpireAfter: Never"), [("warning", "startupTaints")]),
        (
            beta_pool(template=TAINTS, spec="disruption: {expireAfter: 1h}"),
            [("warning", "startupTaints")],
        ),
        (provisioner(TAINTS), [("warning", "startupTaints")]),
        (node_pool(template=TAINTS), [("note", "startupTaints")]),
        (node_pool(template=f"{TAINTS}\nexpireAfter: 24h1s"), [("note", "startupTaints")]),
        (node_pool(template=f"{TAINTS}\nexpireAfter: 1440m"), []),
        (node_pool(template=TAINTS + "\nexpireAfter: ${TTL}"), []),
        (node_pool(template="startupTaints: []\nexpireAfter: Never"), []),
        (pool_patch(f"{{template: {{spec: {{{TAINTS}}}}}}}"), []),
    ],
)
def test_the_severity_follows_the_expiry(lint, pool, expected):
    assert lint({"pool.yaml": pool}).graded(RULE) == expected
