import pytest

from tests.support.boot import AL2, CUSTOM, embedded, mime, script, writes_drop_in

RULE = "ineffective-config-edit"
FIRING = [
    (script("cp /a /etc/eks/containerd/b.toml"), "warning", "cp /a /etc/eks/containerd/b.toml"),
    (
        script(writes_drop_in("Environment=KUBELET_EXTRA_ARGS=--v=2", "kubelet")),
        "warning",
        "KUBELET_EXTRA_ARGS",
    ),
    (
        script("cd /etc/containerd && echo a >> config.toml", AL2),
        "warning",
        "echo a >> config.toml",
    ),
]
NEAR_MISSES = [
    script("cp /etc/containerd/config.toml /tmp/", AL2),
    script("echo a >> /etc/containerd/config.toml", CUSTOM),
    script(
        writes_drop_in(
            "Environment=KUBELET_EXTRA_ARGS=-v\nExecStart=\nExecStart=/k $KUBELET_EXTRA_ARGS",
            "kubelet",
        )
    ),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


def test_an_edit_in_runcmd_follows_the_bootstrap_and_is_kept(lint):
    config = "runcmd: [echo a >> /etc/containerd/config.toml]"
    assert lint(embedded(mime(("text/cloud-config", config)), AL2)).of(RULE) == []
    config = config.replace("runcmd", "bootcmd")
    assert lint(embedded(mime(("text/cloud-config", config)), AL2)).of(RULE)
