"""Finds the blocks that a root or a Terragrunt unit applies, through its local modules."""

from collections.abc import Iterable, Iterator
from functools import partial

from nodevet.core.diagnostics import Skipped
from nodevet.core.limits import MAX_DEPTH, StepLimit
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Absent, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.scope import Scope, WorkingFolder
from nodevet.evaluate.hcl.values import Opaque
from nodevet.expand.model import Expansion
from nodevet.expand.targets import Files, Target
from nodevet.expand.terraform.configuration import Configuration, Library
from nodevet.expand.terraform.layout import mentions_nodes
from nodevet.expand.terraform.modules import Inputs, Module
from nodevet.expand.terraform.root_evaluator import RootEvaluator, Task
from nodevet.expand.terraform.sources import Reader, Stage, read_call, reader_for
from nodevet.expand.terraform.sources.calls import ModuleCall
from nodevet.expand.terraform.sources.root import Found, Root
from nodevet.expand.terraform.terragrunt import Unit
from nodevet.read.hcl import Attribute, Block

_Chain = tuple[Block, ...]  # the module calls that lead to a block, and the block

_MAX_BLOCKS = 20_000


def expand(
    name: str, entry: str, bound: frozenset[str], shows: bool, given: tuple[str, ...], files: Files
) -> Iterator[Expansion | Target]:
    """A root is `given` the file that it is named after, if any, and then all its `.tfvars`."""
    start = Text.at("", Span(SourceFile(given[0] or entry if given else entry, ""), 0, 0))
    tasks = partial(_root, entry, given[1:], start) if given else partial(_unit, entry, start)
    return RootEvaluator(name, start.span(), bound, shows, tasks).expand(files)


def root_module(library: Library, folder: str, given: Iterable[str], at: Text, run: Run) -> Module:
    """Later files win. After one that does not parse, no default can be trusted."""
    scope = Scope(run, WorkingFolder(library.project, folder), {})
    attributes: dict[str, Attribute] = {}
    has_unread = False
    for body in map(library.body, given):
        if isinstance(body, Skipped):
            library.project.diagnostics.skip(*body)
            attributes, has_unread = {}, True
        else:
            attributes.update(body.attributes)

    def value(name: str) -> Value:
        if name in attributes:
            return value_of(attributes[name], scope)
        return Opaque(at, f"var.{name}") if has_unread else Absent(at)

    configuration = library.module_at(folder)
    assert configuration
    return Module(library, configuration, scope, value)


def _root(entry: str, given: Iterable[str], start: Text, files: Files, run: Run) -> Iterator[Task]:
    return _tasks(root_module(Library(files), names.folder_of(entry), given, start, run))


def _unit(path: str, start: Text, files: Files, run: Run) -> Iterator[Task]:
    library, working = Library(files), WorkingFolder(files, names.folder_of(path))
    unit = Unit(library, path, run, working)
    included = [one for _, one in unit.included() if one]
    files.use(one.path for one in included)
    for one in (unit, *included):
        if one.fault and mentions_nodes(files.index, one.path):
            files.diagnostics.skip(*one.fault)
    source = unit.source()
    address = source.text.value if source and source.text else ""
    is_local = source is None or address.startswith((".", WorkingFolder.absolute("")))
    if module := library.module_at(working.resolve(address or ".") if is_local else None):
        files.use([module.files.entry])
        scope = Scope(run, WorkingFolder(files, module.folder), {})
        yield from _tasks(Module(library, module, scope, lambda n: unit.inputs(start).get(n)))
        return
    at = unit.body.attributes["inputs"].name if "inputs" in unit.body.attributes else start

    def read(root: Root) -> list[Found]:
        inputs, name = unit.inputs(at), names.name_of(working.folder) or files.index.name
        get: Inputs = lambda key: unit.inputs(at).get(key)  # noqa: E731
        given = [key for key, _ in inputs.pairs()]
        return read_call(ModuleCall(name, at, address, "", get, given, unit.scope), root)

    yield Task(Stage.USERS, at, read)


def _tasks(top: Module) -> Iterator[Task]:
    files, limit = top.library.project, StepLimit("going through its modules", _MAX_BLOCKS)

    def below(calls: _Chain, callers: tuple[Configuration, ...]) -> Iterator[Task]:
        for fault in callers[-1].unread:
            files.diagnostics.skip(*fault)
        for block in callers[-1].blocks:
            called = top.library.called_by(callers[-1], block) if block.kind == "module" else None
            if called is None:
                for stage, reader in reader_for(block):
                    limit.spend()
                    yield Task(stage, block.header, partial(_read, top, (*calls, block), reader))
            elif called in callers or len(callers) > MAX_DEPTH // 2:
                cause = "calls itself" if called in callers else "is nested too deeply"
                reason = f"the module {quoted(block.labels[0])} {cause}"
                files.diagnostics.skip_at(block.header.span(), reason)
            else:
                limit.spend()
                files.use([called.files.entry])
                yield from below((*calls, block), (*callers, called))

    return below((), (top.configuration,))


def _read(top: Module, chain: _Chain, reader: Reader, root: Root) -> list[Found]:
    modules = [top]
    for block in chain:
        with top.scope.run.tracing() as trail:
            instances = [instance for module in modules for instance in module.instances(block)]
        label = quoted(".".join((block.kind, *block.labels)).removeprefix("resource."))
        if not root.is_on(bool(instances), block.header.span(), label, trail.defaults):
            return []
        instances = instances or [module.supposed_instance(block) for module in modules]
        modules = [instance.inner for instance in instances if instance.inner]
    return [found for instance in instances for found in reader(instance, root)]
