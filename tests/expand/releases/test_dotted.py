import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.trees import located
from nodevet.core.values import Mapping, Scalar
from nodevet.expand.releases.dotted import typed_setting, with_setting
from tests.support.texts import text_of


def text(value):
    return text_of(value, "set")


def applied(data, name, value):
    return with_setting(located(data, text("")), text(name), typed_setting(Scalar.of(text(value))))


@pytest.mark.parametrize(
    ("before", "name", "value", "after"),
    [
        ({"a": {"c": 1}}, "a.b", "True", {"a": {"c": 1, "b": True}}),
        ({}, r"tags.example\.org/team", "007", {"tags": {"example.org/team": "007"}}),
        ({}, "a[1].b", "12", {"a": [None, {"b": 12}]}),
        ({"a": [{"c": 1}]}, "a[0].b", "1.5", {"a": [{"c": 1, "b": "1.5"}]}),
        ({"a": 1}, "a.b", r"{x\,y,2}", {"a": {"b": ["x,y", 2]}}),
        ({"a": 1}, "a", "null", {"a": None}),
    ],
)
def test_a_setting_is_typed_and_placed_as_helm_does(before, name, value, after):
    assert applied(before, name, value).plain() == after


@pytest.mark.parametrize("name", ["a.${key}", "a..b", "[0]", "", "a[99999]"])
def test_a_name_that_cannot_be_read_may_set_anything(name):
    assert applied({"a": {}}, name, "1").get("a", "other").unknown


@given(st.text("ab.[]0\\", max_size=12), st.text("a{},\\1", max_size=8))
def test_any_setting_leaves_a_map(name, value):
    assert isinstance(applied({"a": [1]}, name, value), Mapping)
