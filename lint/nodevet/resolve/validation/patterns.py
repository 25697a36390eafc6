"""RE2 patterns, as the API server reads them, searched in linear time."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import jsonschema_rs

from nodevet.core.patterns import regex

# Rust's engine, which never backtracks. The default one does.
LINEAR = jsonschema_rs.RegexOptions()

_ASCII_CLASSES = {
    r"\d": "0-9",
    r"\s": r"\t\n\f\r ",
    r"\w": "0-9A-Za-z_",
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9A-Fa-f",
}
_OUTSIDE_A_CLASS = {
    ".": r"[^\n]",
    r"\A": "^",
    r"\z": "$",
    **{name: f"[{members}]" for name, members in _ASCII_CLASSES.items()},
    **{name.upper(): f"[^{members}]" for name, members in _ASCII_CLASSES.items()},
}
_TOKEN = regex(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\.")
_CLASS_MEMBER = regex(r"\\.|\[:\w+:\]")
# These mean something else, or nothing, in the dialect of JSON Schema.
_UNTRANSLATABLE = regex(r"\[:\^?\w+:\]|\(\?[a-zA-Z]*s[a-zA-Z]*[:)]|\\Q")


def translated(pattern: str) -> str:
    """Spell out what RE2 and JSON Schema read differently: `.`, and classes such as `\\s`."""
    return _TOKEN.sub(lambda token: _translated_token(token[0]), pattern)


def _translated_token(token: str) -> str:
    if not token.startswith("["):
        return _OUTSIDE_A_CLASS.get(token, token)
    return "[" + _CLASS_MEMBER.sub(lambda part: _ASCII_CLASSES.get(part[0], part[0]), token[1:])


@cache
def searcher(pattern: str) -> Callable[[str], bool]:
    """Return a test for a match anywhere in a text. Raises ValueError on a pattern it refuses."""
    schema = {"pattern": translated(pattern)}
    if _UNTRANSLATABLE.search(schema["pattern"]):
        raise ValueError(f"unsupported pattern: {pattern}")
    return jsonschema_rs.Draft202012Validator(schema, pattern_options=LINEAR).is_valid
