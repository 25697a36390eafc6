import pytest

from tests.support.boot import AL2, BOTTLEROCKET, CUSTOM, SHEBANG, WINDOWS, embedded, script

RULE = "user-data-wrong-format"
FIRING = [
    (embedded("#cloud-config\nruncmd: [ls]"), "error", "#cloud-config"),
    (embedded(SHEBANG + 'echo "a: b"'), "error", "#!/bin/bash"),
    (embedded("mkdir /data", BOTTLEROCKET), "error", "mkdir /data"),
    (embedded("settings:\n  motd: hi", BOTTLEROCKET), "error", "settings:"),
    (embedded("[settings]\nmotd = 'hi'", AL2), "warning", "[settings]"),
    (embedded("<powershell>\ndir\n</powershell>", WINDOWS), "warning", "<powershell>"),
]
NEAR_MISSES = [
    script('echo "a: b"'),
    embedded("${USER_DATA}"),
    embedded("${USER_DATA}", BOTTLEROCKET),
    embedded("# nothing yet", BOTTLEROCKET),
    embedded("#cloud-config\nruncmd: [ls]", CUSTOM),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
