"""Values that say where they came from."""

from __future__ import annotations

from enum import StrEnum

from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.values import Plain


class Source(StrEnum):
    FILE = "file"
    IMAGE = "image"
    DEFAULT = "default"
    GIVEN = "given"  # by a flag or the settings
    UNKNOWN = "unknown"


class Fact(NamedTuple):
    value: Plain  # None: it is not known, or cannot be put as a number
    source: Source
    span: Span | None = None
    text: str = ""  # for people, where the value does not say it well; if unknown, our best guess
    note: str = ""
    part: Plain = None  # if unknown: items that the list is sure to have, or the most it can be

    @staticmethod
    def unknown(why: str, span: Span | None = None, guess: str = "") -> Fact:
        return Fact(None, Source.UNKNOWN, span, guess, why)

    def doubted(self, why: str) -> Fact:
        """Turn it into a guess."""
        return self if self.source is Source.UNKNOWN else Fact.unknown(why, self.span, self.shown)

    @property
    def shown(self) -> str:
        return self.text or ("" if self.value is None else _spelt(self.value))


class Listing(NamedTuple):
    """Facts under names that the input chooses."""

    entries: dict[str, Fact]
    complete: bool  # false: there may be more


def _spelt(value: Plain) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spelt, value))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_spelt(one)}" for name, one in value.items()) + "}"
    if value == float("inf"):
        return "infinity"
    return str(value).lower() if isinstance(value, bool) else str(value)
