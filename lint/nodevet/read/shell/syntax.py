"""The shape of a parsed script. Words are kept as written, quotes and all."""

from __future__ import annotations

from enum import IntEnum, auto
from typing import TypeAlias

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text

ASSIGNMENT = regex(r"(?P<name>[A-Za-z_]\w*)(?P<item>\[.*?\])?(?P<appends>\+?)=")


class Redirect(NamedTuple):
    operator: str  # `>`, `>>`, `&>`, `<`, `<<<`, or `<<` for a here-document
    descriptor: str
    target: Text  # a word, or the body of a here-document
    expands: bool = True  # false for a here-document whose delimiter is quoted


class Simple(NamedTuple):
    text: Text
    assignments: list[Text]
    words: list[Text]
    redirects: list[Redirect]
    in_background: bool = False
    is_chained: bool = False  # it follows `|`, `&&` or `||`, be that on an earlier line


class Pipeline(NamedTuple):
    stages: list[Statement]


class Runs(IntEnum):
    """From the surest to the least sure."""

    ALWAYS = auto()
    AFTER_TEST = auto()  # behind `&&` or `||`, or in a loop
    IN_BRANCH = auto()  # in an arm of `if` or `case`


class Block(NamedTuple):
    text: Text
    body: list[Statement]
    redirects: list[Redirect]
    runs: Runs = Runs.ALWAYS


class Loop(NamedTuple):
    variable: str
    words: list[Text]
    body: Block


class Function(NamedTuple):
    name: str
    body: list[Statement]


Statement: TypeAlias = Simple | Pipeline | Block | Loop | Function


class ShellFault(NamedTuple):
    offset: int
    cause: str


class Script(NamedTuple):
    text: Text
    body: list[Statement]
    fault: ShellFault | None  # the first place that could not be read
    is_doubtful: bool  # bash may refuse it
