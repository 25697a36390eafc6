"""Go's regular expressions, which are RE2's: they match in linear time."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import cast

from nodevet.core.patterns import regex
from nodevet.core.source import without_escaped_bytes
from nodevet.core.text import Text

_REFERENCE = regex(r"\$(?:(\$)|\{(\w+)\}|(\w+))")
_WORK_PER_STEP = 10**4


@lru_cache(maxsize=256)
def go_regex(pattern: str) -> re.Pattern[str] | None:
    """Return None if Go refuses the pattern. Its matches give spans by number, not by name."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return cast("re.Pattern[str]", re2.compile(without_escaped_bytes(pattern), options))
    except re2.error:
        return None


@lru_cache(maxsize=4096)
def has_match(pattern: str, value: str) -> bool | None:
    compiled = go_regex(pattern)
    return compiled and compiled.search(without_escaped_bytes(value)) is not None


def find_matches(
    pattern: str, value: str, spend: Callable[[int], None] = lambda _: None
) -> list[re.Match[str]] | None:
    """Return the matches that Go finds; None if it refuses the pattern."""
    if (compiled := go_regex(pattern)) is None:
        return None
    spend(compiled.programsize * (len(value) + 100) // _WORK_PER_STEP)  # type: ignore[attr-defined]
    found: list[re.Match[str]] = []
    for match in compiled.finditer(without_escaped_bytes(value)):
        spend(1 + len(value) // _WORK_PER_STEP)  # each search may read on to the end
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
