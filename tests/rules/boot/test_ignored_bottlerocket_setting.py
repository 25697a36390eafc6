import pytest

from tests.support.boot import BOTTLEROCKET, CUSTOM, embedded

RULE = "ignored-bottlerocket-setting"
FIRING = [
    (embedded("[settings.kubernetes]\nnode-ip = 'a'", BOTTLEROCKET), "warning", "node-ip"),
    (embedded("motd = 'a'", BOTTLEROCKET), "warning", "motd"),
    (
        embedded("[settings.kubernetes]\nlog-level = 1", BOTTLEROCKET)
        | {".nodevet.yaml": "overrides: [{paths: ['**'], karpenter-version: 1.8.2}]"},
        "warning",
        "log-level",
    ),
]
NEAR_MISSES = [
    embedded("[settings.kubernetes]\nlog-level = 1\nRegistry-QPS = 5", BOTTLEROCKET),
    embedded("[settings.kubernetes]\nnode-ip = 'a'", CUSTOM),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


def test_an_unknown_field_of_a_kept_table_is_dropped(lint):
    files = embedded("settings.kubernetes.static-pods.a.enable = true", BOTTLEROCKET)
    assert lint(files).underlined(RULE) == ["enable"]
