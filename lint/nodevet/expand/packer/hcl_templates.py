"""The paths that a folder's Packer templates in HCL may name, with any of its variable files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, product

from nodevet.core.limits import MAX_DEPTH, StepLimit, UnreadableError
from nodevet.core.text import Text
from nodevet.discover.project import Project
from nodevet.expand.packer.json_templates import BUILDER_FIELD, PATH_FIELDS
from nodevet.read.hcl import Attribute, Body, HclError, parse_body
from nodevet.read.hcl import syntax as hcl

_MAX_SPELLINGS = 256
_LONGEST_PATH = 1024
_DECLARATIONS = (("variable", "var", "default"), ("local", "local", "expression"))


def paths_in_hcl(project: Project, folder: str) -> set[str]:
    """A `*` stands for what is not known."""
    values = _Values()
    fields: list[Attribute] = []
    for path in project.files_in(folder, recursive=True):
        is_template = path.endswith(".pkr.hcl") and path in project.files_in(folder)
        body = _parsed(project, path) if is_template or path.endswith(".pkrvars.hcl") else None
        if body:
            values.define(body)
            fields += _path_fields(body, in_provisioner=False)
    paths: set[str] = set()
    for field in fields:
        try:
            paths |= values.strings(field.expression, 0)
        except (HclError, UnreadableError) as error:
            place = field.name.span()
            project.diagnostics.skip(place.path, f"line {place.line} is not read: {error}")
    return paths


def _parsed(project: Project, path: str) -> Body | None:
    file = project.read(path)
    try:
        return parse_body(Text.of(file)) if file else None
    except HclError as error:
        project.diagnostics.skip(path, f"the Packer template is not read: {error}")
        return None


def _path_fields(body: Body, *, in_provisioner: bool) -> Iterator[Attribute]:
    wanted = PATH_FIELDS if in_provisioner else (BUILDER_FIELD,)
    yield from (body.attributes[name] for name in wanted if name in body.attributes)
    for block in body.blocks:
        is_provisioner = "provisioner" in (block.kind, *block.labels[:1])
        yield from _path_fields(block.body, in_provisioner=in_provisioner or is_provisioner)


class _Values:
    """Every string that an expression may hold. No condition is decided."""

    def __init__(self) -> None:
        self._definitions: dict[tuple[str, str], list[Attribute]] = defaultdict(list)
        self._step_limit = StepLimit("the Packer template")

    def define(self, body: Body) -> None:
        assignments = [("var", body)]
        assignments += [("var", block.body) for block in body.blocks_of("variables")]
        assignments += [("local", block.body) for block in body.blocks_of("locals")]
        for scope, holder in assignments:
            for name, attribute in holder.attributes.items():
                self._definitions[scope, name].append(attribute)
        for kind, scope, field in _DECLARATIONS:
            for block in body.blocks_of(kind):
                if block.labels and field in block.body.attributes:
                    self._definitions[scope, block.labels[0]].append(block.body.attributes[field])

    def strings(self, expression: hcl.Expression, depth: int) -> set[str]:
        self._step_limit.spend()
        if depth > MAX_DEPTH:
            raise UnreadableError("its values refer to themselves or are nested too deeply")
        if isinstance(expression, hcl.Literal):
            return {expression.value.string} if expression.value.string else set()
        if isinstance(expression, hcl.Template):
            return self._joined(expression.parts, "", depth)
        if isinstance(expression, hcl.Call) and expression.name == "fileset":
            return self._joined(expression.arguments, "/", depth)
        if isinstance(expression, hcl.Traversal) and expression.subject.at.value == "path":
            return {"."}
        return {text for one in self._inside(expression) for text in self.strings(one, depth + 1)}

    def _joined(self, parts: Iterable[hcl.Expression], separator: str, depth: int) -> set[str]:
        choices = [sorted(self.strings(part, depth + 1)) or ["*"] for part in parts if part.at]
        spellings = list(map(separator.join, islice(product(*choices), _MAX_SPELLINGS)))
        self._step_limit.spend(len(spellings))
        return {one for one in spellings if len(one) <= _LONGEST_PATH}

    def _inside(self, expression: hcl.Expression) -> Iterable[hcl.Expression]:
        match expression:
            case hcl.Traversal(_, subject, (hcl.Step(hcl.Literal(_, name)), *_)):
                defined = self._definitions.get((subject.at.value, name.string or ""), ())
                return [attribute.expression for attribute in defined]
            case hcl.ListOf(_, inner) | hcl.Call(_, _, inner):
                return inner
            case hcl.ObjectOf(_, entries):
                return [value for _, value in entries]
            case hcl.Conditional(_, _, yes, no):
                return yes, no
            case hcl.For(_, loop, _, value):
                return loop.collection, value
        return ()
