import pytest

from tests.support.boot import BOTTLEROCKET, embedded, node_config, standalone

RULE = "restricted-kubelet-label"
FIRING = [
    (
        embedded(node_config("kubelet: {flags: [--node-labels=k8s.io/a/b=c]}")),
        "error",
        "k8s.io/a/b",
    ),
    (
        standalone("/etc/eks/bootstrap.sh a --kubelet-extra-args '--node-labels a=b,k8s.io/c=$D'"),
        "error",
        "k8s.io/c",
    ),
    (
        embedded("[settings.kubernetes.node-labels]\n'kubernetes.io/role' = 'a'", BOTTLEROCKET),
        "error",
        "kubernetes.io/role",
    ),
]
NEAR_MISSES = [
    embedded(
        node_config(
            "kubelet: {flags: ['--node-labels=a.node.kubernetes.io/b=c,kubernetes.io/os=d']}"
        )
    ),
    embedded(
        node_config("kubelet: {flags: ['--node-labels=notkubernetes.io/a=b,${X}.k8s.io/c=d']}")
    ),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
