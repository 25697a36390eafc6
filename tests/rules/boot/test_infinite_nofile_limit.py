import pytest

from tests.support.boot import embedded, pod_limit, script, writes_drop_in

RULE = "infinite-nofile-limit"
FIRING = [
    (embedded(pod_limit("RLIMIT_NOFILE", 16777217)), "warning", "16777217"),
    (
        script(writes_drop_in("LimitNOFILE=infinity"), "al2023@v20240514"),
        "warning",
        "LimitNOFILE=infinity",
    ),
    (script(writes_drop_in("LimitNOFILE=infinity")), "note", "LimitNOFILE=infinity"),
]
NEAR_MISSES = [
    embedded(pod_limit("RLIMIT_NOFILE", 16777216)),
    script("sed -i /LimitCORE/d /lib/systemd/system/containerd.service"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
