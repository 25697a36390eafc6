import pytest

from nodevet.core.cel import CelError, CelLimitError, compile_expression
from tests.support.extras import needs_cel

pytestmark = needs_cel


def evaluate(source, value):
    return compile_expression(source, ("object",)).evaluate({"object": value})


@pytest.mark.parametrize(
    ("source", "value", "result"),
    [
        ("has(object.a) && 'b' in object.a", {"a": {"b": None}}, True),
        ("object.split('@')", "a@b", ["a", "b"]),
        ("object.find('^[^/]+')", "a.b/c", "a.b"),
        ("object.findAll('[0-9]+')", "1a22", ["1", "22"]),
        ("object.?a.orValue(3)", {}, 3),
    ],
)
def test_results_are_plain_data(source, value, result):
    assert evaluate(source, value) == result


@pytest.mark.parametrize(("source", "words"), [("object >", "Syntax"), ("object.a", "not found")])
def test_a_failure_is_an_error_of_one_line(source, words):
    with pytest.raises(CelError, match=words) as raised:
        evaluate(source, {})
    assert "\n" not in str(raised.value)


def test_a_runaway_expression_is_told_from_a_false_one():
    with pytest.raises(CelLimitError):
        evaluate("object.all(a, object.all(b, a + b >= 0))", list(range(1000)))
