"""YAML as `yamlencode` lays it out: every string is quoted, and long ones are folded."""

import re
from collections.abc import Iterator

from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.evaluate.hcl.values import members, printed

_WIDTH = 80
_SPECIAL = r"\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\U00010000-\U0010ffff"
_ESCAPED = re.compile(rf'["\\\n{_SPECIAL}]')
_NOT_LITERAL = re.compile(rf" \n| \Z|[{_SPECIAL}]")
_ESCAPES = dict(zip('\0\a\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', '0abtnvfre"\\NLP', strict=True))
_BREAK = re.compile(r'(?<=[^ ]) (?!"\Z)')


def yaml_text(node: Value) -> Text:
    lines = list(_lines(node, _mark(node, ""), 0))
    is_plain = not (node.unknown or node.string is not None or isinstance(node, Mapping | Sequence))
    return Text.join(lines, "\n") + ("\n...\n" if is_plain else "\n")


def _lines(node: Value, start: Text, indent: int) -> Iterator[Text]:
    """`start` is what stands before the value in its first line."""
    if not _is_block(node):
        yield from _scalar_lines(node, start, indent or 2)
        return
    for key, value in members(node):
        if isinstance(node, Sequence):
            yield from _lines(value, start + _mark(value, "- "), indent + 2)
        elif _is_block(value):
            yield start + _quoted(printed(key, key.place)) + ":"
            inner = indent + 2 * isinstance(value, Mapping)
            yield from _lines(value, _mark(value, " " * inner), inner)
        else:
            yield from _lines(value, start + _quoted(printed(key, key.place)) + ": ", indent + 2)
        start = _mark(node, " " * indent)
    if node.open:
        yield start + _mark(node, HOLE)


def _scalar_lines(node: Value, start: Text, indent: int) -> Iterator[Text]:
    text = node.text if node.unknown or node.string is not None else None
    if isinstance(node, Mapping | Sequence):
        yield start + _mark(node, "{}" if isinstance(node, Mapping) else "[]")
    elif text is None:
        yield start + (node.place.becomes("null") if node.absent else printed(node, node.place))
    elif "\n" in text.value and not _NOT_LITERAL.search(text.value):
        breaks = len(text) - len(text.value.rstrip("\n"))
        chomping = "+" if breaks > 1 or len(text) == 1 else "" if breaks else "-"
        yield start + _mark(node, "|" + "2" * (text.value[0] in " \n") + chomping)
        for line in (text[:-1] if breaks else text).split("\n"):
            yield " " * indent + line if line.value else line
    else:
        yield from _folded(_quoted(text), start, indent)


def _folded(quoted: Text, start: Text, indent: int) -> Iterator[Text]:
    done = 0
    for space in _BREAK.finditer(quoted.value, 2) if quoted.known else ():
        if len(start) + space.start() - done > _WIDTH:
            yield start + quoted[done : space.start()]
            done = space.end()
            start = quoted[done:done].becomes(" " * indent + "\\" * (quoted.value[done] == " "))
    yield start + quoted[done:]


def _quoted(text: Text) -> Text:
    return '"' + text.sub(_ESCAPED, lambda found: f"\\{_escape(found[0])}") + '"'


def _escape(character: str) -> str:
    code = ord(character)
    by_code = f"x{code:02X}" if code < 0x100 else f"u{code:04X}" if code < 0x10000 else None
    return _ESCAPES.get(character) or by_code or f"U{code:08X}"


def _is_block(node: Value) -> bool:
    return bool(node.children) or node.open


def _mark(node: Value, value: str) -> Text:
    return node.source[node.start : node.start].becomes(value)
