import pytest

from nodevet.resolve.disruption.lifetime import drain_deadline_of, lifetime_of
from tests.support.lifecycle import auto_mode_pool, beta_pool, pool_patch, provisioner, scan_of
from tests.support.manifests import node_pool

BOTH = "expireAfter: 90m\nterminationGracePeriod: 45s"


@pytest.mark.parametrize(
    ("pool", "lifetime", "deadline"),
    [
        (node_pool(), "720h DEFAULT", "never DEFAULT"),
        (node_pool(template=BOTH), "1h30m WRITTEN", "45s WRITTEN"),
        (node_pool(template="expireAfter: 30d"), "unknown UNKNOWN", "never DEFAULT"),
        (beta_pool(spec="disruption: {expireAfter: Never}"), "never WRITTEN", "never DEFAULT"),
        (provisioner(), "never DEFAULT", "never DEFAULT"),
        (provisioner("ttlSecondsUntilExpired: 7200"), "2h WRITTEN", "never DEFAULT"),
        (auto_mode_pool(), "336h DEFAULT", "24h DEFAULT"),
        (auto_mode_pool(template="expireAfter: Never"), "504h CAPPED", "24h DEFAULT"),
        (pool_patch(), "unknown UNKNOWN", "unknown UNKNOWN"),
        (auto_mode_pool().replace("NodeClass", "${KIND}"), "unknown UNKNOWN", "unknown UNKNOWN"),
    ],
)
def test_value_and_origin(project, pool, lifetime, deadline):
    (pool,) = scan_of(project, {"pool.yaml": pool}).pools
    limits = (lifetime_of(pool), drain_deadline_of(pool))
    assert [f"{limit} {limit.origin.name}" for limit in limits] == [lifetime, deadline]
