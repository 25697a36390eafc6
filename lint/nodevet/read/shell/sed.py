"""Works out what the everyday forms of `sed` do to a text: `s`, `d`, `a`, `i` and `c`."""

from __future__ import annotations

import re
import warnings
from typing import NamedTuple

from nodevet.core.limits import MAX_USER_DATA_BYTES
from nodevet.core.patterns import regex
from nodevet.core.text import HOLE, Text
from nodevet.read.shell.words import unescaped

_COMMAND = regex(
    r"[\s;]*+(?:/(?P<address>(?:\\.|[^/\\])*+)/|(?P<line>[0-9]{1,9}|\$))?\s*+"
    r"(?:(?P<delete>d)|(?P<verb>[aic])\\?\s*+(?P<text>.*)"
    r"|s(?P<mark>[^\w\s\\])(?P<old>(?:\\.|(?!(?P=mark))[^\\])*+)(?P=mark)"
    r"(?P<new>(?:\\.|(?!(?P=mark))[^\\])*+)(?P=mark)(?P<all>g?))[\s;]*",
    re.DOTALL,
)
_BASIC_SYNTAX = regex(r"\\.|[(){}|+?]")
_REFERENCE = regex(r"\\(.)|&", re.DOTALL)
_CLASSES = {"[:space:]": r"\s", "[:blank:]": r" \t", "[:digit:]": "0-9"}
# Python's matcher backtracks, so only patterns and lines that keep it quick are tried.
_REPEATED_GROUP = regex(r"\)[*+{]|\\[1-9]")
_MAX_STEPS = 10**7


class _UnsupportedError(Exception):
    pass


class Sed(NamedTuple):
    scripts: list[Text]
    extended: bool

    def applied_to(self, content: Text) -> Text | None:
        """Return None if the result cannot be told."""
        lines = content[: len(content.value.removesuffix("\n"))].split("\n")
        try:
            for script in self.scripts:
                position = 0
                while position < len(script):
                    command = _COMMAND.match(script.value, position)
                    if command is None or HOLE in f"{command['address']}{command['old']}":
                        return None
                    lines = self._run(script, command, lines)
                    position = command.end()
        except _UnsupportedError:
            return None
        return Text.join(lines, "\n") + "\n" if lines else content[:0]

    def _run(self, script: Text, command: re.Match[str], lines: list[Text]) -> list[Text]:
        address = self._compiled(command["address"] or "", lines)
        old = self._compiled(command["old"] or "", lines)
        only = len(lines) if command["line"] == "$" else int(command["line"] or 0)
        edited: list[Text] = []
        size = 0
        for number, line in enumerate(lines, 1):
            is_chosen = only in (0, number) and address.search(line.value)
            for new in _edited(line, script, command, old) if is_chosen else [line]:
                edited.append(new)
                size += len(new)
            if size > MAX_USER_DATA_BYTES:
                raise _UnsupportedError
        return edited

    def _compiled(self, written: str, lines: list[Text]) -> re.Pattern[str]:
        if not self.extended:
            written = _BASIC_SYNTAX.sub(_as_extended, written)
        for posix, meaning in _CLASSES.items():
            written = written.replace(posix, meaning)
        repeats = sum(map(written.count, "*+?{|"))
        steps = sum((len(line) + 2) ** min(repeats + 1, 30) for line in lines)
        if steps > _MAX_STEPS or "[:" in written or _REPEATED_GROUP.search(written):
            raise _UnsupportedError
        try:
            with warnings.catch_warnings(action="error"):
                return re.compile(written)
        except (re.error, Warning, OverflowError, RecursionError) as error:
            raise _UnsupportedError from error


def _as_extended(token: re.Match[str]) -> str:
    if len(token[0]) == 1:
        return f"\\{token[0]}"
    return token[0][1] if token[0][1] in "(){}|+?" else token[0]


def _edited(line: Text, script: Text, command: re.Match[str], old: re.Pattern[str]) -> list[Text]:
    if command["delete"]:
        return []
    if command["verb"]:
        added = unescaped(script.group(command, "text")).split("\n")
        return {"a": [line, *added], "i": [*added, line], "c": added}[command["verb"]]
    new = script.group(command, "new")
    matches = list(old.finditer(line.value))[: None if command["all"] else 1]
    if not command["old"] or len(matches) * len(new) > MAX_USER_DATA_BYTES:
        raise _UnsupportedError
    return line.spliced((*match.span(), _filled(new, match)) for match in matches).split("\n")


def _filled(new: Text, match: re.Match[str]) -> Text:
    def meaning(reference: re.Match[str]) -> str:
        letter = reference[1] or "0"
        if letter in "0123456789" and int(letter) <= match.re.groups:
            return match[int(letter)] or ""
        return {"n": "\n", "t": "\t"}.get(letter, letter)

    return new.sub(_REFERENCE, meaning)
