import pytest

from tests.support.boot import FULL_UNIT, drop_in, full_unit, script, writes

RULE = "missing-limit-nproc"
FIRING = [
    (full_unit("LimitNPROC"), "warning", "[Service]"),
    (full_unit("LimitNPROC", "docker"), "warning", "[Service]"),
    (full_unit("LimitNPROC", "kubelet"), "note", "[Service]"),
    (
        script("sed -i '/NPROC/d' /lib/systemd/system/containerd.service"),
        "warning",
        "sed -i '/NPROC/d' /lib/systemd/system/containerd.service",
    ),
    (
        script(
            writes("/etc/systemd/system/containerd.service", FULL_UNIT)
            + "sed -i s/^LimitNPROC/#/ /etc/systemd/system/containerd.service"
        ),
        "warning",
        "[Service]",
    ),
]
NEAR_MISSES = [
    full_unit(),
    full_unit("LimitNPROC", "backup"),
    drop_in("LimitCORE=0"),
    full_unit("LimitNPROC") | drop_in("LimitNPROC=${NPROC}"),
    full_unit("LimitNPROC") | drop_in("${more_limits}"),
    full_unit("LimitNPROC") | {"system.conf": "[Manager]\nDefaultLimitNPROC=infinity\n"},
    script(writes("/tmp/containerd.service", "[Service]")),
    script("sed -i '/LimitCORE/d' /lib/systemd/system/containerd.service"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
