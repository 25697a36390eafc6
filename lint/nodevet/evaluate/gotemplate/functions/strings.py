"""String functions that move characters about, so each keeps its origin."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from nodevet.core.text import HOLE, Text
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.gotemplate.calls import (
    CallContext,
    Marked,
    Tree,
    check_length,
    define,
    function,
)
from nodevet.evaluate.gotemplate.marks import (
    BLANK,
    marks_in,
    unmarked,
    with_gaps_moved,
    without_gaps,
)
from nodevet.evaluate.gotemplate.operands import Strings, kind_of, string
from nodevet.evaluate.gotemplate.printing import formatted, printed
from nodevet.read.placeholders import has_placeholder
from nodevet.read.yaml.emit import json_string

_LINE_END = re.compile("\n")
_SPACE = re.compile(r"\s+")


def joined(site: CallContext, parts: Sequence[Text], separator: str) -> Text:
    check_length(sum(map(len, parts)) + len(separator) * len(parts))
    return Text.join(parts or [site.where[:0]], separator)


@function("print")
def print_all(site: CallContext, *values: Tree) -> Text:
    """Go puts a space between two operands if neither is a string."""
    parts = [printed(value) for value in values[:1]]
    for before, value in pairwise(values):
        is_spaced = all(n.string is None and not n.unknown for n in (before, value))
        parts.append(" " + printed(value) if is_spaced else printed(value))
    return joined(site, parts, "")


@function("println")
def print_line(site: CallContext, *values: Tree) -> Text:
    return joined(site, [*map(printed, values)], " ") + "\n"


@function("printf")
def print_formatted(pattern: Text, *values: Tree) -> Text:
    check_length(pattern.value.count("%[") * max(map(len, map(printed, values)), default=0))
    return formatted(pattern, values)


@function("quote")
def quote(site: CallContext, *values: Tree) -> Text:
    return _quoted(site, values, json_string)


@function("squote")
def single_quote(site: CallContext, *values: Tree) -> Text:
    return _quoted(site, values, lambda text: "'" + text + "'")


def _quoted(site: CallContext, values: tuple[Value, ...], enclose: Callable[[Text], Text]) -> Text:
    """Nil is left out."""
    texts = [enclose(without_gaps(printed(value))) for value in values if not value.absent]
    text = joined(site, texts, " ")
    return text + site.where.becomes(BLANK) if len(texts) < len(values) else text


@function("indent")
def indent(site: CallContext, width: int, text: Marked) -> Text:
    lines = text.value.count("\n") + 1
    check_length(len(text) + width * lines)
    site.evaluator.step_limit.spend(lines)
    padding = " " * width
    moved = with_gaps_moved(text, max(width, 0))
    value = padding + moved.value.replace("\n", "\n" + padding)
    return moved.traced_by(value, lambda: padding + moved.sub(_LINE_END, lambda _: "\n" + padding))


@function("nindent")
def indent_on_new_line(site: CallContext, width: int, text: Marked) -> Text:
    return "\n" + indent(site, width, text)


def _without_ends(text: Text, left: int, right: int) -> Text:
    """Drop so many characters from each end. Marks are not counted, and stay."""
    if unmarked(text.value) == text.value:
        return text[left : max(len(text) - right, left)]
    kept = [index for index, character in enumerate(text.value) if unmarked(character)]
    if left + right >= len(kept):
        return marks_in(text)
    start, end = kept[left], kept[-1 - right] + 1
    return Text.join([marks_in(text[:start]), text[start:end], marks_in(text[end:])])


def _stripped(text: Text, characters: str | None) -> Text:
    value = unmarked(text.value)
    left, right = (len(value) - len(strip(characters)) for strip in (value.lstrip, value.rstrip))
    return _without_ends(text, left, right)


@function("trimPrefix")
def trim_prefix(prefix: str, text: Marked) -> Text:
    return _without_ends(text, len(prefix) * unmarked(text.value).startswith(prefix), 0)


@function("trimSuffix")
def trim_suffix(suffix: str, text: Marked) -> Text:
    return _without_ends(text, 0, len(suffix) * unmarked(text.value).endswith(suffix))


@function("trunc")
def truncate(length: int, text: Text) -> Text:
    excess = max(len(unmarked(text.value)) - abs(length), 0)
    return _without_ends(text, excess, 0) if length < 0 else _without_ends(text, 0, excess)


@function("substr")
def substring(start: int, end: int, text: Text) -> Text:
    excess = 0 if end < 0 else max(len(unmarked(text.value)) - end, 0)
    return _without_ends(text, max(start, 0), excess)


@function("abbrev")
def abbreviate(width: int, text: Text) -> Text:
    return text if width < 4 or len(text) <= width else text[: width - 3] + "..."


@function("replace")
def replace(site: CallContext, old: str, new: Text, text: Marked) -> Text:
    count = text.value.count(old)
    check_length(len(text) + count * len(new))
    site.evaluator.step_limit.spend(count // 4)
    return text.sub(re.compile(re.escape(old)), lambda _: new)


@function("repeat")
def repeat(count: int, text: Text) -> Text:
    check_length(count * len(text))
    return text.becomes(text.value * count)


def _parts(separator: str, text: Text, most: int = -1) -> list[Text]:
    if not separator:
        return [text[index : index + 1] for index in range(len(text))]
    parts = text.split(separator)
    if 0 < most < len(parts):
        parts[most - 1 :] = [Text.join(parts[most - 1 :], separator)]
    return parts if most else []


@function("splitList")
def split_list(site: CallContext, separator: str, text: Text) -> list[Value]:
    site.evaluator.step_limit.spend(text.value.count(separator))
    return [string(part, may_hold_placeholders=True) for part in _parts(separator, text)]


@function("splitn")
def split_some(site: CallContext, separator: str, most: int, text: Text) -> Value:
    site.evaluator.step_limit.spend(text.value.count(separator))
    parts = {
        f"_{index}": string(part, may_hold_placeholders=True).under(Scalar(f"_{index}", part))
        for index, part in enumerate(_parts(separator, text, most))
    }
    return Strings(parts, site.where, open=has_placeholder(text.value))


@function("split")
def split(site: CallContext, separator: str, text: Text) -> Value:
    return split_some(site, separator, -1, text)


@function("join")
def join(site: CallContext, separator: str, values: Tree) -> Text:
    items = values.items if kind_of(values) == "slice" else [values]
    parts = [without_gaps(printed(item)) for item in items if item.present]
    if values.open:
        parts = [*parts[: len(values.items)], site.where.becomes(HOLE)]
    return joined(site, parts or [values.place.becomes(BLANK)], separator)


define("toString", "Tree -> Value", lambda node: node if node.unknown else string(printed(node)))
define("cat", "CallContext, *Tree -> Text", lambda site, *xs: _quoted(site, xs, lambda text: text))
define("trim", "Marked -> Text", lambda text: _stripped(text, None))
define("trimAll trimall", "str, Marked -> Text", lambda cutset, text: _stripped(text, cutset))
define("nospace", "Text -> Text", lambda text: text.sub(_SPACE, lambda _: ""))
define("upper", "Text -> Text", lambda text: text.becomes(text.value.upper()))
define("lower", "Text -> Text", lambda text: text.becomes(text.value.lower()))
define("contains", "str, str -> bool", lambda part, value: part in value)
define("hasPrefix", "str, str -> bool", lambda prefix, value: value.startswith(prefix))
define("hasSuffix", "str, str -> bool", lambda suffix, value: value.endswith(suffix))
define("plural", "Value, Value, int -> Value", lambda one, many, count: one if count == 1 else many)
