import pytest

from tests.support.boot import drop_in, script

RULE = "ignored-unit-setting"
FIRING = [
    (drop_in("LimitNOFLIE=1048576"), "warning", "LimitNOFLIE"),
    (drop_in("LimitNOFILE=9:8"), "warning", "LimitNOFILE=9:8"),
    (drop_in("[service]\nRestart=always"), "warning", "service"),
    (
        {"system.conf": "[Manager]\nDefaultTasksMax=unlimited\n"},
        "warning",
        "DefaultTasksMax=unlimited",
    ),
    (
        script("echo a > /etc/systemd/system/kubelet.service.d/b"),
        "warning",
        "echo a > /etc/systemd/system/kubelet.service.d/b",
    ),
]
NEAR_MISSES = [
    {"app/system.conf": "port=80\n"},
    drop_in("IOAccounting=yes\nX-Type=a\nLimitCORE=1G:infinity\nExecStartPre=/a \\\n  b=c"),
    script("echo LimitCORE=0 >> /etc/systemd/system/containerd.service.d/a.conf"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
