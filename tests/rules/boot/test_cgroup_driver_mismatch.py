import pytest

from tests.support.boot import AL2, embedded, node_config, script, writes

RULE = "cgroup-driver-mismatch"
FIRING = [
    (
        embedded(node_config("kubelet: {flags: [--cgroup-driver=cgroupfs]}"), "al2023@v20250203"),
        "error",
        "--cgroup-driver",
    ),
    (
        script(
            writes(
                "/etc/containerd/config.d/a.toml", "[plugins.'io.containerd.grpc.v1.cri']\na = 1"
            ),
            AL2,
        ),
        "warning",
        "io.containerd.grpc.v1.cri",
    ),
]
NEAR_MISSES = [
    embedded(node_config("kubelet: {flags: [--cgroup-driver=cgroupfs]}")),
    embedded(node_config("kubelet: {flags: [--cgroup-driver=systemd]}"), "al2023@v20250203"),
    script(writes("/etc/containerd/config.d/a.toml", "[debug]\nlevel = 'info'"), AL2),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
