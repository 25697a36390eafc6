"""String functions for letter case and paths."""

from __future__ import annotations

import posixpath
import re

from nodevet.evaluate.gotemplate.calls import define, function

_WORD_START = re.compile(r"(?<!\w)\w")
_AFTER_SPACE = re.compile(r"(?<!\S)\S")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[-_\s]")
_CONNECTOR = re.compile(r"(?:^|[-_\s])([^-_\s])")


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


define("title", "str -> str", lambda value: _WORD_START.sub(lambda start: start[0].upper(), value))
define("untitle", "str -> str", lambda value: _AFTER_SPACE.sub(lambda one: one[0].lower(), value))
define("camelcase", "str -> str", lambda value: _CONNECTOR.sub(lambda one: one[1].upper(), value))
define("swapcase", "str -> str", lambda value: value.swapcase())
define("initials", "str -> str", lambda value: "".join(word[0] for word in value.split()))
define("snakecase", "str -> str", lambda value: _CASE_CHANGE.sub("_", value).lower())
define("kebabcase", "str -> str", lambda value: _CASE_CHANGE.sub("-", value).lower())
define("dir osDir", "str -> str", lambda path: clean(posixpath.dirname(path)))
define("isAbs osIsAbs", "str -> bool", lambda path: path.startswith("/"))
