import pytest

from tests.support.boot import drop_in, full_unit, script

RULE = "execstart-not-reset"
FIRING = [
    (drop_in("ExecStart=/a"), "error", "ExecStart=/a"),
    (drop_in("ExecStart=/a\nExecStart="), "error", "ExecStart="),
    (full_unit() | drop_in("ExecStart=/a"), "error", "ExecStart=/a"),
]
NEAR_MISSES = [
    script(
        "F=/etc/systemd/system/kubelet.service.d/a.conf\n"
        "printf '[Service]\\nExecStart=\\n' > $F\n"
        "if y; then echo ExecStart=/a >> $F; else echo ExecStart=/b >> $F; fi"
    ),
    full_unit(),
    drop_in("ExecStart=") | {"containerd.service.d/20.conf": "[Service]\nExecStart=/a\n"},
    drop_in("${reset}\nExecStart=/a"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
