import pytest

from tests.support.boot import AL2, embedded, node_config, script, writes

RULE = "invalid-containerd-config"
FIRING = [
    ({"containerd/config.toml": "[a]\n[a]\n"}, "error", "[a]"),
    (
        script(writes("/etc/eks/containerd/containerd-config.toml", "version = 3"), AL2),
        "error",
        "version",
    ),
    (
        script(writes("/etc/containerd/config.toml", "version = 3"), "al2023@v20250203"),
        "error",
        "version",
    ),
    (
        embedded(
            node_config(
                "containerd:\n  config: |\n    "
                "plugins.'io.containerd.grpc.v1.cri'.registry.mirrors.a = {}"
            )
        ),
        "error",
        "mirrors",
    ),
]
NEAR_MISSES = [
    script(writes("/etc/containerd/config.toml", "version = 3")),
    script(
        "yum install containerd-2.1.0\n" + writes("/etc/containerd/config.toml", "version = 3"), AL2
    ),
    script("echo '[' >> /etc/containerd/config.toml"),
    embedded(
        node_config(
            "containerd:\n  config: |\n    [plugins.'io.containerd.grpc.v1.cri'.registry]\n    "
            "config_path = ''\n    mirrors.a = {}"
        )
    ),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
