"""Writes located trees as text again, keeping origins: `toYaml`, `yamlencode` and their kin."""

import json
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.read.yaml.scalars import key_name, resolve_plain

_NEEDS_ESCAPE = regex(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029]')
_NOT_PLAIN = regex(
    r"""^[\s,\[\]{}#&*!|>'"%@`]|^[-?:](?:\s|$)|^(?:---|\.\.\.|<<$)|:(?:\s|$)|\s#|\s$"""
)
_CONTROL = regex(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_TIME = regex(
    r"[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+(?:\.[0-9_]*)?|[0-9]{4}(?:-[0-9]{1,2}){2}(?:[Tt ].*)?"
)
_QUOTE = regex("'")
_BARE_TOML_KEY = regex(r"[A-Za-z0-9_-]+")
_NOT_LITERAL = regex(r"^\s|[ \t]\n|[ \t]\Z|\n\n\Z|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")


def json_string(text: Text) -> Text:
    """Return it in double quotes, as JSON and YAML both read them."""
    return '"' + text.sub(_NEEDS_ESCAPE, lambda found: json.dumps(found[0])[1:-1]) + '"'


def to_json(node: Value) -> Text:
    """Return compact JSON with sorted keys. Whatever is unknown is a HOLE."""
    if isinstance(node, Mapping):
        parts = [json_string(key) + ":" + to_json(value) for key, value in _sorted_entries(node)]
        if node.open:
            parts.append(_at(node, f'"{HOLE}":"{HOLE}"'))
        return _at(node, "{") + Text.join(parts or [_at(node, "")], ",") + "}"
    if isinstance(node, Sequence):
        parts = [to_json(item) for item in node.items] + [_at(node, f'"{HOLE}"')] * node.open
        return _at(node, "[") + Text.join(parts or [_at(node, "")], ",") + "]"
    text = _string_of(node)
    if isinstance(number := node.plain(), float) and 1e-6 <= abs(number) < 1e-4:
        from nodevet.core.go_floats import without_exponent

        return node.place.becomes(without_exponent(number))
    return _other_scalar(node) if text is None else json_string(text)


def to_yaml(node: Value) -> Text:
    """Return block YAML with sorted keys and no final line end, as Helm writes it."""
    return Text.join(list(_lines(node)), "\n")


def to_toml(node: Value) -> Text:
    """Return a map as TOML, with a dotted key for each value. Nulls are left out."""
    return Text.join(list(_toml_lines([], node)) or [_at(node, "")], "\n")


def _toml_lines(keys: list[Text], node: Value) -> Iterator[Text]:
    if isinstance(node, Mapping):
        for key, value in _sorted_entries(node):
            is_bare = _BARE_TOML_KEY.fullmatch(key.value)
            yield from _toml_lines([*keys, key if is_bare else json_string(key)], value)
        if node.open:
            yield _at(node, HOLE)
    elif keys and not node.absent:
        yield Text.join(keys, ".") + " = " + _toml_value(node)


def _toml_value(node: Value) -> Text:
    if isinstance(node, Mapping):
        entries = [line for line in _toml_lines([], node) if line.value != HOLE]
        return "{" + Text.join(entries or [_at(node, "")], ", ") + "}"
    if isinstance(node, Sequence):
        items = [_toml_value(item) for item in node.items if not item.absent]
        return "[" + Text.join(items or [_at(node, "")], ", ") + "]"
    return to_json(node)


def _lines(node: Value) -> Iterator[Text]:
    if isinstance(node, Mapping) and (node.entries or node.open):
        for key, value in _sorted_entries(node):
            yield from _entry_lines(_yaml_string(key), value)
    elif isinstance(node, Sequence) and (node.items or node.open):
        for item in node.items:
            first, *rest = _lines(item)
            yield _at(item, "- ") + first
            yield from (("  " if _is_block(item) else "") + line for line in rest)
    else:
        yield from _scalar_lines(node)
        return
    if node.open:
        yield _at(node, HOLE)


def _entry_lines(key: Text, value: Value) -> Iterator[Text]:
    lines = _lines(value)
    if _is_block(value):
        yield key + ":"
        yield from (("  " if isinstance(value, Mapping) else "") + line for line in lines)
    else:
        yield key + ": " + next(lines)
        yield from lines


def _scalar_lines(node: Value) -> Iterator[Text]:
    text = _string_of(node)
    if isinstance(node, Mapping | Sequence):
        yield _at(node, "{}" if isinstance(node, Mapping) else "[]")
    elif text is None:
        yield _other_scalar(node)
    elif "\n" in text.value and not _NOT_LITERAL.search(text.value):
        ends_with_break = text.value.endswith("\n")
        yield _at(node, "|" if ends_with_break else "|-")
        yield from ("  " + line for line in (text[:-1] if ends_with_break else text).split("\n"))
    else:
        yield _yaml_string(text)


def _is_block(node: Value) -> bool:
    return isinstance(node, Mapping | Sequence) and (bool(node.children) or node.open)


def _sorted_entries(node: Mapping) -> Iterator[tuple[Text, Value]]:
    for name in sorted(node.entries):
        value = node.entries[name]
        written = value.key.text if value.key else None
        yield (_at(value, name) if written is None else written.becomes(name)), value


def _string_of(node: Value) -> Text | None:
    return node.text if node.unknown or node.string is not None else None


def _yaml_string(text: Text) -> Text:
    """Go prefers single quotes, which leave an action whole for `tpl`."""
    is_text = isinstance(resolve_plain(text.value), str) and not _TIME.fullmatch(text.value)
    if not is_text or _CONTROL.search(text.value):
        return json_string(text)
    return "'" + text.sub(_QUOTE, lambda _: "''") + "'" if _NOT_PLAIN.search(text.value) else text


def _other_scalar(node: Value) -> Text:
    if isinstance(node, Scalar):
        return node.text.becomes(key_name(node.value))
    return _at(node, HOLE if node.unknown else "null")


def _at(node: Value, value: str) -> Text:
    return node.source[node.start : node.start].becomes(value)
