"""Finds what is certainly no HCL. That tree-sitter refuses a text proves nothing by itself."""

from __future__ import annotations

import re
from dataclasses import dataclass

from nodevet.core.diagnostics import Flaw
from nodevet.core.text import HOLE, Text
from nodevet.core.wording import quoted

_TOKEN = re.compile(
    r"(?P<blank>[ \t\r]+|(?:#|//)[^\n]*|/\*(?s:.*?)\*/)"
    r"|(?P<word>[^\W\d][\w-]*|[0-9]+(?:\.[0-9]+)*(?:[eE][-+]?[0-9]+)?)"
    r"|<<-?(?P<marker>[^\W\d][\w-]*)\n"
    r"|/\*|\.\.\.|&&|\|\||[=!<>]=|=>|::|~\}|(?s:.)"
)
_TAG = r"\$\$\{|%%\{|[$%]\{~?"
_IN_QUOTES = re.compile(rf'{_TAG}|\\(?:[nrt"\\]|u[0-9a-fA-F]{{4}}|U[0-9a-fA-F]{{8}})?|["\n]')
_DIRECTIVE = re.compile(r"\s*(?:(if|for|else|endif|endfor)\b(?!-)|(?=[#/]))")
_OF_ANOTHER_TOOL = re.compile(rf"\{{\{{|\{{%|<%|#\{{|{HOLE}")
_PLACEHOLDER = re.compile(r"(?!\$\{(?:var|local|path)\.)[$@<%]\S*[A-Za-z]|<{7}|={7}|>{7}")
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_KEYWORDS = frozenset({"for", "in", "if"})
_BINARY = frozenset("+ / % && || == != < <= > >= ? : = => , .".split())  # noqa: SIM905
_SIGNS = _BINARY | {"-", "*", "!", "...", "::"}
_ESCAPE_HINT = "If it is meant for the shell or another program, double its first character."


@dataclass
class _Open:
    opener: str
    at: int
    has_lines: bool = False  # whether a line end parts its items
    is_block: bool = False
    is_empty: bool = True
    in_value: bool = False  # whether the line has had its `=`


class _FaultError(Exception):
    def __init__(self, at: int, length: int, cause: str, remedy: str) -> None:
        self.place, self.cause, self.remedy = (at, at + length), cause, remedy


class _UnsureError(Exception):
    """Something else may fill in the text first."""


def malformed(source: Text, *, is_template: bool) -> Flaw | None:
    scanner = _Scanner(source.value)
    try:
        if is_template:
            scanner.template(re.compile(_TAG), None)
        elif "{%" not in source.value:
            scanner.code(None)
    except _FaultError as fault:
        start = source.value.rfind("\n", 0, fault.place[0]) + 1
        if not _OF_ANOTHER_TOOL.search(source.value[start:].partition("\n")[0]):
            return Flaw(source.span(*fault.place).first_line(), fault.cause, fault.remedy)
    except (_UnsureError, RecursionError):
        pass
    return None


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    def template(self, special: re.Pattern[str], opened: _Open | None) -> None:
        """Read text up to its closing quote or marker, or else to the end."""
        directives: list[_Open] = []
        while found := special.search(self._text, self._at):
            self._at, mark = found.end(), found[0]
            if mark in ("${", "${~", "%{", "%{~"):
                self._tag(found, directives)
            elif mark == "\\":
                cause = "a quoted string has an escape that HCL does not know"
                raise _FaultError(found.start(), 2, cause, "Double the backslash.")
            elif mark == "\n":
                break
            elif mark == '"' or found.lastgroup:
                opened = None
                break
        if opened:
            what = "quote" if opened.opener == '"' else "here-document"
            raise _never_closed(opened, f"this {what}")
        for directive in directives:
            raise _never_closed(directive, f"this `%{{ {directive.opener} }}`")

    def _tag(self, found: re.Match[str], directives: list[_Open]) -> None:
        start, word = found.start(), _DIRECTIVE.match(self._text, found.end())
        if found[0][0] == "%" and not word:
            raise _FaultError(start, 2, "`%{` starts no directive that HCL knows", _ESCAPE_HINT)
        if found[0][0] == "%" and word:
            if word[1] is None:
                raise _UnsureError
            last = directives[-1].opener if directives else ""
            wanted = {"else": ("if",), "endif": ("if", "else"), "endfor": ("for",)}.get(word[1])
            if wanted and last not in wanted:
                cause = f"this `%{{ {word[1]} }}` belongs to no `%{{ {wanted[0]} }}`"
                raise _FaultError(start, word.end() - start, cause, "Pair up the directives.")
            if wanted:
                directives.pop()
            if not word[1].startswith("end"):
                directives.append(_Open(word[1], start))
        try:
            self.code(_Open("{", start + 1))
        except _FaultError as fault:
            if fault.remedy == _ESCAPE_HINT or fault.cause.startswith("this `%"):
                raise
            length = self._text.find("}", start) + 1 - start
            cause = f"what follows `{found[0][:2]}` is no expression of HCL"
            raise _FaultError(start, max(length, 2), cause, _ESCAPE_HINT) from None

    def code(self, tag: _Open | None) -> None:
        """Read a file's blocks, or the inside of a `${ }` or `%{ }`."""
        stack = [tag or _Open("", 0, has_lines=True, is_block=True)]
        last, questions = "{" if tag else "\n", 0  # the last token; `a` for any operand
        while found := _TOKEN.match(self._text, self._at):
            token, at, self._at, within = found[0], found.start(), found.end(), stack[-1]
            if found["blank"] or (token == "\n" and not within.has_lines):
                continue
            if not tag and self._text.startswith("{{", at):
                raise _UnsureError
            token = "}" if token == "~}" and tag else token
            kind = (
                "keyword"
                if token in _KEYWORDS
                else "a"
                if found.lastgroup or token == '"'
                else token
            )
            questions += (token == "?") - (token == ":") if within is tag else 0
            if questions < 0 or not _may_follow(last, kind, within):
                raise self._misplaced(found, last, is_in_tag=bool(tag))
            _note(token, within)
            if token in _CLOSERS:
                is_block = token == "{" and within.is_block and not within.in_value
                stack.append(_Open(token, at, token == "{", is_block))
            elif token in _CLOSERS.values():
                _close(stack.pop(), token, at)
                if not stack:
                    return
            else:
                self._string(found)
            last = "a" if token in _CLOSERS.values() else kind
        if stack[-1].opener:
            raise _never_closed(stack[-1], f"this `{stack[-1].opener}`")

    def _string(self, found: re.Match[str]) -> None:
        if found[0] == '"':
            self.template(_IN_QUOTES, _Open('"', found.start()))
        elif marker := found["marker"]:
            end = re.compile(rf"(?m){_TAG}|(?P<end>^[^\S\n]*{re.escape(marker)}[^\S\n]*$)")
            self.template(end, _Open(found[0].strip(), found.start()))

    def _misplaced(self, found: re.Match[str], last: str, *, is_in_tag: bool) -> Exception:
        at, token = found.start(), found[0]
        if token == HOLE or not (token.isascii() or token in "“”‘’\xa0"):  # noqa: RUF001
            return _UnsureError()
        if not is_in_tag and (_PLACEHOLDER.match(self._text, at) or last in ("<", ">", "%")):
            return _UnsureError()
        if token == "/*":
            return _never_closed(_Open(token, at), "this comment")
        if token == "\n":
            return _FaultError(at - 1, 1, f"nothing follows `{last}`", "Complete the line.")
        if last == "a" and (found.lastgroup or token in '"{'):
            cause = "a comma, an `=` or a closing bracket is missing before this"
            return _FaultError(at, 1, cause, "Add it.")
        return _FaultError(at, len(token), f"{quoted(token)} cannot stand here", "Correct it.")


def _may_follow(last: str, kind: str, within: _Open) -> bool:
    if kind not in _SIGNS and kind not in ("a", "keyword", "\n", *"{[()]}"):
        return False
    if within.is_block and not within.in_value and kind in (":", "-", "(", "["):
        return False
    if last in _BINARY - {","} or last in ("-", "!"):
        return kind not in _BINARY and kind not in ("\n", ")", "]", "}")
    if last in ("{", "[", "(", ",", "\n"):
        is_empty_tag = kind == "}" and last == "{" and not within.has_lines
        return not is_empty_tag and (kind not in _BINARY or (last, kind) == ("\n", ","))
    # Only a block's labels stand side by side.
    return (within.is_block and not within.in_value) or last != "a" or kind not in ("a", "{")


def _note(token: str, within: _Open) -> None:
    if token == "for" and within.is_empty and not within.is_block:
        within.has_lines = False
    within.is_empty &= token == "\n"
    within.in_value = token == "=" or (within.in_value and token not in ("\n", ","))


def _close(opened: _Open, token: str, at: int) -> None:
    if not opened.opener:
        raise _FaultError(at, 1, f"this `{token}` closes nothing", "Remove it.")
    if _CLOSERS[opened.opener] != token:
        raise _never_closed(opened, f"this `{opened.opener}`")


def _never_closed(opened: _Open, what: str) -> _FaultError:
    return _FaultError(opened.at, len(opened.opener), f"{what} is never closed", "Close it.")
