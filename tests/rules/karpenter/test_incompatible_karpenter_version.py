import pytest

from tests.support.lifecycle import release

RULE = "incompatible-karpenter-version"


@pytest.mark.parametrize(
    ("chart", "kubernetes", "severities"),
    [
        ("1.0.4", "1.31", ["warning"]),
        ("1.0.5", "1.31", []),
        ("v0.37.8", "1.31", ["warning"]),
        ("1.5.0", "1.25", ["warning"]),
        ("1.1.1", "1.32", ["error"]),
        ("1.1.2", "1.32", ["warning"]),
        ("1.6.0", "1.34", []),
        ("1.13.0", "1.37", ["warning"]),
        ("1.14.1", "1.37", []),
        ("1.15.0", "1.20", []),
        ("0.27.6", "1.30", []),
        ("1.4.x", "1.34", []),
        ("1.4", "1.34", []),
    ],
)
def test_an_exact_version_is_held_against_its_range(lint, chart, kubernetes, severities):
    report = lint({"release.yaml": release(version=chart)}, "--kubernetes-version", kubernetes)
    assert report.severities(RULE) == severities


def test_the_remedy_names_the_first_release_that_fits(lint):
    report = lint({"release.yaml": release(version="1.4.0")}, "--kubernetes-version", "1.35")
    assert "1.9.0 or later" in report.one(RULE)["help"]


def test_it_needs_a_kubernetes_version(lint):
    assert not lint({"release.yaml": release(version="1.1.1")}).of(RULE)
