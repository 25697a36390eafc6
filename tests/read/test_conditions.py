import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.choices import Choices
from nodevet.core.solver import Solver
from nodevet.core.text import HOLE
from nodevet.read.conditions import holds
from nodevet.read.directives import alternatives
from tests.support.texts import text_of


def rendered(template):
    versions = alternatives(text_of(template, "a.j2"))
    return {version.value.replace(HOLE, "") for version in versions}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('os == "a"', "os == 'b'"),
        ('os == "a"', '"a" != os'),
        ("x is defined", "x is not defined"),
        ("x is defined", "x is undefined"),
        ('eq .Values.os "a"', 'not (eq .Values.os "a")'),
        ('and .x (eq .os "a")', 'eq .os "b" "c"'),
        ('gpu && os == "a"', '!(os == "a")'),
        ('os in ["a", "b"]', 'os not in ["b", "a"]'),
        ('contains(["a"], os)', 'os == "b"'),
        ("n > 1", "n <= 1"),
        ("on == true", "not on"),
    ],
)
def test_exclusive_conditions_are_each_taken_but_never_together(one, other):
    found = rendered(f"{{% if {one} %}}A{{% endif %}}{{% if {other} %}}B{{% endif %}}")
    assert found - {""} == {"A", "B"}


def test_independent_conditions_meet():
    assert "AB" in rendered('{% if a == "x" %}A{% endif %}{% if b == "y" %}B{% endif %}')


def test_every_value_of_a_variable_gets_its_turn():
    assert rendered("".join(f'%{{ if v == "{x}" }}{x}%{{ endif }}' for x in "abc")) == {*"abc", ""}


def test_jinja_comments_are_dropped_but_not_the_length_of_an_array():
    assert rendered("a\n  {# one\n{% if x %} #}\nb ${#c[@]} {# d #}\n") == {"a\nb ${#c[@]} \n"}


@given(st.lists(st.sampled_from([*"()[],!a1'", "and", "or", "not", "is", "in", "eq", "==", "<"])))
def test_any_condition_is_answered_alike_twice(tokens):
    solver = Solver(Choices())
    assert holds(solver, " ".join(tokens)) == holds(solver, " ".join(tokens))
