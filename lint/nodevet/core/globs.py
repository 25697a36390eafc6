"""Globs, each as the tool that takes it reads it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

_MOST_ALTERNATIVES = 256


@lru_cache(maxsize=256)
def glob_matcher(
    pattern: str, dialect: Literal["terraform", "helm", "argo"]
) -> Callable[[str], bool]:
    """Return a test of paths. Raises ValueError if the pattern has too many alternatives.

    Folders are crossed by a `**` between slashes in Terraform, by any `**` in Helm, and by any
    wildcard in Argo CD.
    """
    from wcmatch import _wcparse, fnmatch, glob

    pattern = re.sub(r"(?<!\\)\{([^{},]*)\}", r"\1", pattern)  # Go has `{a}`, and no `{1..3}`
    if dialect == "helm":
        pattern = re.sub(r"\*\*+", "{*,*/**/*}", pattern)
    flags = glob.BRACE | glob.DOTMATCH | glob.FORCEUNIX
    try:
        if dialect == "argo":
            return fnmatch.compile(pattern, flags=flags, limit=_MOST_ALTERNATIVES).match
        return glob.compile(pattern, flags=flags | glob.GLOBSTAR, limit=_MOST_ALTERNATIVES).match
    except _wcparse.PatternLimitException:
        raise ValueError(f"a glob has over {_MOST_ALTERNATIVES} alternatives (the limit)") from None


def fits(text: str, pattern: str) -> bool:
    """Match a pattern whose only wildcard is `*`. It compiles nothing, so thousands are cheap."""
    return fits_around(text, pattern.split("*"))


def fits_around(text: str, literals: Sequence[str]) -> bool:
    """Whether a text is these literals, in order, with anything between them."""
    first, *rest = literals
    if not rest or not text.startswith(first):
        return text == first
    done = len(first)
    for part in rest[:-1]:
        if (start := text.find(part, done)) < 0:
            return False
        done = start + len(part)
    return text.endswith(rest[-1], done)
