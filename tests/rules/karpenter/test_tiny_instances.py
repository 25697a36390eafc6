import pytest

from tests.support.capacity import (
    auto_pool,
    pool,
    provisioner,
    together,
)

RULE = "tiny-instances"
NOTE = [("note", "requirements")]


@pytest.mark.parametrize(
    ("document", "graded"),
    [
        (pool("type In t3.large t3.micro"), [("warning", '"t3.micro"')]),
        (pool("size In large nano"), [("warning", '"nano"')]),
        (pool("type In t4g.nano t3.large; arch In amd64"), []),
        (pool("family In m6i; size In micro large"), []),
        (pool(), NOTE),
        (pool("family In t3"), NOTE),
        (pool("size In large"), NOTE),
        (pool("category In c m"), NOTE),
        (pool("category In t; size NotIn nano micro"), []),
        (pool("category In c m r; generation Gt 2"), []),
        (pool("type In t3.micro p9.2xlarge"), []),
        (pool("cpu Gt ${CPUS}"), []),
        (pool("arch In amd64; ..."), []),
        (provisioner(), []),
        (auto_pool(), []),
    ],
)
def test_small_and_old_types(lint, document, graded):
    assert lint(together(document)).graded(RULE) == graded


def test_the_note_names_a_type_of_its_kind(lint):
    message = lint(together(pool("category In c m"))).one(RULE)["message"]
    assert "first-generation types such as `m1.small`" in message
