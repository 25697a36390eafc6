"""Finds a quote, substitution or block that bash would find open, or closed without a start.

tree-sitter refuses some valid scripts and accepts a stray `fi`, so its verdict proves nothing.
Other faults of grammar are passed over: whatever is found here, bash refuses.
"""

from nodevet.core.limits import MAX_DEPTH, SCAN_LIMIT
from nodevet.core.patterns import regex
from nodevet.read.shell.tokens import END, Flaw, Lexer, NestingError, Token

_OPENERS = {
    **dict.fromkeys(("then", "elif", "else", "fi"), "if"),
    **dict.fromkeys((";;", ";&", ";;&", "esac"), "case"),
    "do": "while",
    "done": "do",
    "}": "{",
    ")": "(",
}
_SEPARATORS = frozenset({"\n", ";", "&", "&&", "||", "|", "|&"})
_ARM_ENDS = (";;", ";&", ";;&", "esac")
_PREFIXES = frozenset({"!", "time", "-p"})
_UNFOLLOWED = regex(r"\bcoproc\s|expand_aliases")
_AFTER_A_QUOTE = " \t\n;&|)<>"
_MOST_REPAIRS = 8


class _StopError(Exception):
    """bash reads no further, or what it would read cannot be told."""


def first_flaw(code: str) -> NestingError | None:
    """Return the flaw at the place where it was most likely made."""
    reader = _Reader(code)
    flaw = reader.read()
    if flaw is None or _UNFOLLOWED.search(code, 0, flaw.noticed):
        return None
    # After a missing quote, bash takes each opening one for a closing one, and fails far below.
    long_quotes = sorted(reader.lexer.long_quotes, key=lambda quote: quote[0].start)
    inverted = [one for one, end in long_quotes if code[end : end + 1] not in _AFTER_A_QUOTE]
    for quote in inverted[:_MOST_REPAIRS]:
        line_end, closer = code.index("\n", quote.start), quote.text[-1]
        for at in (line_end, quote.end):
            if _Reader(code[:at] + closer + code[at:]).read() is None:
                return NestingError(Flaw.UNCLOSED, quote, closer, flaw.noticed)
    return flaw


def words_of(code: str) -> list[Token]:
    """Return the words up to the first flaw, without comments and here-documents."""
    reader = _Reader(code)
    reader.read()
    return reader.lexer.words


class _Reader:
    def __init__(self, code: str) -> None:
        self.lexer = Lexer(code, self._substitution)
        self._awaited: list[tuple[str, ...]] = []  # what would end each open block
        self._outdented: list[tuple[Token, str]] = []  # blocks closed left of where they open

    def read(self) -> NestingError | None:
        SCAN_LIMIT.spend(len(self.lexer.code) / 2, len(self.lexer.code))
        try:
            token = self._commands()
            if token.text != END:
                raise _unopened(token)
        except NestingError as error:
            return self.lexer.endless or error
        except (_StopError, RecursionError):
            return None
        return self.lexer.endless

    def _commands(self) -> Token:
        """Read up to a word or operator that ends a list of commands, and return that."""
        line: list[str] = []  # the commands and operators since the last line end
        is_first = True  # the next word is a command's first, so it may be reserved
        while True:
            token = self.lexer.next()
            text = token.text
            if text == END or (text in _OPENERS and (is_first or not token.is_word)):
                return token
            if token.is_word:
                line += [text] * is_first
                is_first = is_first and self._compound(token)
            elif text == "(":
                self._parenthesis(token)
                is_first = True
            elif text in _SEPARATORS:
                is_first = True
                line = self._after_separator(line, text)
            else:
                self._redirection(token)
                is_first = False

    def _after_separator(self, line: list[str], separator: str) -> list[str]:
        if separator != "\n":
            return [] if separator == ";" and line != ["exit"] else [*line, separator]
        if line in (["exit"], ["exit", ";"]) and not self._awaited:
            raise _StopError  # an archive or notes may follow
        return line if line[-1:] in (["&&"], ["||"], ["|"]) else []

    def _compound(self, word: Token) -> bool:
        """Read what a command's first word opens. Return whether a reserved word may follow."""
        match word.text:
            case "if":
                self._if(word)
            case "while" | "until":
                self._until(word, ("do",), ("done",))
                self._until(word, ("done",))
            case "for" | "select":
                self._for(word)
            case "case":
                self._case(word)
            case "{":
                self._until(word, ("}",))
            case "[[":
                self._test(word)
            case "function":
                self.lexer.next()
            case _:
                return word.text in _PREFIXES
        return True

    def _until(self, opener: Token, ends: tuple[str, ...], later: tuple[str, ...] = ()) -> Token:
        """Read up to one of `ends`, the last of which is needed. `later` may come only after."""
        if len(self._awaited) > MAX_DEPTH:
            raise _StopError
        self._awaited.append(ends)
        token = self._commands()
        self._awaited.pop()
        if token.text not in ends:
            raise self._unexpected(token, opener, ends[-1], later)
        if token.text in ("fi", "done", "esac", "}") and self._is_outdented(opener, token):
            self._outdented.append((opener, token.text))
        return token

    def _unexpected(
        self, token: Token, opener: Token, missing: str, later: tuple[str, ...] = ()
    ) -> NestingError:
        if token.text in later or (later and token.text == END):
            return NestingError(Flaw.UNFINISHED, opener, missing, token.start)
        if token.text != END and not any(token.text in ends for ends in self._awaited):
            return _unopened(token)
        # An inner block that lacks its closer takes that of the block around it.
        inner = (one for one, end in self._outdented if end == missing and one.start > opener.start)
        return NestingError(Flaw.UNCLOSED, next(inner, opener), missing, token.start)

    def _is_outdented(self, opener: Token, closer: Token) -> bool:
        code = self.lexer.code
        above, here = (code[code.rfind("\n", 0, t.start) + 1 : t.start] for t in (opener, closer))
        return not here.strip() and len(here) < len(above) - len(above.lstrip())

    def _if(self, opener: Token) -> None:
        token = opener
        while token.text in ("if", "elif"):
            self._until(token, ("then",), ("elif", "else", "fi"))
            token = self._until(opener, ("elif", "else", "fi"))
        if token.text == "else":
            self._until(opener, ("fi",))

    def _for(self, opener: Token) -> None:
        token = self.lexer.next()
        if token.text == "(" and not self.lexer.passes_arithmetic(token):
            raise _StopError
        token = self._after("\n")
        if token.text == "in":
            while (token := self.lexer.next()).is_word:
                pass
        if token.text in (";", "\n"):
            token = self._after("\n")
        if token.text not in ("do", "{"):
            raise NestingError(Flaw.UNFINISHED, opener, "do", token.start)
        self._until(opener, ("done",) if token.text == "do" else ("}",))

    def _case(self, opener: Token) -> None:
        self.lexer.next()
        if (token := self._after("\n")).text != "in":
            raise NestingError(Flaw.UNFINISHED, opener, "in", token.start)
        while (token := self._after("\n")).text != "esac":
            token = self.lexer.next() if token.text == "(" else token
            while token.is_word and (token := self.lexer.next()).text == "|":
                token = self.lexer.next()
            if token.text != ")":
                raise NestingError(Flaw.UNCLOSED, opener, "esac", token.start)
            if self._until(opener, _ARM_ENDS).text == "esac":
                return

    def _test(self, opener: Token) -> None:
        previous = opener
        while (token := self.lexer.next()).text != "]]":
            if token.text in (END, ";", ";;", "&"):
                raise NestingError(Flaw.UNCLOSED, opener, "]]", token.start)
            is_in_pattern = previous.text == "=~" or previous.end == token.start
            if token.text == "(" and is_in_pattern and previous.text not in ("(", "&&", "||", "!"):
                self.lexer.pass_pattern(token)
                token = Token(")", self.lexer.position - 1)
            previous = token

    def _parenthesis(self, opener: Token) -> None:
        if not self.lexer.passes_arithmetic(opener):
            self._until(opener, (")",))

    def _substitution(self, opener: Token) -> None:
        self._until(opener, (")",))

    def _redirection(self, operator: Token) -> None:
        if operator.text in ("<<", "<<-"):
            word = self.lexer.next()
            if not word.is_word:
                raise _StopError
            self.lexer.await_document(operator, word)

    def _after(self, passed_over: str) -> Token:
        while (token := self.lexer.next()).text == passed_over:
            pass
        return token


def _unopened(token: Token) -> NestingError:
    return NestingError(Flaw.UNOPENED, token, _OPENERS[token.text], token.start)
