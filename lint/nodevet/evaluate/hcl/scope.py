"""What an expression can refer to."""

from __future__ import annotations

from collections.abc import Callable

from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Value
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.values import Opaque
from nodevet.read.hcl import parse_template
from nodevet.read.hcl.syntax import Expression

# Where the project is checked out must not change a result, so absolute paths start with this.
_CHECKOUT = f"/{HOLE}"


class WorkingFolder:
    """The project's files, as seen from the folder in which Terraform runs."""

    def __init__(self, project: Project, folder: str, *, is_sure: bool = False) -> None:
        self.project = project
        self.folder = folder
        self.is_sure = is_sure  # else it may run in a caller's folder, or in a copy with more files

    @staticmethod
    def absolute(path: str) -> str:
        return f"{_CHECKOUT}/{path}".rstrip("/")

    @staticmethod
    def is_known(reference: str) -> bool:
        return HOLE not in reference.removeprefix(_CHECKOUT)

    def resolve(self, reference: str) -> str | None:
        """Return the path in the project; None if it is outside or not known."""
        if not self.is_known(reference):
            return None
        if reference.startswith(_CHECKOUT):
            return self.project.resolve("", "." + reference.removeprefix(_CHECKOUT))
        return self.project.resolve(self.folder, reference)

    def template(self, text: Text) -> Expression:
        """Parse a template. Raises HclError."""
        key, parsed = f"{text.span(0, 0)}:{text.value}", self.project.index.once(_templates)
        if key not in parsed:
            parsed[key] = parse_template(text)
        return parsed[key]


def _templates(index: Index) -> dict[str, Expression]:
    return {}


def _undefined(name: str, at: Text) -> Value:
    return Opaque(at, name)


class Scope(NamedTuple):
    run: Run
    files: WorkingFolder
    names: dict[str, Value]  # `each`, `count`, and the names of loops and templates
    resolve: Callable[[str, Text], Value] = _undefined  # all other names
    call: Callable[[str, list[Value], Text], Value | None] | None = None  # the host's own functions

    def binding(self, names: dict[str, Value]) -> Scope:
        return self._replace(names=self.names | names)

    def of_template(
        self, names: dict[str, Value], resolve: Callable[[str, Text], Value] | None = None
    ) -> Scope:
        return self._replace(names=names, resolve=resolve or _undefined)
