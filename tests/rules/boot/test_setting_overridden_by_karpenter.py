import pytest

from tests.support.boot import AL2, BOTTLEROCKET, embedded, node_config, script, writes

RULE = "setting-overridden-by-karpenter"
FIRING = [
    (embedded(node_config("kubelet: {config: {clusterDNS: [a]}}")), "warning", "clusterDNS"),
    (
        embedded(
            node_config("kubelet: {config: {kubeReserved: {cpu: 1m, memory: 1Gi}}}"),
            spec="kubelet: {kubeReserved: {cpu: 2m}}",
        ),
        "warning",
        "cpu",
    ),
    (
        embedded(
            "[settings.kubernetes.kube-reserved]\nmemory = '1Gi'",
            BOTTLEROCKET,
            spec="kubelet: {kubeReserved: {cpu: 2m}}",
        ),
        "warning",
        "kube-reserved",
    ),
    (
        script(
            "F=/etc/kubernetes/kubelet/kubelet-config.json\necho \"$(jq '.maxPods=5' $F)\" > $F",
            AL2,
        ),
        "warning",
        ".maxPods",
    ),
]
NEAR_MISSES = [
    embedded(
        node_config("kubelet: {config: {kubeReserved: {memory: 1024Mi}}}"),
        spec="kubelet: {kubeReserved: {memory: 1Gi}}",
    ),
    script("jq '.maxPods=5' /etc/kubernetes/kubelet/kubelet-config.json > /tmp/a", AL2),
    script(writes("/etc/eks/nodeadm.d/a.yaml", node_config("kubelet: {config: {maxPods: 5}}"))),
    embedded(node_config("kubelet: {config: {maxPods: 5}}"), spec="kubelet: {maxPods: '${PODS}'}"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
