"""A reason for which the API server rejects an object, and the edits that would mend it."""

from __future__ import annotations

from typing import TypeAlias

from nodevet.core.findings import Severity
from nodevet.core.fixes import Path as Path
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, Span
from nodevet.core.values import Mapping, Primitive, Scalar, Sequence, Value
from nodevet.core.versions import Version
from nodevet.core.wording import quoted

UNKNOWN_FIELD = "unknown-field"

_ABOUT_ONE_VALUE = ("type", "enum", "pattern", "format", "minimum", "maximum", "required")
_NAME = regex(r"[\w./:@*$-]*")


class Rename(NamedTuple):
    """Give the key another name."""

    name: str


class Move(NamedTuple):
    """Put the value at a path: a free one in this object, or one in the pool's class."""

    path: Path
    to_class: bool = False


class Replace(NamedTuple):
    """Write another value."""

    value: Primitive


class Remove(NamedTuple):
    """Take the entry out: its new place has the same value."""


Suggestion: TypeAlias = Rename | Move | Replace | Remove


class Violation(NamedTuple):
    code: str  # UNKNOWN_FIELD, a schema keyword or the name of a check
    path: Path
    node: Value  # what is at the path, be it absent
    problem: str  # a clause, with no capital or full stop
    help: str
    suggestions: tuple[Suggestion, ...] = ()  # edits of `node`, to be made together
    at_key: bool = False
    is_slip: bool = False  # it is like something known, or is known elsewhere
    maybe_new: bool = False  # a later release may accept it
    is_doubted: bool = False  # its judge is such a release
    severity: Severity = Severity.ERROR
    judge: str = "the API server"  # whose schema it is
    related: tuple[Related, ...] = ()

    @property
    def is_unknown_field(self) -> bool:
        return self.code == UNKNOWN_FIELD

    @property
    def target(self) -> Path | None:
        """Where its mends put the value, if elsewhere in the same object."""
        match self.suggestions:
            case [Rename(name), *_]:
                return (*self.path[:-1], name)
            case [Move(path, False), *_]:
                return path
        return None

    def may_be_meant_for(self, path: Path) -> bool:
        """Whether it is an unknown field that may belong at this path."""
        if self.suggestions or not self.is_unknown_field:
            return self.target is not None and self.target == path[: len(self.target)]
        name = str(self.path[-1])
        return self.path[:-1] == path[:-1] or name == path[-1] or name.startswith("ttl")

    @property
    def sole_cause(self) -> Value | None:
        """The key or value that is wrong whatever else the object says."""
        if self.is_unknown_field:
            return self.node.key
        return self.node if self.code in _ABOUT_ONE_VALUE else None

    @property
    def names_used(self) -> list[str]:
        """How a CEL rule would spell its key, its value or its fields, were they allowed."""
        name = str(self.path[-1]) if self.at_key else (self.node.string or "").partition("@")[0]
        fields = [f".{key})" for key, _ in self.node.pairs()]
        return [f"'{name}'", f'"{name}"', *fields]

    def under_newer(self, version: Version) -> Violation:
        """Weigh it for a release that is newer than our schemas."""
        severity = Severity.WARNING if self.is_slip or self.suggestions else Severity.NOTE
        return self._replace(
            is_doubted=True, severity=severity, judge=f"Karpenter {version.described}"
        )

    @property
    def identity(self) -> tuple[Path, str]:
        """What stays the same when another release finds the same fault."""
        return self.path, self.code

    @property
    def span(self) -> Span:
        is_block = isinstance(self.node, Mapping | Sequence)
        at_key = self.at_key or is_block or "userData" in self.path
        return self.node.key_span if at_key else self.node.span


class Place(NamedTuple):
    """A value of an object, with its path."""

    node: Value
    path: Path = ()

    def child(self, name: str) -> Place:
        return Place(self.node.get(name), (*self.path, name))

    def items(self) -> list[Place]:
        return [Place(item, (*self.path, at)) for at, item in enumerate(self.node.items)]

    def entries(self) -> list[tuple[str, Place]]:
        """The entries of a map that have known keys and are not null."""
        pairs = self.node.pairs()
        return [(k, Place(value, (*self.path, k))) for k, value in pairs if value.present]

    @property
    def name(self) -> str:
        return named(self.path)

    @property
    def shown(self) -> str:
        """The value for a message. Whatever may be user data is only described."""
        node = self.node
        if not isinstance(node, Scalar):
            return "a map" if isinstance(node, Mapping) else "a list"
        if "userData" in self.path or "\n" in (node.string or "").rstrip():
            return "text" if node.string else "not text"
        if isinstance(node.value, str):
            return quoted(node.value.replace("\n", "\\n")) if node.value else "empty"
        return "null" if node.absent else quoted(node.text.value)

    def violates(
        self, code: str, problem: str, help: str, *suggestions: Suggestion, at_key: bool = False
    ) -> Violation:
        return Violation(code, self.path, self.node, problem, help, suggestions, at_key)


def named(path: Path) -> str:
    """Return a path for a message. A key that is no name may be a stray line of a script."""
    steps = (
        f"[{step}]" if isinstance(step, int) else f".{step if _NAME.fullmatch(step) else '…'}"
        for step in path
    )
    return f"`{''.join(steps).removeprefix('.')}`" if path else "the object"
