"""From a policy's settings to what runs. Any fault ends the run, with its line."""

import re

from nodevet.catalogue import POOLS_AND_CLASSES
from nodevet.core import cel
from nodevet.core.errors import unknown
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.policy.functions import CALLABLE, FUNCTIONS, PREDICATES, bad_literals
from nodevet.policy.names import misspellings, object_kinds
from nodevet.policy.node_tree import has_section
from nodevet.policy.reads import Reads, reads_of
from nodevet.policy.syntax import Expression, tree_of
from nodevet.read.validation import fault_at
from nodevet.resolve.nodes.model import NODE_GROUP

_VARIABLES = ("object", "node")
_WITH_NODE = {*POOLS_AND_CLASSES, NODE_GROUP}
_POSITION = re.compile(r"(?P<line>[0-9]+):(?P<column>[0-9]+): (?P<cause>.*)")
_UNDECLARED = re.compile(r"undeclared reference to '(\w+)")
_STEP = re.compile(r"""(?:^|\.)([\w/-]+)|\[([0-9]{1,9})\]|\['([^']*)'\]|\["([^"]*)"\]""")


class Policy(NamedTuple):
    id: str
    kinds: frozenset[str]
    expression: Expression
    reads: dict[str, Reads]  # of the variables that it uses
    at: tuple[str | int, ...]  # a variable and the steps into it; empty for the object's name


def compile_policy(written: Value) -> Policy:
    """Raises `RunError`."""
    compiler = _Compiler(written)
    root, reads = compiler.expression(written.get("require"))
    return Policy(compiler.id, compiler.kinds, root, reads, compiler.path(written.get("at")))


class _Compiler:
    def __init__(self, written: Value) -> None:
        self.id = written.get("id").string or ""
        kinds = written.get("kind").items or [written.get("kind")]
        known = [*object_kinds(), NODE_GROUP]
        for kind in kinds:
            if kind.string not in known:
                raise self._fault(_text(kind), 0, unknown("kind", kind.string or "", known))
        self.kinds = frozenset(kind.string or "" for kind in kinds)

    def expression(self, written: Value) -> tuple[Expression, dict[str, Reads]]:
        source = _text(written)
        try:
            program = cel.compile_expression(source.value, _VARIABLES, FUNCTIONS, PREDICATES)
            root = tree_of(program)
            reads = reads_of(root, _VARIABLES)
            refused = min(bad_literals(root), default=None)
        except cel.CelError as error:
            raise self._fault(source, *_explained(str(error), source.value)) from None
        except RecursionError:
            raise self._fault(source, 0, "`require` is nested too deeply") from None
        if refused:
            raise self._fault(source, *refused)
        if not program.may_be_boolean:
            raise self._fault(source, 0, "`require` must give true or false")
        for variable, read in reads.items():
            self._check_names(variable, read, source)
        self._check_sections(reads.get("node", Reads()), source)
        return root, reads

    def path(self, written: Value) -> tuple[str | int, ...]:
        if written.absent:
            return ()
        source = _text(written)
        matches = list(_STEP.finditer(source.value))
        if "".join(match[0] for match in matches) != source.value:
            example = "`spec.template.spec.requirements[0]` or `metadata.labels['a.io/b']`"
            raise self._fault(source, 0, f"`at` must be a path such as {example}")
        steps = [int(one[2]) if one[2] else one[1] or one[3] or one[4] or "" for one in matches]
        if steps[0] not in _VARIABLES:
            steps.insert(0, "object")
        dotted = {match[1] for match in matches}
        reads = inner = Reads()
        for step in steps[1:]:
            if isinstance(step, int):
                inner = inner.of_items()
            else:
                inner.dotted = {step: 0} if step in dotted else {}
                inner = inner.fields.setdefault(step, Reads())
        self._check_names(str(steps[0]), reads, source)
        return tuple(steps)

    def _check_names(self, variable: str, reads: Reads, source: Text) -> None:
        lacking = self.kinds - _WITH_NODE if variable == "node" else self.kinds & {NODE_GROUP}
        if lacking:
            raise self._fault(source, 0, f"the kind {quoted(min(lacking))} has no `{variable}`")
        if faults := list(misspellings(variable, reads, sorted(self.kinds))):
            raise self._fault(source, *min(faults))

    def _check_sections(self, reads: Reads, source: Text) -> None:
        """Such a policy would pass every object."""
        for name, offset in reads.dotted.items():
            if not any(has_section(kind, name) for kind in self.kinds):
                cause = f"the kind {quoted(min(self.kinds))} has no `node.{name}`"
                raise self._fault(source, offset, cause)

    def _fault(self, source: Text, offset: int, cause: str) -> Exception:
        offset = max(min(offset, len(source.value.rstrip()) - 1), 0)
        return fault_at(source.span(offset, offset + 1), f"policy {quoted(self.id)}: {cause}")


def _text(written: Value) -> Text:
    return written.text or written.source


def _explained(error: str, source: str) -> tuple[int, str]:
    """Return the offset of a compiler's error, and its cause in our words."""
    match = _POSITION.fullmatch(error)
    if match is None:
        return 0, error
    above = source.split("\n")[: int(match["line"]) - 1]
    offset = sum(len(line) + 1 for line in above) + int(match["column"]) - 1
    if undeclared := _UNDECLARED.match(match["cause"]):
        names = [*_VARIABLES, *CALLABLE]
        if undeclared[1] in names:
            return offset, f"{quoted(undeclared[1])} is not used in that way"
        otherwise = "the variables are `object` and `node`"
        return offset, unknown("name", undeclared[1], names, otherwise)
    cause = match["cause"][:1].lower() + match["cause"][1:]
    return offset, f"{cause}, at {quoted(near)}" if (near := source[offset:].strip()) else cause
