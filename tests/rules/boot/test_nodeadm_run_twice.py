import pytest

from tests.support.boot import CUSTOM, script

RULE = "nodeadm-run-twice"
FIRING = [
    (script("/usr/bin/nodeadm -c a init"), "warning", "/usr/bin/nodeadm -c a init"),
    (script("systemctl restart nodeadm-run"), "error", "systemctl restart nodeadm-run"),
]
NEAR_MISSES = [
    script("systemctl restart nodeadm-run >/dev/null &"),
    script("systemctl --no-block restart nodeadm-run.service"),
    script("nodeadm init --skip run\nnodeadm config check"),
    script("nodeadm init", CUSTOM),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
