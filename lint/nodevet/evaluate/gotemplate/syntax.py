"""The parsed form of a template. `where` and `source` hold what was written."""

from __future__ import annotations

from typing import TypeAlias

from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Value


class TemplateSyntaxError(Exception):
    """`is_ours`: only nodevet refuses it."""

    def __init__(self, cause: str, source: Text, offset: int, *, is_ours: bool = False) -> None:
        self.cause, self.is_ours = cause, is_ours
        self.span = source.span(offset, min(offset + 1, len(source)))
        super().__init__(f"{self.span} does not parse ({cause})")


class Variable(NamedTuple):
    name: str  # `.`, `$` or `$name`
    where: Text


class Call(NamedTuple):
    name: str
    arguments: tuple[Expression, ...]
    where: Text
    is_piped: bool = False  # its last argument comes down a pipeline


class Field(NamedTuple):
    """An entry of a map, or a method of a built-in object, which may take arguments."""

    owner: Expression
    name: str
    arguments: tuple[Expression, ...]
    where: Text


class Binding(NamedTuple):
    """`$x := value` declares, and `$x = value` assigns."""

    names: tuple[str, ...]
    declares: bool
    value: Expression


class Result(NamedTuple):
    """A field or variable in parentheses or before a `|`, where a nil becomes `Void`."""

    value: Field | Variable


# A pipeline needs no form of its own: `a | f b` is `f b a`.
Expression: TypeAlias = Value | Variable | Call | Field | Binding | Result


class Arm(NamedTuple):
    keyword: str  # `if`, `with`, `range` or `else`
    subject: Expression | None
    body: list[Statement]
    source: Text  # of the body


class Block(NamedTuple):
    """Its first arm that applies is run. `else if` and `else with` are further arms."""

    arms: list[Arm]


class Jump(NamedTuple):
    keyword: str  # `break` or `continue`


Statement: TypeAlias = Text | Expression | Block | Jump


class Template(NamedTuple):
    body: list[Statement]
    source: Text

    @property
    def is_empty(self) -> bool:
        return all(isinstance(part, Text) and not part.value.strip() for part in self.body)


class ParsedFile(NamedTuple):
    main: Template
    defined: dict[str, Template]
    functions: dict[str, Text]  # where each is first called
