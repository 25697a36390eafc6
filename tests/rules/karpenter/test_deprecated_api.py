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
