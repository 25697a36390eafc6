import pytest

from tests.support.boot import AL2, script

RULE = "bootstrap-sh-on-al2023"
FIRING = [
    (script("bash /etc/eks/bootstrap.sh a"), "warning", "bash /etc/eks/bootstrap.sh a"),
    (script("/etc/eks/bootstrap.sh a", family="Custom"), "error", "/etc/eks/bootstrap.sh a"),
]
NEAR_MISSES = [
    script("%{ if al2 }\n/etc/eks/bootstrap.sh a\n%{ endif }"),
    script("if [ -x /a ]; then /etc/eks/bootstrap.sh a; fi"),
    script("/opt/app/bootstrap.sh"),
    script("/etc/eks/bootstrap.sh a", AL2),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
