"""Cuts a script into words and operators, as bash does."""

import re
from collections.abc import Callable
from enum import Enum, auto

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.read.shell.quoting import QUOTE_ENDS

END = ""

_BLANKS = regex(r"(?:[ \t]|\\\n)*+(?:#[^\n]*+)?")
_OPERATOR = regex(r"\n|;;&|;[;&]?|&>>?|&&?|\|[|&]?|[()]|<<[-<]?|<(?!\()[&>]?|>(?!\()[>&|]?")
_OPENER = r"""\\.|['"`]|\$\$?[({]|\$\[|\$\$|\$'"""  # `$${` is how templates write `${`
_IN_WORD = regex(rf"{_OPENER}|[<>=@?*+!]\(|[ \t\n;&|()<>]|\Z", re.DOTALL)
_INSIDE = {
    '"': regex(r'\\.|["`]|\$\$?[({]', re.DOTALL),
    "}": regex(rf"{_OPENER}|\}}", re.DOTALL),
    "]": regex(rf"{_OPENER}|[\[\]]", re.DOTALL),
    ")": regex(r"""\\.|['"`()]|\$'""", re.DOTALL),
}
_CLOSERS = {"{": "}", "[": "]", "(": ")", '"': '"'}
_ITEM = regex(r"[A-Za-z_]\w*\[[^\]\n]*\](?=\+?=)")
_QUOTING = regex(r"""\\(.)|'([^']*)'|"([^"]*)\"""", re.DOTALL)


class Token(NamedTuple):
    text: str  # END at the end
    start: int
    is_word: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Flaw(Enum):
    UNCLOSED = auto()
    UNOPENED = auto()
    UNFINISHED = auto()  # an `if` with no `then`, a loop with no `do`
    ENDLESS = auto()  # a here-document


class NestingError(Exception):
    def __init__(self, flaw: Flaw, token: Token, missing: str, noticed: int) -> None:
        self.flaw = flaw
        self.token = token  # the place to edit
        self.missing = missing
        self.noticed = noticed  # where bash gives up


class Lexer:
    def __init__(self, code: str, read_substitution: Callable[[Token], None]) -> None:
        self.code = code
        self.position = 0
        self.words: list[Token] = []
        self.long_quotes: list[tuple[Token, int]] = []  # over several lines, with their ends
        self.endless: NestingError | None = None
        self._read_substitution = read_substitution
        self._awaited: list[tuple[Token, str]] = []
        self._substitutions = 0
        self._subshells: set[int] = set()  # trying nested ones again would take exponential time

    def next(self) -> Token:
        code = self.code
        blanks = _BLANKS.match(code, self.position)
        start = self.position = blanks.end() if blanks else self.position
        operator = _OPERATOR.match(code, start)
        if operator is None:
            self._pass_word()
            self.words.append(Token(code[start : self.position], start, self.position > start))
            return self.words[-1]
        token, self.position = Token(operator[0], start), operator.end()
        if token.text == "\n" and self._awaited:
            self._pass_documents()
        return token

    def await_document(self, operator: Token, word: Token) -> None:
        delimiter = _QUOTING.sub(lambda quoted: quoted[quoted.lastindex or 0], word.text)
        self._awaited.append(
            (Token(self.code[operator.start : word.end], operator.start), delimiter)
        )

    def passes_arithmetic(self, opener: Token) -> bool:
        """After `(`: go past `(...))`. With a space between the closers, they are two subshells."""
        start = self.position
        if not self.code.startswith("(", start) or start in self._subshells:
            return False
        self.position += 1
        self._pass_to(")", Token(f"{opener.text}(", opener.start))
        is_arithmetic = self.code.startswith(")", self.position)
        self.position = self.position + 1 if is_arithmetic else start
        if not is_arithmetic:
            self._subshells.add(start)
        return is_arithmetic

    def pass_pattern(self, opener: Token) -> None:
        """Go past the `)` of a regular expression's group."""
        self._pass_to(")", opener)

    def _pass_word(self) -> None:
        start = self.position
        if item := _ITEM.match(self.code, start):
            self.position = item.end()
        while special := _IN_WORD.search(self.code, self.position):
            if special[0] in " \t\n;&|()<>":
                self.position = special.start()
                return
            if special[0] == "!(" and special.start() == start and self._opens_a_line(start):
                self.position = start + 1  # it negates a subshell
                return
            self._pass_construct(special)

    def _opens_a_line(self, offset: int) -> bool:
        return not self.code[self.code.rfind("\n", 0, offset) + 1 : offset].strip()

    def _pass_construct(self, special: re.Match[str], *, in_quotes: bool = False) -> None:
        opener, self.position = Token(special[0], special.start()), special.end()
        text = opener.text
        if text[0] == "\\" or text == "$$":
            return
        if text in QUOTE_ENDS:
            closed = QUOTE_ENDS[text].match(self.code, self.position)
            if in_quotes and text != "`" and (closed is None or "\n" in closed[0]):
                return  # `sh` takes the apostrophe in "${x:-it's}" for a letter
            if closed is None:
                raise self._unclosed(opener, text[-1])
            self.position = closed.end()
        elif text == "=(":
            self._pass_array(Token("(", opener.start + 1))
        elif text[-1] == "(" and text[0] in "$<>":
            self._pass_substitution(opener)
        else:
            self._pass_to(_CLOSERS[text[-1]], opener, in_quotes=in_quotes or text == '"')
        if text[-1] in "'\"`" and self.code.find("\n", opener.start, self.position) >= 0:
            self.long_quotes.append((opener, self.position))

    def _pass_to(self, closer: str, opener: Token, *, in_quotes: bool = False) -> None:
        depth = 0
        while special := _INSIDE[closer].search(self.code, self.position):
            if special[0] in (closer, "(", "["):
                self.position = special.end()
                depth += -1 if special[0] == closer else 1
                if depth < 0:
                    return
            else:
                self._pass_construct(special, in_quotes=in_quotes)
        raise self._unclosed(opener, closer * (1 + opener.text.endswith("((")))

    def _pass_substitution(self, opener: Token) -> None:
        if self.code.startswith("(", self.position):  # bash parses this only when it runs
            if not self.passes_arithmetic(opener):
                self._pass_to(")", opener)
            return
        awaited, self._awaited = self._awaited, []
        self._substitutions += 1
        self._read_substitution(opener)
        self._substitutions -= 1
        self._awaited[:0] = awaited

    def _pass_array(self, opener: Token) -> None:
        while (token := self.next()).text != ")":
            if not token.is_word and token.text != "\n":
                raise NestingError(Flaw.UNCLOSED, opener, ")", token.start)

    def _pass_documents(self) -> None:
        for operator, delimiter in self._awaited:
            tabs = "\t*" if operator.text.startswith("<<-") else ""
            is_quoted = _QUOTING.search(operator.text) is not None
            joined = "" if is_quoted else r"(?<![^\\]\\\n)"
            closer = r"\n|\Z|(?=.*\))" if self._substitutions else r"\n|\Z"
            pattern = f"^{joined}{tabs}{re.escape(delimiter)}(?:{closer})"
            last = re.compile(pattern, re.MULTILINE).search(self.code, self.position)
            if last is None and self.endless is None:
                self.endless = NestingError(Flaw.ENDLESS, operator, delimiter, len(self.code))
            self.position = last.end() if last else len(self.code)
        self._awaited = []

    def _unclosed(self, opener: Token, closer: str) -> NestingError:
        return NestingError(Flaw.UNCLOSED, opener, closer, len(self.code))
