"""Parses the blocks and definitions of a template."""

from nodevet.core.limits import MAX_DEPTH, TOO_DEEP
from nodevet.core.text import Text
from nodevet.evaluate.gotemplate import syntax
from nodevet.evaluate.gotemplate.expressions import ActionParser
from nodevet.evaluate.gotemplate.lexer import lex
from nodevet.evaluate.gotemplate.operands import Literal


def parse(source: Text) -> syntax.ParsedFile:
    """Raises `TemplateSyntaxError`. Functions are looked up only when they are called."""
    parser = _Parser(source)
    try:
        body, keyword, closer = parser.statements()
    except RecursionError:
        raise syntax.TemplateSyntaxError(TOO_DEEP, source, 0) from None
    if closer:
        raise closer.error(f"`{keyword}` belongs to no block")
    return syntax.ParsedFile(syntax.Template(body, source), parser.defined)


class _Parser:
    def __init__(self, source: Text) -> None:
        self._source = source
        self._pieces = lex(source)
        self.defined: dict[str, syntax.Template] = {}
        self._depth = 0

    def statements(self) -> tuple[list[syntax.Statement], str | None, ActionParser | None]:
        """Parse up to `else`, `end` or the end of the text, and return that action too."""
        body: list[syntax.Statement] = []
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

    def _statement(self, action: ActionParser) -> syntax.Statement:
        if keyword := action.take("if", "with", "range"):
            return self._block(keyword, action)
        if keyword := action.take("break", "continue"):
            action.finish()
            return syntax.Jump(keyword)
        if keyword := action.take("template", "block"):
            name = action.name()
            dot = Literal(None, action.where) if action.finished else action.rest()
            if keyword == "block":
                self._define(name, action)
            return syntax.Call("include", (name, dot), action.where)
        return action.rest()

    def _block(self, keyword: str, action: ActionParser) -> syntax.Block:
        arms: list[syntax.Arm] = []
        while True:
            subject = None if keyword == "else" else action.rest()
            action.finish()
            inside, closing, action = self._inside(action)
            arms.append(syntax.Arm(keyword, subject, inside.body, inside.source))
            if closing == "end":
                action.finish()
                return syntax.Block(arms)
            if keyword == "else":
                raise action.error("`else` follows `else`")
            keyword = action.take("if", "with") or "else"

    def _define(self, name: Literal, action: ActionParser) -> None:
        inside, closing, closer = self._inside(action)
        if closing != "end":
            raise closer.error("`else` belongs to no block")
        self.defined[name.text.value] = inside

    def _inside(self, opener: ActionParser) -> tuple[syntax.Template, str | None, ActionParser]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise opener.error(TOO_DEEP)
        body, keyword, closer = self.statements()
        if closer is None:
            raise opener.error("this block has no `end`")
        self._depth -= 1
        return syntax.Template(body, self._source[opener.end : closer.start]), keyword, closer
