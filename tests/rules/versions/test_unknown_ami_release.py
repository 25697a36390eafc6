import pytest

from tests.support.images import pinned

RULE = "unknown-ami-release"


@pytest.mark.parametrize(
    ("ami", "nearest"),
    [
        ("al2023@v20251218", "v20251217 and v20260107"),
        ("bottlerocket@v1.13.9", "v1.13.5 and v1.14.0"),
    ],
)
def test_a_gap_in_a_complete_list_names_its_neighbours(lint, ami, nearest):
    assert nearest in lint(pinned(ami)).one(RULE)["help"]


@pytest.mark.parametrize(
    "ami",
    [
        "al2023@v20250801",
        "al2023@v20230217",
        "al2023@v20270101",
        "al2@v20210101",
        "bottlerocket@v1.60.0",
        "{name: amazon-eks-node-1.29-v20240303, owner: self}",
        "name: amazon-eks-node-1.29-hardened-20240303",
    ],
)
def test_what_the_list_cannot_deny_is_silent(lint, ami):
    assert lint(pinned(ami)).of(RULE) == []
