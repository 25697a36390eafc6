import pytest

from tests.support.boot import drop_in, embedded, full_unit, pod_limit, script, writes_drop_in

RULE = "low-nofile-limit"
FIRING = [
    (drop_in("LimitNOFILE=1024:524288"), "warning", "LimitNOFILE=1024:524288"),
    (script(writes_drop_in("LimitNOFILE=4096")), "note", "LimitNOFILE=4096"),
    (embedded(pod_limit("RLIMIT_NOFILE", 65534)), "warning", "65534"),
    (full_unit("LimitNOFILE"), "note", "[Service]"),
]
NEAR_MISSES = [
    drop_in("LimitNOFILE=65535"),
    drop_in("LimitNOFILE=1024", "kubelet"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
