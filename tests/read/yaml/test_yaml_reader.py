"""The YAML reader: values as kubectl has them, and places as an editor shows them."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.diagnostics import Fault
from nodevet.read.yaml import read_yaml
from tests.support.texts import text_of

# PyYAML and kubectl agree that whatever holds a `z` is a string.
STRINGS = st.text("ab z\n\t:#-'\"\\é😀", max_size=30).map(lambda text: f"z{text}")
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | STRINGS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(STRINGS, inner, max_size=4),
    max_leaves=12,
)


def first(written):
    stream = read_yaml(text_of(written))
    assert stream.problems == []
    return stream.first


@given(st.lists(DATA, min_size=1, max_size=3), st.sampled_from([True, False, None]), st.booleans())
def test_it_reads_what_pyyaml_writes(documents, flow, unicode):
    documents = [{"value": one} for one in documents]
    written = yaml.safe_dump_all(
        documents, default_flow_style=flow, allow_unicode=unicode, width=20
    )
    assert [one.plain() for one in read_yaml(text_of(written)).documents] == documents


@given(DATA, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_it_reads_json(data, indent, escaped):
    assert first(json.dumps([data], indent=indent, ensure_ascii=escaped)).plain() == [data]


@given(STRINGS, st.sampled_from([None, "'", '"', "|", ">"]))
def test_each_letter_of_a_string_points_at_itself(value, style):
    written = yaml.safe_dump({"é😀": [value]}, default_style=style, allow_unicode=True, width=12)
    text = first(written).get("é😀").items[0].text
    assert text.value == value
    spans = [text.span(at, at + 1) for at, letter in enumerate(value) if letter in "abzé"]
    assert [span.written for span in spans] == [letter for letter in value if letter in "abzé"]
    assert sorted({span.start for span in spans}) == [span.start for span in spans]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *((word, True) for word in ("y", "Yes", "ON", "true")),
        *((word, False) for word in ("n", "NO", "off", "False")),
        *((word, None) for word in ("", "~", "Null")),
        *[("010", 8), ("0o10", 8), ("0x1F", 31), ("0b11", 3), ("1_000", 1000), ("+1", 1)],
        *[("1e3", 1000.0), ("1.30", 1.3), (".5", 0.5), ("089", 89.0)],
        *((word, word) for word in ("1:30", "2026-01-02", "tRue", "1.2.3", "0x", "1e999", "=")),
        *[("'on'", "on"), ("!!str 1", "1"), ("! 1", "1")],
    ],
)
def test_scalars_are_typed_as_kubectl_types_them(written, value):
    read = first(f"key: {written}").get("key").plain()
    assert (read, type(read)) == (value, type(value))


def test_keys_become_json_keys():
    assert list(first("{on: a, 1.0: b, 010: c}").entries) == ["true", "1", "8"]


def test_a_merge_overrides_what_is_above_it_and_repeats_no_key():
    root = first("a: &a {x: 1, z: 1}\nb:\n  x: 2\n  <<: *a\n  z: 3\n")
    assert root.get("b").plain() == {"x": 1, "z": 3}


def test_a_repeated_key_names_both_places():
    (problem,) = read_yaml(text_of("a: 1\nb: 2\na: 3\n")).problems
    assert problem.fault is Fault.DUPLICATE_KEY
    assert (problem.span.line, problem.related[0].span.line) == (3, 1)


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("\tb: 1", "a tab is used for indentation"),
        ("a:\xa01\nb: 1", "no-break space"),
        ("b: \x1b", "U+001B"),
        ("b: *nothing", "`nothing`"),
        ("b: &self [*self]", "`self`"),
        ("[b]: 1", "used as a key"),
        ("<<: 1", "only maps"),
    ],
)
def test_a_broken_document_costs_only_itself(broken, cause):
    stream = read_yaml(text_of(f"é: 1\n---\n{broken}\n---\nc: 1\n"))
    assert [one.plain() for one in stream.documents] == [{"é": 1}, {"c": 1}]
    (problem,) = stream.problems
    assert cause in problem.cause
    assert problem.span.line == 3


@given(st.lists(st.sampled_from([*"a:-[]{}#&*!|>'\"? \n\t", "${x}", "{{ x }}", "---\n", "é"])))
def test_any_text_gives_places_inside_it(pieces):
    written = "".join(pieces)
    stream = read_yaml(text_of(written))
    nodes = (node for document in stream.documents for node in document.walk())
    for one in (*stream.problems, *nodes):
        assert 0 <= one.span.start <= one.span.end <= len(written)
