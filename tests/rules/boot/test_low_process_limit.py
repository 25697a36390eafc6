import pytest

from tests.support.boot import (
    AL2,
    BOTTLEROCKET,
    drop_in,
    embedded,
    pod_limit,
    script,
    writes,
    writes_drop_in,
)

RULE = "low-process-limit"
FIRING = [
    (
        script("sed -i 's/#DefaultTasksMax=/DefaultTasksMax=512/' /etc/systemd/system.conf"),
        "warning",
        "DefaultTasksMax=512",
    ),
    (drop_in("TasksMax=16383"), "warning", "TasksMax=16383"),
    (embedded(pod_limit("RLIMIT_NPROC", 1024)), "warning", "1024"),
    (
        embedded(
            "[settings.oci-defaults.resource-limits.max-processes]\nsoft-limit = 99", BOTTLEROCKET
        ),
        "warning",
        "99",
    ),
    (
        script("echo 32768 | sudo tee /proc/sys/kernel/pid_max"),
        "warning",
        "sudo tee /proc/sys/kernel/pid_max",
    ),
    (
        script("printf '%s\\n' a=1 kernel.pid_max=4096 >> /etc/sysctl.conf"),
        "warning",
        "kernel.pid_max=4096",
    ),
    (
        script("sed -i s/TasksMax=.*/TasksMax=512/ /lib/systemd/system/containerd.service"),
        "warning",
        "TasksMax=512",
    ),
    ({"sysctl.d/90.conf": "kernel.threads-max = 9000\n"}, "warning", "kernel.threads-max = 9000"),
]
NEAR_MISSES = [
    drop_in("TasksMax=16384\nLimitNPROC=infinity"),
    drop_in("TasksMax=512\nTasksMax=50%"),
    script("sysctl kernel.pid_max=4096\nsysctl -w kernel.pid_max=$(nproc)"),
    {"sysctl.d/90.conf": "# kernel.pid_max = 9000\n"},
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


def test_a_drop_in_for_every_service_counts_where_systemd_reads_it(lint):
    for_all = writes("/etc/systemd/system/service.d/10-local.conf", "[Service]\nLimitNPROC=256")
    own = "".join(writes_drop_in("LimitNPROC=infinity", unit) for unit in ("containerd", "kubelet"))
    assert lint(script(for_all)).underlined(RULE) == ["LimitNPROC=256"]
    assert lint(script(for_all, AL2)).of(RULE) == []
    assert lint(script(own + for_all)).of(RULE) == []
