import pytest

from tests.support.boot import drop_in, full_unit

RULE = "unsafe-runtime-unit"
FIRING = [
    (full_unit("KillMode"), "warning", "[Service]"),
    (drop_in("KillMode="), "warning", "KillMode="),
    (drop_in("Delegate=off"), "warning", "Delegate=off"),
    (drop_in("OOMScoreAdjust=0"), "note", "OOMScoreAdjust=0"),
    (full_unit("TasksMax"), "note", "[Service]"),
]
NEAR_MISSES = [
    drop_in("Delegate=cpu memory\nKillMode=${MODE}"),
    full_unit("KillMode", "docker"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
