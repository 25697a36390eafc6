import pytest

from tests.support.boot import AL2, BOTTLEROCKET, embedded, node_config, script, standalone

RULE = "missing-pod-pids-limit"
FIRING = [
    (embedded(node_config("kubelet: {flags: [--v=2]}")), "note", "userData"),
    (script("sysctl kernel.pid_max=4194304", AL2), "note", "userData"),
    (embedded("[settings.kubernetes]\npod-pids-limit = -1", BOTTLEROCKET), "note", "userData"),
]
NEAR_MISSES = [
    embedded(node_config("kubelet: {flags: [--pod-max-pids=4096]}")),
    embedded(node_config("kubelet: {config: {podPidsLimit: '${PIDS}'}}")),
    standalone('/etc/eks/bootstrap.sh a --kubelet-extra-args "--v=2 $MORE"'),
    script(
        "F=/etc/kubernetes/kubelet/kubelet-config.json\n"
        'echo "$(jq \'. += {"podPidsLimit": 99}\' $F)" > $F',
        AL2,
    ),
    script("mkdir /data"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
