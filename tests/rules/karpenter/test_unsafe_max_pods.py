import pytest

from tests.support.capacity import (
    beta_pool,
    kubelet_class,
    pool,
    provisioner,
    together,
)

RULE = "unsafe-max-pods"
SMALL = pool("type In t3.small m6i.4xlarge")
DENSE = "{maxPods: 110}"


@pytest.mark.parametrize(
    ("documents", "severities"),
    [
        ([kubelet_class("{maxPods: 0}")], ["error"]),
        ([provisioner(spec="kubeletConfiguration: {maxPods: 0}")], ["error"]),
        ([kubelet_class(DENSE, "bottlerocket"), SMALL], ["warning"]),
        ([kubelet_class("{maxPods: 69}", "bottlerocket"), SMALL], ["note"]),
        (
            [kubelet_class("{maxPods: 110, kubeReserved: {memory: 1Gi}}", "bottlerocket"), SMALL],
            ["note"],
        ),
        ([kubelet_class(DENSE), SMALL], ["note"]),
        ([kubelet_class(DENSE), pool("size In large")], ["note"]),
        ([beta_pool("size In large", template=f"kubelet: {DENSE}")], ["note"]),
        ([kubelet_class("{maxPods: 11}"), SMALL], []),
        ([kubelet_class("{maxPods: 110, podsPerCore: 5}"), SMALL], []),
        ([kubelet_class(f"{DENSE}\nipPrefixCount: 1"), SMALL], []),
        ([kubelet_class(DENSE, "bottlerocket"), pool("family In t3")], []),
        ([kubelet_class(DENSE, "bottlerocket"), pool("size In small; cpu Gt ${CPUS}")], []),
        ([kubelet_class("{maxPods: '${PODS}'}", "bottlerocket"), SMALL], []),
    ],
)
def test_max_pods_is_held_against_the_types(lint, documents, severities):
    assert lint(together(*documents)).severities(RULE) == severities


@pytest.mark.parametrize("line", ['ENABLE_PREFIX_DELEGATION = "true"', 'ip_family = "ipv6"'])
def test_a_sign_of_more_addresses_drops_the_note(lint, line):
    files = {**together(kubelet_class(DENSE), SMALL), "cni/main.tf": f"locals {{ {line} }}\n"}
    assert lint(files).of(RULE) == []
