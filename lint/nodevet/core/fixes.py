"""What a rule says about mending a finding. Only `nodevet.fix` turns that into bytes."""

from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from typing import TypeAlias

from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Primitive, Value

Path: TypeAlias = tuple[str | int, ...]


class ReplaceText(NamedTuple):
    text: Text
    new: str


class AddLine(NamedTuple):
    """Add a line above the one that `beside` opens, or below the one that it ends."""

    beside: Text
    line: str
    below: bool = False
    indented_as: Text | None = None  # if not as `beside`


class AddCommand(NamedTuple):
    """Run another command first."""

    before: Text
    command: str


class AddArgument(NamedTuple):
    after: Text  # a word of the command
    argument: str  # as the shell is to read it


class RemoveSpace(NamedTuple):
    """Remove the blank lines and the indentation with which a text begins."""

    text: Text


class SetValue(NamedTuple):
    node: Value
    value: Primitive


class RenameKey(NamedTuple):
    node: Value  # the value below the key
    name: str


class AddEntry(NamedTuple):
    """Write a value, and the keys above it that are missing."""

    root: Value
    path: Path
    value: Primitive


class RemoveEntry(NamedTuple):
    root: Value
    path: Path


class MoveEntry(NamedTuple):
    """Move an entry with its comments, within one object or to another."""

    root: Value
    path: Path
    new_root: Value
    new_path: Path
    new_value: Primitive = None  # None: it keeps its value


TextEdit: TypeAlias = ReplaceText | AddLine | AddCommand | AddArgument | RemoveSpace
Edit: TypeAlias = TextEdit | SetValue | RenameKey | AddEntry | RemoveEntry | MoveEntry


class Fix(NamedTuple):
    title: str  # an imperative with no full stop, and no value that could be a secret
    edits: Sequence[Edit]  # all are made, or none
    also_changes: object = None  # an object that it edits, other than the finding's


class Risk(IntEnum):
    UNPROVED = auto()
    REPLACES_NODES = auto()
    REFUSED = auto()  # not even `--unsafe-fixes` applies it


class Objection(NamedTuple):
    """Why a fix is not safe. No rule says that: `nodevet.fix` finds it out."""

    risk: Risk
    reason: str  # a clause, with no capital or full stop


# Called only if a report or a flag asks for fixes. None: there is no clear one after all.
FixMaker: TypeAlias = Callable[[], Fix | None]


def node_at(root: Value, path: Path) -> Value:
    for step in path:
        root = root.items[step] if isinstance(step, int) else root.get(step)
    return root
