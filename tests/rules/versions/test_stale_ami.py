import pytest

from tests.support.images import pinned

RULE = "stale-ami"


@pytest.mark.parametrize(
    ("ami", "today", "is_stale"),
    [
        ("al2023@v20251217", "2026-06-15", False),
        ("al2023@v20251217", "2026-06-16", True),
        ("bottlerocket@v1.40.0", "2026-06-16", True),
        ("bottlerocket@v1.59.0", "2030-01-01", False),
        ("al2@v20251209", "2030-01-01", False),
        ("al2023@v20260714", "2030-01-01", False),
        ("al2023@v20250101", "2030-01-01", False),
        ("al2023@v20209999", "2030-01-01", False),
    ],
)
def test_an_old_pin_is_stale_if_a_newer_release_is_known(lint, ami, today, is_stale):
    assert lint(pinned(ami), "--today", today).severities(RULE) == ["note"] * is_stale


def test_the_remedy_keeps_to_the_pins_kubernetes_version(lint):
    assert "v20211013" in lint(pinned("name: amazon-eks-node-1.16-v20201117")).one(RULE)["help"]
    last = lint(pinned("name: amazon-eks-node-1.16-v20211013")).one(RULE)
    assert "a newer Kubernetes than 1.16" in last["help"]
