"""Helm's `--set`: dotted names such as `pools[0].labels.example\\.org/team`, and their values."""

from nodevet.core.limits import MAX_DEPTH
from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.trees import opened
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.read.placeholders import has_placeholder, string_node

_STEP = regex(r"\[(?P<index>[0-9]{1,3})\]|(?:^|\.)(?P<key>(?:\\.|[^.\[\\])+)")
_ESCAPE = regex(r"\\(.)")
_LIST_ITEM = regex(r"(?:\\.|[^,\\])+")
_INTEGER = regex(r"0|[-+]?[1-9][0-9]{0,17}")
_KEYWORDS = {"true": True, "false": False, "null": None}


def with_setting(values: Value, name: Text, value: Value) -> Value:
    """Return `values` with one more setting. A name that cannot be read may set anything."""
    steps = _steps(name)
    return opened(values) if steps is None else _put(values, steps, value, name)


def typed_setting(value: Value, *, as_string: bool = False) -> Value:
    """Type a value as `--set` does, or `--set-string`: `{a,b}` is a list, and `1.5` is text."""
    text = value.text
    if text is None or value.unknown or value.absent:
        return value
    if text.value.startswith("{") and text.value.endswith("}"):
        inner = text[1:-1]
        items = [inner.group(item) for item in _LIST_ITEM.finditer(inner.value)]
        return Sequence([_typed(item, as_string) for item in items], text)
    return _typed(text, as_string)


def _typed(written: Text, as_string: bool) -> Value:
    text = _unescaped(written)
    if not as_string and text.value.lower() in _KEYWORDS:
        return Scalar(_KEYWORDS[text.value.lower()], text)
    if not as_string and _INTEGER.fullmatch(text.value):
        return Scalar(int(text.value), text)
    return string_node(text)


def _unescaped(text: Text) -> Text:
    return text.sub(_ESCAPE, lambda escape: text.group(escape, 1))


def _steps(name: Text) -> list[Text | int] | None:
    steps: list[Text | int] = []
    position = 0
    while step := _STEP.match(name.value, position):
        steps.append(_unescaped(name.group(step, "key")) if step["key"] else int(step["index"]))
        position = step.end()
    is_whole = position == len(name) and 0 < len(steps) <= MAX_DEPTH
    return steps if is_whole and name.value[0] != "[" and not has_placeholder(name.value) else None


def _put(node: Value, steps: list[Text | int], value: Value, where: Text) -> Value:
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    if isinstance(step, int):
        holder = node if isinstance(node, Sequence) else Sequence([], where, open=node.unknown)
        filler = Unknown(where) if holder.open else Scalar(None, where)
        items = holder.items + [filler] * (step + 1 - len(holder.items))
        items[step] = _put(items[step], rest, value, where).under(None)
        return holder.with_items(items)
    mapping = node if isinstance(node, Mapping) else Mapping({}, where, open=node.unknown)
    child = _put(mapping.get(step.value), rest, value, where)
    key = child.key if rest and child.key else Scalar.of(step)
    return mapping.with_entries(mapping.entries | {step.value: child.under(key)})
