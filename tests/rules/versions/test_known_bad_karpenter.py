import pytest

from tests.support.gitops import karpenter
from tests.support.manifests import node_class, node_pool

RULE = "known-bad-karpenter"
FILES = {"b.yaml": node_class(), "a.yaml": node_pool()}


@pytest.mark.parametrize(
    ("version", "places"),
    [("1.8.4", [("a.yaml", "web")]), ("1.8.1", []), ("1.8.5", []), ("1.8", [])],
)
def test_a_given_version_is_reported_once_on_the_first_object(lint, version, places):
    assert lint(FILES, "--karpenter-version", version).places(RULE) == places


@pytest.mark.parametrize(("version", "found"), [("v0.29.1", 1), ("1.11.2", 1), ("1.8.x", 0)])
def test_a_chart_version_is_reported_on_its_own_line_alone(lint, version, found):
    release = karpenter(version)
    assert lint(FILES | {"c.yaml": release}).places(RULE) == [("c.yaml", version)] * found
