"""Compares strings that may hold placeholders."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from nodevet.core.globs import fits_around
from nodevet.core.text import HOLE, Text
from nodevet.read.placeholders import find_placeholders


def spelling(text: Text) -> str:
    """Return the text with each placeholder as its author wrote it, less the spaces in it."""
    return "".join(token.removeprefix(HOLE) for token in _tokens(text))


def placeholders(text: Text) -> list[str]:
    return [token.removeprefix(HOLE) for token in _tokens(text) if token.startswith(HOLE)]


def first_difference(old: Text, new: Text) -> int:
    """Return an offset in `new`."""
    return _shared(_tokens(old), _tokens(new))


def may_be_equal(old: Text | None, new: Text | None) -> bool:
    """Whether some values of the placeholders that differ would make them the same."""
    was, now = (_tokens(text) if text else [] for text in (old, new))
    start = _shared(was, now)
    was, now = was[start:], now[start:]
    was, now = ([*filter(None, tokens)] for tokens in (was, now))
    end = _shared(was[::-1], now[::-1])
    first, second = (_literals(tokens[: len(tokens) - end]) for tokens in (was, now))
    if len(first) > 1 and len(second) > 1:
        heads, tails = (sorted((first[at], second[at]), key=len) for at in (0, -1))
        return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])
    return fits_around(second[0], first) if len(second) == 1 else fits_around(first[0], second)


def _tokens(text: Text) -> list[str]:
    """One for each character. A placeholder is all in its first, which opens with a HOLE."""
    tokens = list(text.value)
    for start, end in find_placeholders(text.value):
        written = text.value[start:end]
        if written == HOLE:
            written = text.span(start, end).written
        tokens[start:end] = [HOLE + "".join(written.split()), *[""] * (end - start - 1)]
    return tokens


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = zip(first, second, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _literals(tokens: list[str]) -> list[str]:
    """Return what stands before, between and after the placeholders."""
    runs = groupby(tokens, key=lambda token: token.startswith(HOLE))
    return "".join(HOLE if is_blank else "".join(run) for is_blank, run in runs).split(HOLE)
