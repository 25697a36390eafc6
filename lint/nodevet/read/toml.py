"""TOML. tomllib gives the values; tree-sitter is asked for a position only when one is needed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nodevet.core.limits import MAX_DEPTH, SCAN_LIMIT, TOO_DEEP, UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.read.placeholders import with_holes

if TYPE_CHECKING:
    from tree_sitter import Node as Syntax

_Path = tuple[str | int, ...]

_GAP_LINE = regex(rf"^[ \t]*{HOLE}[^=\n]*$|^[^=\n\"'#{HOLE}]*+{HOLE}[^\n\]]*=.*$", re.MULTILINE)
_BARE_HOLE = regex(rf"(?<==)[^=\"'\n#{HOLE}]*+{HOLE}[^\"'\n]{{0,1000}}+$", re.MULTILINE)
_ERROR_PLACE = regex(r" \(at (?:line (\d+), column (\d+)|end of document)\)")
_TOKEN = regex(
    r'''"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?|'''
    r"""'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#.*|\n|[\w.-]++|\S"""
)
_ESCAPE = regex(r"\\(?:x([0-9A-Fa-f]{2})|(e)|.)")
_LONG_KEY = regex(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_DEPTH}}}"""
)


class Toml(NamedTuple):
    text: Text
    root: Value  # unknown if it does not parse
    error: str | None = None
    error_at: Text | None = None  # None if a placeholder may be the cause
    newer_at: Text | None = None  # the first line that only TOML 1.1 allows


def toml_data(value: str) -> dict[str, Any]:
    """Raises ValueError if it is not TOML, and UnreadableError if it is nested too deeply."""
    import tomllib

    if _LONG_KEY.search(value):  # tomllib's time grows with the square of a key's parts
        raise UnreadableError(TOO_DEEP)
    try:
        return tomllib.loads(value)
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None


def read_toml(written: Text) -> Toml:
    SCAN_LIMIT.spend(4 * len(written), 300 * len(written))
    text = with_holes(written)
    without_gaps = text.sub(_GAP_LINE, lambda _: "")
    is_open = without_gaps is not text
    parsed = without_gaps.sub(_BARE_HOLE, lambda _: f' "{HOLE}"')
    edits = list(_edits_for_1_0(parsed.value))
    newer = [start for start, end, _ in edits if parsed.value[start:end] != "\\e"]  # Go's takes it
    newer_at = _line_at(parsed, newer[0]) if newer and not is_open else None
    parsed = parsed.spliced(edits)
    try:
        root = _Builder(parsed, is_open).node(toml_data(parsed.value), ())
    except UnreadableError as error:
        return Toml(text, Unknown(text), str(error))
    except ValueError as error:
        cause = _ERROR_PLACE.sub("", str(error))
        cause = "a table is declared twice" if cause.startswith("Cannot declare") else cause
        line = _line_of(parsed, str(error))
        blamed = line if line.known and not is_open else None
        return Toml(text, Unknown(text), cause[:1].lower() + cause[1:], blamed)
    return Toml(text, root, newer_at=newer_at)


def _edits_for_1_0(value: str) -> Iterator[tuple[int, int, str]]:
    """Respell what TOML 1.1 adds, which neither tree-sitter nor most Pythons read."""
    opened: list[tuple[str, list[tuple[int, int, str]]]] = []  # each bracket, and the edits in it
    edits: list[tuple[int, int, str]] = []
    last = None
    for token in _TOKEN.finditer(value if "{" in value or "\\" in value else ""):
        mark, in_table = token[0][0], bool(opened) and opened[-1][0] == "{"
        if mark in "#\n":
            if in_table:
                opened[-1][1].append((*token.span(), " "))
            continue
        if mark == '"':
            escapes = _ESCAPE.finditer(value, *token.span())
            edits += ((*one.span(), f"\\u00{one[1] or '1b'}") for one in escapes if one.lastindex)
        elif mark in "[{":
            opened.append((mark, []))
        elif mark in "]}" and opened:
            inside = opened.pop()[1]
            if in_table and mark == "}":  # one that is never closed keeps its lines, for the error
                edits += inside + ([(*last.span(), "")] if last and last[0] == "," else [])
        last = token
    yield from sorted(edits)


def _line_at(text: Text, offset: int) -> Text:
    return text[text.value.rfind("\n", 0, offset) + 1 :].partition("\n")[0].strip()


def _line_of(text: Text, error: str) -> Text:
    place, lines = _ERROR_PLACE.search(error), text.split("\n")
    earlier = lines[: int(place[1])] if place and place[1] else lines
    return next((line.strip() for line in reversed(earlier) if line.value.strip()), text)


class _Builder:
    def __init__(self, text: Text, is_open: bool) -> None:
        self._text = text
        self._is_open = is_open

    def node(self, data: Any, path: _Path) -> Value:
        if len(path) > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
        source = self._located(data if isinstance(data, str) else "?", path, is_key=False)
        if isinstance(data, dict):
            entries = {name: self._entry(value, (*path, name)) for name, value in data.items()}
            return Mapping(entries, source, open=self._is_open or HOLE in "".join(data))
        if isinstance(data, list):
            items = [self.node(item, (*path, index)) for index, item in enumerate(data)]
            return Sequence(items, source, open=self._is_open)
        scalar = Scalar(data if isinstance(data, str | int | float) else str(data), source)
        return Unknown.holding(scalar) if HOLE in source.value else scalar

    def _entry(self, data: Any, path: _Path) -> Value:
        value, key = self.node(data, path), Scalar.of(self._located(str(path[-1]), path, True))
        value.key = Unknown.holding(key) if HOLE in key.source.value else key
        return value

    def _located(self, value: str, path: _Path, is_key: bool) -> Text:
        def trace() -> Text:
            known = next(path[:n] for n in range(len(path), -1, -1) if path[:n] in self._places)
            key, written = self._places[known]
            return (key if is_key else written).strip("\"'").becomes(value)

        return self._text.traced_by(value, trace)

    @cached_property
    def _places(self) -> dict[_Path, tuple[Text, Text]]:
        """Where the key and the value of each path are first written."""
        import tree_sitter_toml
        from tree_sitter import Language, Parser

        # One byte a character keeps offsets, and spares tree-sitter what is not ASCII.
        ascii_only = self._text.value.encode("ascii", errors="replace")
        root = Parser(Language(tree_sitter_toml.language())).parse(ascii_only).root_node
        first_line = self._text.strip().partition("\n")[0]
        places: dict[_Path, tuple[Text, Text]] = {(): (first_line, first_line)}
        for path, key, value in self._walk(root, (), {}):
            places.setdefault(path, (self._slice(key), self._slice(value)))
        return places

    def _walk(
        self, parent: Syntax, prefix: _Path, counts: dict[_Path, int]
    ) -> Iterator[tuple[_Path, Syntax, Syntax]]:
        for child in parent.named_children:
            if child.type not in ("pair", "table", "table_array_element"):
                continue
            key, last = child.named_children[0], child.named_children[0]
            path = prefix
            for last in _key_parts(key):
                path = (*path, counts[path]) if path in counts else path
                path = (*path, self._slice(last).value.strip("\"'"))
                if last.end_byte < key.end_byte:
                    yield path, last, key
            if child.type == "pair":
                yield from self._value(path, last, child.named_children[1:2], counts)
                continue
            yield path, last, key
            if child.type == "table_array_element":
                counts[path] = counts.get(path, -1) + 1
                path = (*path, counts[path])
            yield from self._walk(child, path, counts)

    def _value(
        self, path: _Path, key: Syntax, values: list[Syntax], counts: dict[_Path, int]
    ) -> Iterator[tuple[_Path, Syntax, Syntax]]:
        for value in values:
            yield path, key, value
            yield from self._walk(value, path, counts)
            items = [one for one in value.named_children if one.type != "comment"]
            for index, item in enumerate(items if value.type == "array" else ()):
                yield from self._value((*path, index), item, [item], counts)

    def _slice(self, node: Syntax) -> Text:
        return self._text[node.start_byte : node.end_byte]


def _key_parts(key: Syntax) -> list[Syntax]:
    if key.type != "dotted_key":
        return [key]
    return [part for child in key.named_children for part in _key_parts(child)]
