import pytest

from tests.support.boot import drop_in, embedded, node_config, script, standalone, writes_drop_in

RULE = "removed-kubelet-flag"
FIRING = [
    (
        standalone(
            "A='--v=2 --network-plugin cni'\n/etc/eks/bootstrap.sh a --kubelet-extra-args \"$A\""
        ),
        "error",
        "--network-plugin",
    ),
    (
        drop_in('Environment="KUBELET_EXTRA_ARGS=--logtostderr=true"', "kubelet"),
        "error",
        "--logtostderr",
    ),
    (embedded(node_config("kubelet: {flags: [--cloud-config=a]}")), "note", "--cloud-config"),
]
NEAR_MISSES = [
    standalone(
        'if old; then A="$A --logtostderr"; fi\n/etc/eks/bootstrap.sh a --kubelet-extra-args "$A"'
    ),
    standalone("/etc/eks/bootstrap.sh a --container-runtime containerd"),
    embedded(node_config("kubelet: {flags: [--container-runtime-endpoint=a]}")),
    script(writes_drop_in("Environment=KUBELET_EXTRA_ARGS=--logtostderr", "kubelet")),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


def test_an_older_cluster_in_the_project_makes_it_a_note(lint):
    cluster = """
        apiVersion: eksctl.io/v1alpha5
        kind: ClusterConfig
        metadata: {name: old, version: "1.21"}
        nodeGroups: [{name: web}]
    """
    files = drop_in("ExecStart=\nExecStart=/k --container-runtime remote", "kubelet")
    assert lint(files | {"cluster.yaml": cluster}).severities(RULE) == ["note"]
