import pytest

from tests.support.boot import AL2, WINDOWS, embedded, script
from tests.support.manifests import node_class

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


@pytest.mark.parametrize(
    ("family", "said"), [("AL2", "Remove"), ("{{ .Values.os }}", "only where")]
)
def test_a_family_that_is_passed_in_keeps_the_call_for_custom(lint, family, said):
    boot = "#!/bin/bash\n/etc/eks/bootstrap.sh a"
    files = {
        "chart/Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
        "chart/values.yaml": "os: AL2\n",
        "chart/templates/class.yaml": node_class(ami="id: ami-1", family=family, user_data=boot),
    }
    assert said in lint(files).one(RULE)["help"]
