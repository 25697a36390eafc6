"""YAML, JSON, TOML, Base64 and digests."""

from __future__ import annotations

import base64
import hashlib
import re
import zlib
from collections.abc import Iterator
from urllib.parse import quote_plus

from nodevet.core.text import HOLE, Text
from nodevet.core.trees import located, with_leaves
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.evaluate.gotemplate.calls import (
    CallContext,
    Marked,
    Tree,
    UnknowableError,
    define,
    function,
)
from nodevet.evaluate.gotemplate.marks import (
    BLANK,
    as_blank,
    unmarked,
    with_empty_entries,
    with_gap_lines,
)
from nodevet.evaluate.gotemplate.operands import (
    Vague,
    adopted,
    is_blank,
    is_unfilled,
    key_of,
    known_truth,
    measured,
    string,
)
from nodevet.evaluate.gotemplate.printing import printed
from nodevet.read.toml import toml_data
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.emit import json_string, to_json, to_yaml

_BARE_TOML_KEY = re.compile(r"[A-Za-z0-9_-]+")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|\{\}|\[\]|[\[\]{},:]')
_STEPS_TO_START_PARSING = 20
_CHARACTERS_PARSED_PER_STEP = 8


def _is_unfilled(value: Value) -> bool:
    return is_unfilled(value) and known_truth(value) is False


def _exact(value: Value) -> Value:
    """Make numbers that were computed from blanks blank."""
    return with_leaves(value, lambda n: Scalar.of(printed(n)) if n.present and is_blank(n) else n)


def _with_quotes_if_blank(leaf: Value) -> Value:
    """The marks would hide that a string needs them."""
    if leaf.string is None or not is_blank(leaf) or "\n" in leaf.string:
        return leaf
    real = unmarked(leaf.string)
    written = to_yaml(Scalar(real, leaf.place)).value
    return leaf if written == real else Scalar.of(leaf.place.becomes(as_blank(written)))


@function("toYaml", "toYamlPretty", must=True)
def yaml_of(value: Tree) -> Value:
    if _is_unfilled(value):
        return Vague(to_yaml(value).value.replace(BLANK, '""'), value.place)
    marked = _exact(with_leaves(value, _with_quotes_if_blank))
    return string(to_yaml(marked), may_hold_placeholders=not value.known)


@function("toJson", "toRawJson", must=True)
def json_of(value: Tree) -> Text:
    return to_json(_exact(value))


@function("toPrettyJson", must=True)
def pretty_json_of(value: Tree) -> Text:
    depth = 0

    def spaced(token: re.Match[str]) -> Text | str:
        nonlocal depth
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] in ("[", "{", ","):
            return f"{token[0]}\n{'  ' * depth}"
        if token[0] in ("]", "}"):
            return f"\n{'  ' * depth}{token[0]}"
        return ": " if token[0] == ":" else compact.group(token)

    compact = json_of(value)
    return compact.sub(_JSON_TOKEN, spaced)


def _read(site: CallContext, text: Text) -> Value:
    step_limit = site.evaluator.step_limit
    step_limit.spend(_STEPS_TO_START_PARSING + len(text) // _CHARACTERS_PARSED_PER_STEP)
    if (bare := unmarked(text.value)) in ("[]", "{}", '""'):
        text = text.becomes(bare)
    stream = read_yaml(with_gap_lines(with_empty_entries(text)))
    if stream.failures or (not stream.documents and HOLE in text.value):
        raise UnknowableError
    return adopted(measured(stream.first, step_limit))


@function("fromYaml", "fromJson", must=True)
def read_map(site: CallContext, text: Marked) -> Value:
    value = _read(site, text)
    if not (value.absent or isinstance(value, Mapping)):
        raise UnknowableError  # Helm gives a map that holds its complaint
    return Mapping({}, site.where) if is_blank(value) else value


@function("fromYamlArray", "fromJsonArray")
def read_list(site: CallContext, text: Marked) -> Value:
    value = _read(site, text)
    if not (value.absent or isinstance(value, Sequence)):
        raise UnknowableError
    return Sequence([], site.where) if is_blank(value) else value


@function("fromToml")
def read_toml(text: Text) -> Value:
    if not text.known:
        raise UnknowableError
    value = located(toml_data(text.value), text)
    return with_leaves(
        value, lambda n: n if isinstance(n.plain(), str | int | float) else Unknown(text)
    )


@function("toToml", must=True)
def toml_of(value: Tree) -> Text:
    if _is_unfilled(value):
        return value.place.becomes(BLANK)
    if not isinstance(value, Mapping):
        raise UnknowableError
    return Text.join([*_toml_lines(value, []), value.place[:0]], "\n").strip("\n") + "\n"


def _toml_lines(table: Value, path: list[Text]) -> Iterator[Text]:
    margin = "  " * len(path)
    entries = [(_toml_key(k, value), value) for k, value in sorted(table.pairs()) if value.present]
    for key, value in entries:
        if not _tables_in(value):
            yield margin + key + " = " + _toml_value(value)
    for key, value in entries:
        for inner in _tables_in(value):
            header = "[" + Text.join([*path, key], ".") + "]"
            if not path or inner is not value:
                yield key[:0]
            yield margin + (header if inner is value else "[" + header + "]")
            yield from _toml_lines(inner, [*path, key])


def _tables_in(value: Value) -> list[Value]:
    members = value.items or [value]
    return list(members) if all(isinstance(member, Mapping) for member in members) else []


def _toml_key(name: str, value: Value) -> Text:
    text = printed(key_of(name, value))
    return text if _BARE_TOML_KEY.fullmatch(name) else json_string(text)


def _toml_value(value: Value) -> Text:
    if isinstance(value, Sequence):
        items = [_toml_value(item) for item in value.items] or [value.place[:0]]
        return "[" + Text.join(items, ", ") + "]"
    if isinstance(value, Mapping):
        raise UnknowableError
    text = printed(value)
    if value.string is not None or (known_truth(value) is not None and value.unknown):
        return json_string(text)
    is_whole_float = isinstance(value.plain(), float) and text.value.lstrip("-").isdecimal()
    return text + ".0" if is_whole_float else text


def _digest(algorithm: str, value: str) -> str:
    return hashlib.new(algorithm, value.encode(), usedforsecurity=False).hexdigest()


define("b64enc", "str -> str", lambda value: base64.b64encode(value.encode()).decode())
define("b64dec", "str -> str", lambda value: base64.b64decode(value).decode())
define("b32enc", "str -> str", lambda value: base64.b32encode(value.encode()).decode())
define("b32dec", "str -> str", lambda value: base64.b32decode(value).decode())
define("urlquery", "str -> str", lambda value: quote_plus(value))
define("adler32sum", "str -> str", lambda value: str(zlib.adler32(value.encode())))
define("sha1sum", "str -> str", lambda value: _digest("sha1", value))
define("sha256sum", "str -> str", lambda value: _digest("sha256", value))
define("sha512sum", "str -> str", lambda value: _digest("sha512", value))
