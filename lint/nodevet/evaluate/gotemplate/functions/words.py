"""String functions for letter case and paths."""

from __future__ import annotations

import posixpath
import re

from nodevet.evaluate.gotemplate.calls import UnknowableError, define, function

_WORD_START = re.compile(r"(?<!\w)\w")
_AFTER_SPACE = re.compile(r"(?<!\S)\S")
# Digits end the word before them, unless small letters follow: `arm64-spot`, but `m-5large`.
_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z]))(?:[0-9]++(?![a-z]))?|[0-9][a-z0-9]*")
_CONNECTOR = re.compile(r"[-_\s]|(?P<punctuation>[^\w\s-][^A-Za-z0-9\s]*)")
_CAMEL_START = re.compile(r"^([-_\s]*)([^-_\s])|[-_\s]([^-_\s])")


@function("clean", "osClean")
def clean(path: str) -> str:
    return posixpath.normpath(path).replace("//", "/")


@function("base", "osBase")
def base(path: str) -> str:
    return posixpath.basename(path.rstrip("/")) or path[:1] or "."


@function("ext", "osExt")
def extension(path: str) -> str:
    _, dot, suffix = posixpath.basename(path).rpartition(".")
    return dot + suffix if dot else ""


def _separated(value: str, connector: str) -> str:
    if re.search(r"[$+<=>^`|~]", value) or not value.isascii():
        raise UnknowableError  # symbols are words of their own, with further rules

    def lowered(word: re.Match[str]) -> str:
        follows_word = value[: word.start()][-1:].isalnum()
        return connector * follows_word + word[0].lower()

    return _CONNECTOR.sub(lambda one: one["punctuation"] or connector, _WORD.sub(lowered, value))


@function("camelcase")
def camel_case(value: str) -> str:
    if re.search(r"[A-Z]{2}|^[-_\s]+$", value):
        raise UnknowableError  # it depends on the version of Sprig
    return _CAMEL_START.sub(lambda start: (start[1] or "") + (start[2] or start[3]).upper(), value)


define("title", "str -> str", lambda value: _WORD_START.sub(lambda start: start[0].upper(), value))
define("untitle", "str -> str", lambda value: _AFTER_SPACE.sub(lambda one: one[0].lower(), value))
define("swapcase", "str -> str", lambda value: value.swapcase())
define("initials", "str -> str", lambda value: "".join(word[0] for word in value.split()))
define("snakecase", "str -> str", lambda value: _separated(value, "_"))
define("kebabcase", "str -> str", lambda value: _separated(value, "-"))
define("dir osDir", "str -> str", lambda path: clean(posixpath.dirname(path)))
define("isAbs osIsAbs", "str -> bool", lambda path: path.startswith("/"))
