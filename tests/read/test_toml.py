import json
import tomllib

from hypothesis import given
from hypothesis import strategies as st

from nodevet.read.toml import read_toml
from tests.support.texts import text_of

KEYS = st.text("abc-é.", min_size=1, max_size=4)
PATHS = st.lists(KEYS, min_size=1, max_size=4)


def read(content):
    return read_toml(text_of(content, "a.toml"))


def dotted(path):
    return ".".join(json.dumps(key, ensure_ascii=False) for key in path)


@given(PATHS, PATHS, PATHS, st.integers(0, 2))
def test_a_key_and_its_value_are_located(table, key, inline, earlier):
    content = f"[[{dotted(table)}]] # é\n" * (earlier + 1)
    content += f"{dotted(key)} = [1, {{{dotted(inline)} = 'value'}}]\n"
    root = read(content).root
    value = root.get(*table).items[earlier].get(*key).items[1].get(*inline)
    assert root.plain() == tomllib.loads(content)
    assert (value.key_span.written, value.span.written) == (inline[-1], "value")


def test_a_placeholder_is_unknown_and_a_line_of_one_opens_the_tables():
    root = read("[a]\nb = ${b}\nc = 1\n${more}\n").root
    assert (root.get("a", "b").unknown, root.get("a", "c").integer) == (True, 1)
    assert not root.get("a", "d").absent


def test_deep_nesting_is_refused():
    assert "100 levels" in read("a = " + "[" * 100_000).error
