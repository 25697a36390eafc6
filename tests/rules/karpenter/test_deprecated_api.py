import pytest

from tests.support.lifecycle import beta_pool, manifest, provisioner, release
from tests.support.manifests import node_class, node_pool

RULE = "deprecated-api"


@pytest.mark.parametrize(
    ("pool", "karpenter", "severities"),
    [
        (provisioner(), "0.31.4", []),
        (provisioner(), "0.32.0", ["warning"]),
        (provisioner(), "0.33.0", ["error"]),
        (beta_pool(), "0.37.8", []),
        (beta_pool(), "1.0.9", ["warning"]),
        (beta_pool(), "1.1.0", ["error"]),
        (node_pool(), "1.1.0", []),
        (manifest("karpenter.sh/v1beta1", "NodeClaim", "n", "{}"), "1.1.0", []),
    ],
)
def test_the_severity_follows_the_version(lint, pool, karpenter, severities):
    report = lint({"pool.yaml": pool}, "--karpenter-version", karpenter)
    assert report.severities(RULE) == severities


def test_a_class_is_reported_on_its_api(lint):
    report = lint({"class.yaml": node_class().replace("/v1", "/v1beta1")})
    assert report.graded(RULE) == [("warning", "karpenter.k8s.aws/v1beta1")]


def test_an_inferred_version_makes_no_error_and_names_its_source(lint):
    finding = lint({"pool.yaml": beta_pool(), "release.yaml": release()}).one(RULE)
    assert finding["severity"] == "warning"
    assert "1.14.1 (inferred from release.yaml:4)" in finding["message"]


@pytest.mark.parametrize(("other", "found"), [(node_pool("web"), 0), (node_pool("api"), 1)])
def test_an_arm_for_older_clusters_is_silent_beside_its_successor(lint, other, found):
    test = '{{- if .Capabilities.APIVersions.Has "karpenter.sh/v1" }}'
    older = node_pool("web").replace("karpenter.sh/v1", "karpenter.sh/v1beta1")
    files = {
        "chart/Chart.yaml": "apiVersion: v2\nname: pools\nversion: 1.0.0\n",
        "chart/templates/pool.yaml": f"{test}\n{other}\n{{{{- else }}}}\n{older}\n{{{{- end }}}}\n",
    }
    assert len(lint(files).of(RULE)) == found
