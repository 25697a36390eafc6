"""Parses the inside of one action."""

import re
from contextlib import suppress

from nodevet.core.limits import MAX_DEPTH, TOO_DEEP
from nodevet.core.text import Text
from nodevet.core.values import Primitive
from nodevet.evaluate.gotemplate import syntax
from nodevet.evaluate.gotemplate.lexer import Token
from nodevet.evaluate.gotemplate.operands import Literal
from nodevet.evaluate.gotemplate.syntax import Binding, Call, Expression, Field, Result, Variable

_CONSTANTS: dict[str, Primitive] = {"true": True, "false": False, "nil": None}
_ESCAPE = re.compile(r"\\(?:[0-7]{3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_VALID_ESCAPES = re.compile(r"""(?:[^\\]|\\[abfnrtv\\"'0-7xuU])*+""")


class ActionParser:
    """It adds to `variables`, those in scope, and to the `functions` that are called."""

    def __init__(
        self, source: Text, tokens: list[Token], variables: list[str], functions: dict[str, Text]
    ) -> None:
        self._variables = variables
        self._functions = functions
        self._source = source
        self._tokens = tokens
        self._index = 1
        self._depth = 0
        self.start, self.end = tokens[0].start, tokens[-1].end

    @property
    def where(self) -> Text:
        return self._source[self.start : self.end]

    @property
    def finished(self) -> bool:
        return self._next.kind == "close"

    def take(self, *spellings: str) -> str | None:
        """Consume the next token if it is one of these."""
        spelling = self._next.value
        if spelling not in spellings:
            return None
        self._index += 1
        return spelling

    def name(self) -> Literal:
        """Parse the quoted name that follows `define`, `block` and `template`."""
        if self._next.kind != "string":
            raise self.error("a quoted name is missing")
        self._index += 1
        return self._literal(self._tokens[self._index - 1])

    def rest(self) -> Expression:
        expression = self._pipeline()
        self.finish()
        return expression

    def finish(self) -> None:
        if not self.finished:
            raise self.error(f"`{self._next.value}` is out of place")

    def error(self, cause: str, token: Token | None = None) -> syntax.TemplateSyntaxError:
        start = (token or self._next).start
        return syntax.TemplateSyntaxError(cause, self._source, start, is_ours=cause == TOO_DEEP)

    @property
    def _next(self) -> Token:
        return self._tokens[self._index]

    def _pipeline(self) -> Expression:
        names, sign = self._targets()
        if len(names) > 1 and self._tokens[1].value != "range":
            raise self.error("only `range` can set two variables")
        self._variables += names
        value = self._command(())
        while self.take("|") and not self.finished and self._next.value != ")":
            value = self._command((_result(value),))
        return Binding(names, sign == ":=", value) if names else value

    def _targets(self) -> tuple[tuple[str, ...], str | None]:
        ahead = [token.value for token in self._tokens[self._index : self._index + 4]]
        sign = 3 if ahead[1:2] == [","] else 1
        names = tuple(ahead[:sign:2])
        if ahead[sign : sign + 1] in ([":="], ["="]) and all(name[0] == "$" for name in names):
            self._index += sign + 1
            return names, ahead[sign]
        return (), None

    def _command(self, piped: tuple[Expression, ...]) -> Expression:
        start, head = self._next.start, self._operand()
        written = []
        while not self.finished and self._next.value not in ("|", ")"):
            if self._next.start == self._tokens[self._index - 1].end:
                raise self.error("a space is missing between two arguments")
            written.append(self._operand())
        arguments = (*written, *piped)
        if not arguments:
            is_nil = self._tokens[self._index - 1].value == "nil"
            return Call("", (head,), self._source[start : start + 3]) if is_nil else head
        where = self._source[start : self._tokens[self._index - 1].end]
        if not isinstance(head, Call | Field) or (where.value[0] == "(" and type(head) is Call):
            if piped and (isinstance(head, Literal) or where.value.split()[0] == "."):
                raise self.error("arguments are given to what is not a function")
            return Call("", (head, *arguments), where)  # Go refuses it only if it is run
        if piped and isinstance(head, Call):
            head = head._replace(is_piped=True)
        return head._replace(arguments=head.arguments + arguments, where=where)

    def _operand(self) -> Expression:
        start, operand, first = self._next.start, self._term(), self._index
        while self._next.kind == "field" and (
            self._next.start in (start, self._tokens[self._index - 1].end)
        ):
            if self._index - first >= MAX_DEPTH:
                raise self.error(TOO_DEEP)
            operand = Field(operand, self._next.value[1:], (), self._source[start : self._next.end])
            self._index += 1
        return operand

    def _term(self) -> Expression:
        token = self._next
        where = self._source[token.start : token.end]
        if token.kind == "field":
            return Variable(".", where)
        if self.take("("):
            return self._parenthesised()
        if token.kind in ("close", "sign"):
            raise self.error("a value is missing")
        self._index += 1
        if token.kind == "variable":
            if token.value != "." and token.value not in self._variables:
                raise self.error(f"the variable `{token.value}` is not defined here", token)
            return Variable(token.value, where)
        if token.kind == "word" and token.value not in _CONSTANTS:
            self._functions.setdefault(token.value, where)
            return Call(token.value, (), where)
        return self._literal(token)

    def _parenthesised(self) -> Expression:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self.error(TOO_DEEP)
        inner = self._pipeline()
        if not self.take(")"):
            raise self.error("`)` is missing")
        self._depth -= 1
        return _result(inner)

    def _literal(self, token: Token) -> Literal:
        written = self._source[token.start : token.end]
        if token.kind == "word":
            return Literal(_CONSTANTS[token.value], written)
        if token.kind == "number":
            return Literal(self._number(token), written)
        if token.value[0] != "`" and not _VALID_ESCAPES.fullmatch(token.value):
            raise self.error("a string has a backslash that starts no escape", token)
        text = written[1:-1] if token.value[0] == "`" else written[1:-1].sub(_ESCAPE, _unescaped)
        return Literal(ord(text.value[0]) if token.kind == "character" else text.value, text)

    def _number(self, token: Token) -> int | float:
        written = token.value
        with suppress(ValueError):
            return int(written, 8 if _OCTAL.fullmatch(written) else 0)
        with suppress(ValueError):
            return float(written)
        is_exotic = written.endswith("i") or "x" in written.lower()
        cause = "a number is malformed"
        raise syntax.TemplateSyntaxError(cause, self._source, token.start, is_ours=is_exotic)


def _result(value: Expression) -> Expression:
    return Result(value) if isinstance(value, Field | Variable) else value


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[0][1:]
    if len(code) == 1:
        return _ESCAPED.get(code, code)
    number = int(code, 8) if code.isdigit() else int(code[1:], 16)
    return "\ufffd" if 0xD800 <= number < 0xE000 else chr(number)
