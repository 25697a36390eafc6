"""Parses the blocks and definitions of a template."""

from __future__ import annotations

from nodevet.core.limits import MAX_DEPTH, TOO_DEEP
from nodevet.core.text import Text
from nodevet.evaluate.gotemplate.expressions import ActionParser
from nodevet.evaluate.gotemplate.lexer import lex
from nodevet.evaluate.gotemplate.operands import Literal
from nodevet.evaluate.gotemplate.syntax import (
    Action,
    Arm,
    Block,
    Call,
    Jump,
    ParsedFile,
    Statement,
    Template,
    TemplateSyntaxError,
)


def parse(source: Text) -> ParsedFile:
    """Raises `TemplateSyntaxError`. Functions are looked up only when they are called."""
    try:
        return _Parser(source).file()
    except RecursionError:
        raise TemplateSyntaxError(TOO_DEEP, source, 0) from None


class _Parser:
    def __init__(self, source: Text) -> None:
        self._source = source
        self._pieces = lex(source)
        self._defined: dict[str, Template] = {}
        self._depth = 0

    def file(self) -> ParsedFile:
        body, keyword, closer = self._statements()
        if closer:
            raise closer.error(f"`{keyword}` belongs to no block")
        return ParsedFile(Template(body, self._source), self._defined)

    def _statements(self) -> tuple[list[Statement], str | None, ActionParser | None]:
        """Parse up to `else`, `end` or the end of the text, and return that action too."""
        body: list[Statement] = []
        for piece in self._pieces:
            if isinstance(piece, Text):
                body.append(piece)
                continue
            action = ActionParser(self._source, piece)
            if keyword := action.take("else", "end"):
                return body, keyword, action
            if action.take("define"):
                name = action.name()
                action.finish()
                self._define(name, action)
            else:
                body.append(self._statement(action))
        return body, None, None

    def _statement(self, action: ActionParser) -> Statement:
        if keyword := action.take("if", "with", "range"):
            return self._block(keyword, action)
        if keyword := action.take("break", "continue"):
            action.finish()
            return Jump(keyword)
        if keyword := action.take("template", "block"):
            name = action.name()
            dot = Literal(None, action.where) if action.finished else action.rest()
            if keyword == "block":
                self._define(name, action)
            return Action(Call("include", (name, dot), action.where), action.where)
        return Action(action.rest(), action.where)

    def _block(self, keyword: str, action: ActionParser) -> Block:
        arms: list[Arm] = []
        while True:
            subject = None if keyword == "else" else action.rest()
            action.finish()
            inside, closing, action = self._inside(action)
            arms.append(Arm(keyword, subject, inside.body, inside.source))
            if closing == "end":
                action.finish()
                return Block(arms)
            if keyword == "else":
                raise action.error("`else` follows `else`")
            keyword = action.take("if", "with") or "else"

    def _define(self, name: Literal, action: ActionParser) -> None:
        inside, closing, closer = self._inside(action)
        if closing != "end":
            raise closer.error("`else` belongs to no block")
        self._defined[name.text.value] = inside

    def _inside(self, opener: ActionParser) -> tuple[Template, str | None, ActionParser]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise opener.error(TOO_DEEP)
        body, keyword, closer = self._statements()
        if closer is None:
            raise opener.error("this block has no `end`")
        self._depth -= 1
        return Template(body, self._source[opener.end : closer.start]), keyword, closer
