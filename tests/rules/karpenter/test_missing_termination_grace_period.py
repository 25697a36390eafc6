import pytest

from tests.support.lifecycle import auto_mode_pool, beta_pool, pool_patch, provisioner, workload
from tests.support.manifests import node_pool

RULE = "missing-termination-grace-period"
PROTECTED = 'annotations: {karpenter.sh/do-not-disrupt: "true"}'
PINNED = "nodeSelector: {karpenter.sh/nodepool: web}"


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        (node_pool(), ["note"]),
        (node_pool(template="terminationGracePeriod: 1h"), []),
        (node_pool(template="terminationGracePeriod: ${GRACE}"), []),
        (beta_pool(), []),
        (provisioner(), []),
        (auto_mode_pool(), []),
        (pool_patch(), []),
    ],
)
def test_only_a_whole_v1_pool_needs_a_deadline(lint, pool, expected):
    assert lint({"pool.yaml": pool}).severities(RULE) == expected


@pytest.mark.parametrize(
    ("expiry", "pod_metadata", "pod_spec", "severity"),
    [
        ("24h", PROTECTED, PINNED, "warning"),
        ("Never", PROTECTED, PINNED, "note"),
        ("${TTL}", PROTECTED, PINNED, "note"),
        ("24h", PROTECTED.replace("true", "30m"), PINNED, "note"),
        ("24h", PROTECTED, PINNED.replace("web", "batch"), "note"),
    ],
)
def test_a_protected_workload_on_an_expiring_pool_makes_it_a_warning(
    lint, expiry, pod_metadata, pod_spec, severity
):
    app = workload(pod_metadata=pod_metadata, pod_spec=pod_spec)
    report = lint({"pool.yaml": node_pool(template=f"expireAfter: {expiry}"), "a/app.yaml": app})
    assert report.severities(RULE) == [severity]
