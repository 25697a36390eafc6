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
        raise syntax.TemplateSyntaxError(TOO_DEEP, source, 0, is_ours=True) from None
    if closer:
        raise closer.error(f"`{keyword}` belongs to no block")
    return syntax.ParsedFile(syntax.Template(body, source), parser.defined, parser.functions)


class _Parser:
    def __init__(self, source: Text) -> None:
        self._source = source
        self._pieces = lex(source)
        self.defined: dict[str, syntax.Template] = {}
        self.functions: dict[str, Text] = {}
        self._variables = ["$"]
        self._depth = self._loops = 0

    def statements(self) -> tuple[list[syntax.Statement], str | None, ActionParser | None]:
        """Parse up to `else`, `end` or the end of the text, and return that action too."""
        body: list[syntax.Statement] = []
        for piece in self._pieces:
            if isinstance(piece, Text):
                body.append(piece)
                continue
            action = ActionParser(self._source, piece, self._variables, self.functions)
            if keyword := action.take("else", "end"):
                return body, keyword, action
            if action.take("define"):
                if self._depth:
                    raise action.error("`define` stands inside a block")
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
            if not self._loops:
                raise action.error(f"`{keyword}` stands outside `range`")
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
        first, in_scope = keyword, len(self._variables)
        while True:
            subject = None if keyword == "else" else action.rest()
            action.finish()
            self._loops += keyword == "range"
            inside, closing, action = self._inside(action)
            self._loops -= keyword == "range"
            arms.append(syntax.Arm(keyword, subject, inside.body, inside.source))
            if closing == "end":
                action.finish()
                del self._variables[in_scope:]
                return syntax.Block(arms)
            if keyword == "else":
                raise action.error("`else` follows `else`")
            keyword = action.take("if", "with") or "else"
            if keyword not in (first, "else"):
                raise action.error(f"`else {keyword}` cannot follow `{first}`")

    def _define(self, name: Literal, action: ActionParser) -> None:
        outer, self._variables, self._loops = (self._variables, self._loops), ["$"], 0
        inside, closing, closer = self._inside(action)
        self._variables, self._loops = outer
        if closing != "end":
            raise closer.error("`else` belongs to no block")
        closer.finish()
        earlier = self.defined.get(name.text.value)
        if earlier is None or earlier.is_empty:
            self.defined[name.text.value] = inside
        elif not inside.is_empty:
            raise action.error(f"`{name.text.value}` is defined twice in this file")

    def _inside(self, opener: ActionParser) -> tuple[syntax.Template, str | None, ActionParser]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise opener.error(TOO_DEEP)
        body, keyword, closer = self.statements()
        if closer is None:
            raise opener.error("this block has no `end`")
        self._depth -= 1
        return syntax.Template(body, self._source[opener.end : closer.start]), keyword, closer
