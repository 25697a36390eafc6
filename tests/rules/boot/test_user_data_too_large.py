import pytest

from tests.support.boot import BOTTLEROCKET, CUSTOM, embedded, script, standalone

RULE = "user-data-too-large"
FIRING = [
    (script("# " + "é" * 8200), "error", "userData"),
    (script("# " + "x" * 15000), "warning", "userData"),
]
NEAR_MISSES = [
    script("# " + "x" * 15000, CUSTOM),
    embedded("# " + "x" * 17000, BOTTLEROCKET),
    standalone("# " + "x" * 17000),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
