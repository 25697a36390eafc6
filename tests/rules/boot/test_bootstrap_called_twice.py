import pytest

from tests.support.boot import AL2, WINDOWS, embedded, script

RULE = "bootstrap-called-twice"
FIRING = [
    (script("sudo /etc/eks/bootstrap.sh a", AL2), "warning", "sudo /etc/eks/bootstrap.sh a"),
    (
        embedded('$B = "C:\\Start-EKSBootstrap.ps1"\n& $B -EKSClusterName a', WINDOWS),
        "warning",
        "& $B -EKSClusterName a",
    ),
]
NEAR_MISSES = [
    embedded("# Start-EKSBootstrap.ps1 runs later\nWrite-Host 'Start-EKSBootstrap.ps1'", WINDOWS),
    script("cat /etc/eks/bootstrap.sh", AL2),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
