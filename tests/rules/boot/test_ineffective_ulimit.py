import pytest

from tests.support.boot import script, writes, writes_drop_in

RULE = "ineffective-ulimit"
FIRING = [
    (script("ulimit -Hn 99"), "note", "ulimit -Hn 99"),
    (
        script(writes("/etc/security/limits.d/a.conf", "root soft nproc 99")),
        "note",
        "root soft nproc 99",
    ),
]
NEAR_MISSES = [
    script(
        "ulimit -n 9\nsed -i s/NOFILE=.*/NOFILE=infinity/ /lib/systemd/system/containerd.service"
    ),
    script("ulimit -l 99\n" + writes_drop_in("LimitMEMLOCK=infinity")),
    script("ulimit -c 0\nulimit -n"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
