"""Cuts a template into literal text and actions, and each action into tokens."""

import re
from collections.abc import Iterator

from nodevet.core.limits import SCAN_LIMIT
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.evaluate.gotemplate.syntax import TemplateSyntaxError

_SPACE = " \t\r\n"
_MOST_TOKENS = 200_000
_OPEN = re.compile(r"\{\{(-[ \t\r\n])?")
_CLOSE = re.compile(r"(?P<trim>[ \t\r\n]-)?\}\}")
_NAME_END = re.compile(r"[ \t\r\n.,|:()]|\}\}")
_TOKEN = re.compile(
    r"""(?P<close>(?P<trim>[ \t\r\n]+-)?\}\})
    |(?P<space>[ \t\r\n]+)
    |(?P<string>"(?:[^"\\\n]|\\.)*+"|`[^`]*`)
    |(?P<character>'(?:[^'\\\n]|\\.)++')
    |(?P<number>[-+]?\.?[0-9](?:[eEpP][-+]|[\w.])*)
    |(?P<field>\.\w+)
    |(?P<variable>\$\w*|\.)
    |(?P<word>\w+)
    |(?P<sign>:=|[=|(),])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # a group of `_TOKEN`
    value: str
    start: int
    end: int


def lex(source: Text) -> Iterator[Text | list[Token]]:
    """Yield text, trimmed as the actions beside it ask, and actions. Each ends with `close`."""
    value, position, trims_next = source.value, 0, False
    room = _MOST_TOKENS
    while True:
        opening = _OPEN.search(value, position)
        literal = value[position : opening.start() if opening else len(value)]
        left = len(literal) - len(literal.lstrip(_SPACE)) if trims_next else 0
        right = len(literal.rstrip(_SPACE) if opening and opening[1] else literal)
        if left < right:
            yield source[position + left : position + right]
        if opening is None:
            return
        if value.startswith("/*", opening.end()):
            closing = _comment_end(source, opening)
        else:
            tokens, closing = _action(source, opening, room)
            room -= len(tokens)
            SCAN_LIMIT.spend(5 * len(tokens), 100 * len(tokens))
            yield tokens
        position, trims_next = closing.end(), closing["trim"] is not None


def _comment_end(source: Text, opening: re.Match[str]) -> re.Match[str]:
    end = source.value.find("*/", opening.end() + 2)
    closing = _CLOSE.match(source.value, end + 2) if end >= 0 else None
    if closing is None:
        raise TemplateSyntaxError("a comment is not closed", source, opening.start())
    return closing


def _action(source: Text, opening: re.Match[str], room: int) -> tuple[list[Token], re.Match[str]]:
    tokens = [Token("open", "{{", opening.start(), opening.end())]
    position = opening.end()
    while match := _TOKEN.match(source.value, position):
        kind, position = match.lastgroup or "", match.end()
        if kind != "space":
            tokens.append(Token(kind, match[0], match.start(), position))
        if kind in ("field", "variable", "word") and not _NAME_END.match(source.value, position):
            break
        if len(tokens) > room:
            cause = f"it has more than {_MOST_TOKENS:,} tokens (the limit)"
            raise TemplateSyntaxError(cause, source, position, is_ours=True)
        if kind == "close":
            return tokens, match
    if position == len(source):
        raise TemplateSyntaxError("an action is not closed", source, opening.start())
    raise TemplateSyntaxError(f"{source.value[position]!r} is out of place", source, position)
