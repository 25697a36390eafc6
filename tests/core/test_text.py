import re

from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.text import Text
from tests.support.texts import text_of

LETTERS = "abcdefghé😀"
SLICES = st.lists(st.slices(len(LETTERS)).map(lambda s: slice(s.start, s.stop)), min_size=1)


@given(st.lists(SLICES, max_size=4))
def test_every_character_keeps_its_origin_through_slices_and_joins(rounds):
    text, value = text_of(LETTERS), LETTERS
    for parts in rounds:
        text = Text.join([text[part] for part in parts])
        value = "".join(value[part] for part in parts)
    assert text.value == value
    assert [text.span(at, at + 1).written for at in range(len(value))] == list(value)


@given(st.text("ab, \n"))
def test_it_is_cut_as_a_string_is(value):
    text = text_of(value)
    pairs = [
        (text.strip(), value.strip()),
        (text.partition(",")[0], value.partition(",")[0]),
        *zip(text.split(", "), value.split(", "), strict=True),
        *zip(text.words(), value.split(), strict=True),
    ]
    for part, expected in pairs:
        assert part.value == part.span().written == expected


def test_a_replacement_points_at_what_it_replaces_and_cannot_be_edited():
    text = text_of("limit=$n;").sub(re.compile(r"\$n"), lambda _: "512")
    assert (text.value, text.span_of("1").written) == ("limit=512;", "$n")
    assert (text[:6].verbatim, text.verbatim) == (True, False)


def test_a_text_from_two_files_stands_where_it_begins():
    text = text_of("one", "a") + text_of("two", "b")
    assert (text.paths, text.span().written, text.span(4).path) == ({"a", "b"}, "one", "b")


def test_a_long_chain_of_steps_needs_no_deep_recursion():
    text = text_of("a" * 5000 + "z")
    for _ in range(5000):
        text = text[1:]
    assert (text.span().start, text.span().written) == (5000, "z")


def test_a_text_that_grows_by_appending_keeps_every_origin():
    source = text_of("0123456789")
    grown = source[:1]
    for index in range(1, 9000):
        grown += source[index % 10 : index % 10 + 1]
    for index in (0, 99, 101, 4003, 8999):
        assert grown[index : index + 1].span().start == index % 10
