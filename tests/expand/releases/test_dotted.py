from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.trees import located
from nodevet.core.values import Mapping
from nodevet.expand.releases.dotted import RefusedSettingError, settings_in
from nodevet.read.placeholders import string_node
from tests.support.texts import text_of


def text(value):
    return text_of(value, "set")


def applied(data, name, value):
    values = located(data, text_of("", "values"))
    for setting in settings_in(text(name), string_node(text(value))):
        setting.check_against(values)
        values = setting.over(values)
    return values


@pytest.mark.parametrize(
    ("before", "name", "value", "after"),
    [
        ({"a": {"c": 1}}, "a.b", "True", {"a": {"c": 1, "b": True}}),
        ({}, r"tags.example\.org/team", "007", {"tags": {"example.org/team": "007"}}),
        ({}, "a[1].b", "12", {"a": [None, {"b": 12}]}),
        ({"a": [{"c": 1}]}, "a[0].b", "1.5", {"a": [{"c": 1, "b": "1.5"}]}),
        ({}, "a", "1,b.c={x},d=", {"a": 1, "b": {"c": ["x"]}, "d": ""}),
        ({}, "a", r"1\,5,", {"a": "1,5"}),
        ({}, "a", "${x:-1,5}", {"a": None}),
        ({}, "a.b", r"{x\,y,2}", {"a": {"b": ["x,y", 2]}}),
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
    with suppress(RefusedSettingError):
        assert isinstance(applied({"a": [1]}, name, value), Mapping)


@pytest.mark.parametrize(
    ("before", "name", "value", "cause"),
    [
        ({}, "a", "1,5", "has no `=`"),
        ({}, "a", "${x}b,c", "has no `=`"),
        ({}, "a", '{"b":{"c":1}}', "has no `=`"),
        ({}, "a", "{b,c", "never ends"),
        ({}, 'a["b"]', "1", "list index"),
        ({"a": 1}, "a.b", "1", "for a map"),
        ({"a": None}, "a.b", "1", "for a map"),
        ({"a": {}}, "a[0]", "1", "for a list"),
    ],
)
def test_what_helm_refuses(before, name, value, cause):
    with pytest.raises(RefusedSettingError, match=cause):
        applied(before, name, value)


def test_a_placeholder_after_a_comma_may_set_anything():
    assert applied({}, "a", "1,${more}").get("other").unknown
