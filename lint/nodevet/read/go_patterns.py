"""Go's regular expressions, run by Python's engine only where that cannot take long."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable

from nodevet.core.text import Text

_TRANSLATIONS = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": r" \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:punct:]": r"!-/:-@\[-`{-~",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:word:]": r"\w",
    "[:xdigit:]": "0-9a-fA-F",
    r"\z": r"\Z",
    "(?<": "(?P<",
}
_DIALECT = re.compile(r"\[:[a-z]+:\]|\(\?<|\\.")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
_REPETITION = re.compile(r"[*+{]|(?<!\()\?")
_REPEATED_GROUP = re.compile(r"\)[*+{]")
_REFERENCE = re.compile(r"\$(?:(\$)|\{(\w+)\}|(\w+))")
_MOST_TRIES = 10**8
_TRIES_PER_STEP = 10**4


def find_matches(
    pattern: str, value: str, spend: Callable[[int], None]
) -> list[re.Match[str]] | None:
    """Return the matches that Go finds; None if the pattern is foreign or may be slow."""
    translated = _DIALECT.sub(lambda found: _TRANSLATIONS.get(found[0], found[0]), pattern)
    tries = _worst_case(translated, len(value))
    if tries > _MOST_TRIES:
        return None
    spend(tries // _TRIES_PER_STEP)
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(translated, re.ASCII)
    except (re.error, OverflowError, RecursionError, ValueError):
        return None
    found: list[re.Match[str]] = []
    for match in compiled.finditer(value):
        spend(1)
        if match[0] or not found or found[-1].end() < match.start():  # as Go skips these
            found.append(match)
    return found


def expanded(new: Text, text: Text, match: re.Match[str]) -> Text:
    """Fill in `$1` and `${name}` from a match that was made on `text`."""

    def group(reference: re.Match[str]) -> Text | str:
        name = reference[2] or reference[3]
        if name is None:
            return "$"
        number = int(name[:9]) if name.isdecimal() else match.re.groupindex.get(name, -1)
        return text.group(match, number) if 0 <= number <= match.re.groups and match[number] else ""

    return new.sub(_REFERENCE, group)


def _worst_case(pattern: str, length: int) -> int:
    """Estimate the backtracking that Python may need, where Go needs none."""
    skeleton = _ESCAPE_OR_CLASS.sub("x", pattern)
    repetitions = len(_REPETITION.findall(skeleton))
    if _REPEATED_GROUP.search(skeleton) and (repetitions > 1 or "|" in skeleton):
        return int(2 ** min(length, 64))
    options = skeleton.count("|") + skeleton.count("?")
    loops = repetitions - skeleton.count("?") + skeleton.count("(?")
    return int(
        2 ** min(options, 64) * (length + 1) * max(length // max(loops, 1), 2) ** min(loops, 64)
    )
