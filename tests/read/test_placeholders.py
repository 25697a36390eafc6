import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.text import HOLE
from nodevet.read.placeholders import find_placeholders, has_placeholder, with_holes
from nodevet.read.yaml.masking import masked, unmasked
from tests.support.texts import text_of

EVERYWHERE = ["{{ .a }}", "{% if a %}", "%{ if a }", "<<NAME>>", "__NAME__", HOLE]
SHELLS_OWN = ["$NAME", "${a}", "${merge({a = {}})}", "$(a $(b))"]
SOUP = st.lists(st.sampled_from([*"${}()%<>_Aa \né", "{{", "}}", "${"])).map("".join)


def found(value, **options):
    return [value[start:end] for start, end in find_placeholders(value, **options)]


@pytest.mark.parametrize("placeholder", EVERYWHERE + SHELLS_OWN)
def test_a_placeholder_is_found_whole(placeholder):
    value = f"a-{placeholder}-b"
    assert found(value) == [placeholder]
    assert found(value, in_shell=True) == ([placeholder] if placeholder in EVERYWHERE else [])


@pytest.mark.parametrize("value", ["5$", "$1", "${open", "{{ a }", "__init__", "a__B__", "<<EOF"])
def test_a_near_miss_is_none(value):
    assert not has_placeholder(value)


def test_one_inside_an_unclosed_bracket_is_found():
    assert found("${ ${a} $( {{ $(b)") == ["${a}", "$(b)"]


def test_a_hole_points_at_its_placeholder():
    text = with_holes(text_of("a ${b} c"))
    assert (text.value, text.span_of(HOLE).written) == (f"a {HOLE} c", "${b}")


@given(SOUP)
def test_placeholders_come_in_order_and_masking_loses_nothing(value):
    ends = [end for span in find_placeholders(value) for end in span]
    assert ends == sorted(ends)
    assert (len(masked(value)), unmasked(masked(value))) == (len(value), value)
