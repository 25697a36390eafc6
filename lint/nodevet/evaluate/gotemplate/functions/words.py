"""String functions for letter case and paths."""

from __future__ import annotations

import posixpath
import re

from nodevet.evaluate.gotemplate.calls import function

_WORD_START = re.compile(r"(?<!\w)\w")
_SPACED_WORD_START = re.compile(r"(?<!\S)\S")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[-_\s]")
_CONNECTOR = re.compile(r"(?:^|[-_\s])([^-_\s])")


@function("title")
def title(value: str) -> str:
    return _WORD_START.sub(lambda letter: letter[0].upper(), value)


@function("untitle")
def untitle(value: str) -> str:
    return _SPACED_WORD_START.sub(lambda letter: letter[0].lower(), value)


@function("swapcase")
def swap_case(value: str) -> str:
    return value.swapcase()


@function("initials")
def initials(value: str) -> str:
    return "".join(word[0] for word in value.split())


@function("snakecase")
def snake_case(value: str) -> str:
    return _CASE_CHANGE.sub("_", value).lower()


@function("kebabcase")
def kebab_case(value: str) -> str:
    return _CASE_CHANGE.sub("-", value).lower()


@function("camelcase")
def camel_case(value: str) -> str:
    return _CONNECTOR.sub(lambda start: start[1].upper(), value)


@function("clean", "osClean")
def clean(path: str) -> str:
    return posixpath.normpath(path).replace("//", "/")


@function("base", "osBase")
def base(path: str) -> str:
    return posixpath.basename(path.rstrip("/")) or path[:1] or "."


@function("dir", "osDir")
def folder(path: str) -> str:
    return clean(posixpath.dirname(path))


@function("ext", "osExt")
def extension(path: str) -> str:
    _, dot, suffix = posixpath.basename(path).rpartition(".")
    return dot + suffix if dot else ""


@function("isAbs", "osIsAbs")
def is_absolute(path: str) -> bool:
    return path.startswith("/")
