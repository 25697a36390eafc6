"""Helm's `--set`: dotted names such as `pools[0].labels.example\\.org/team`, and their values."""

from collections.abc import Iterator
from itertools import pairwise

from nodevet.core.limits import MAX_DEPTH
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import HOLE, Text
from nodevet.core.trees import opened
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.read.placeholders import find_placeholders, has_placeholder, string_node

_STEP = regex(r"\[(?P<index>[0-9]{1,3})\]|(?:^|\.)(?P<key>(?:\\.|[^.\[\\=])+)")
_BAD_INDEX = regex(r"(?:\\.|[^\\=\[]|\[[-+]?[0-9]+\])*+\[")
_ESCAPE = regex(r"(?s)\\(.?)")
_LIST = regex(r"(?s)\{((?:\\.|[^}\\])*+)\}")
_ITEM = regex(r"(?s)(?:\\.?|[^,\\])*+")
_NAME = regex(r"(?s)(?:\\.?|[^,=\\])*+")
_INTEGER = regex(r"0|[-+][0-9]{1,18}|[1-9][0-9]{0,17}")
_KEYWORDS = {"true": True, "false": False, "null": None}


class RefusedSettingError(Exception):
    def __init__(self, span: Span, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.span, self.cause, self.remedy = span, cause, remedy


class Setting(NamedTuple):
    name: Text
    value: Value

    @property
    def steps(self) -> list[Text | int]:
        """Keys and indexes; none if the name cannot be read."""
        name, position = self.name, 0
        steps: list[Text | int] = []
        while step := _STEP.match(name.value, position):
            index = step["index"]
            steps.append(int(index) if index else _unescaped(name.group(step, "key")))
            position = step.end()
        is_whole = position == len(name) and 0 < len(steps) <= MAX_DEPTH
        is_known = is_whole and name.value[0] != "[" and not has_placeholder(name.value)
        return steps if is_known else []

    def over(self, values: Value) -> Value:
        """Return `values` with this setting. A name that cannot be read may set anything."""
        steps = self.steps
        return _put(values, steps, self.value, self.name) if steps else opened(values)

    def check_against(self, values: Value) -> None:
        """Raise `RefusedSettingError` if the name leads through a value of another shape."""
        if _BAD_INDEX.match(self.name.value) and not has_placeholder(self.name.value):
            cause = f"Helm wants a list index between the brackets of {quoted(self.name.value)}"
            remedy = "Name a key after a dot, with a backslash before each dot within the key."
            raise RefusedSettingError(self.name.span(), cause, remedy)
        node, steps = values, self.steps
        for step, following in pairwise(steps):
            if isinstance(step, int):
                return  # Helm replaces an item that does not fit
            node = node.get(step.value)
            wanted, noun = (Sequence, "list") if isinstance(following, int) else (Mapping, "map")
            if node.absent and node.source.draws_on(self.name.span()):
                return  # the API server may drop a null of an object
            if isinstance(node, Scalar | Sequence | Mapping) and not isinstance(node, wanted):
                cause = f"{quoted(self.name.value)} takes {quoted(step.value)} for a {noun}"
                cause += ", and the release's earlier values make it something else"
                remedy = f"Make it a {noun} there, or correct this name."
                raise RefusedSettingError(self.name.span(), cause, remedy)


def settings_in(
    name: Text, value: Value, *, as_string: bool = False, escaped: str = ""
) -> Iterator[Setting]:
    """Read `name=value` as `--set` does, or `--set-string`: `{a,b}` is a list, and `1.5` is text.

    A comma starts another setting. `escaped` are the characters that the calling tool protects.
    Raises `RefusedSettingError`.
    """
    text = value.text
    if text is None or value.absent:
        yield Setting(name, value)
        return
    syntax, position, first = _syntax_of(text.value, escaped), 0, name
    while True:
        if listed := _LIST.match(syntax, position):
            items = _items(syntax, *listed.span(1))
            typed = [_typed(text[start:end], as_string) for start, end in items]
            yield Setting(name, Sequence(typed, text.group(listed)))
            position = listed.end()
        elif syntax.startswith("{", position) and HOLE not in syntax:
            cause = f"Helm takes the value of {quoted(first.value)} for a list, which never ends"
            remedy = "Close it with `}`, or put a backslash before the `{`."
            raise RefusedSettingError(text.span(), cause, remedy)
        else:
            start, position = next(_items(syntax, position, len(syntax)))
            is_whole = value.unknown and position - start == len(syntax) and "\\" not in syntax
            yield Setting(name, value if is_whole else _typed(text[start:position], as_string))
        position += syntax.startswith(",", position)
        key = _NAME.match(syntax, position)
        if key is None or position == len(syntax):
            return
        name, position = text.group(key), key.end() + 1
        if syntax.startswith("=", key.end()):
            continue
        if HOLE in key[0]:
            yield Setting(name, Unknown(name))
        elif key.end() < len(syntax) or not key[0].endswith((".", "]")):
            cause = f"Helm reads the end of the value of {quoted(first.value)} as another setting"
            remedy = "Put a backslash before each comma and brace, or give it among the `values`."
            raise RefusedSettingError(text.span(), f"{cause}, which has no `=`", remedy)
        return


def _syntax_of(value: str, escaped: str) -> str:
    """Return a value of the same length, in which only what Helm will heed has a meaning."""
    for start, end in list(find_placeholders(value)):
        value = value[:start] + HOLE * (end - start) + value[end:]
    return value.translate(dict.fromkeys(map(ord, escaped), "_"))


def _items(syntax: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start <= end and (item := _ITEM.match(syntax, start, end)):
        yield item.span()
        start = item.end() + 1


def _typed(written: Text, as_string: bool) -> Value:
    text = _unescaped(written)
    if not as_string and text.value.lower() in _KEYWORDS:
        return Scalar(_KEYWORDS[text.value.lower()], text)
    if not as_string and _INTEGER.fullmatch(text.value):
        return Scalar(int(text.value), text)
    return string_node(text)


def _unescaped(text: Text) -> Text:
    return text.sub(_ESCAPE, lambda escape: text.group(escape, 1))


def listed_setting(items: Sequence, *, as_string: bool = False, escaped: str = "") -> Sequence:
    """Return the list that Helm reads when a tool joins the items into `{a,b}`."""
    typed: list[Value] = []
    for item in (one for one in items.items if not one.absent):
        if (text := item.text) is None or item.unknown:
            typed.append(item)
        else:
            parts = _items(_syntax_of(text.value, escaped), 0, len(text))
            typed += (_typed(text[start:end], as_string) for start, end in parts)
    return items.with_items(typed)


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
