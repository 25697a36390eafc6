"""Finds the blocks that a root or a Terragrunt unit applies, through its local modules."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from nodevet.core.diagnostics import Skipped
from nodevet.core.limits import MAX_DEPTH, StepLimit
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Absent, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.absence import is_lost
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.scope import Scope, WorkingFolder
from nodevet.evaluate.hcl.values import Opaque
from nodevet.expand.model import Expansion
from nodevet.expand.targets import Files, Target
from nodevet.expand.terraform.configuration import Configuration, Library
from nodevet.expand.terraform.layout import mentions_nodes
from nodevet.expand.terraform.modules import Inputs, Module
from nodevet.expand.terraform.refusals import Refusals, is_final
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
    top: Callable[[Files, Run], Module | None]
    tasks: Callable[[Files, Run], Iterator[Task]]
    if given:
        top = partial(_root, entry, given[1:], start)
        tasks = lambda files, run: _tasks(_root(entry, given[1:], start, files, run))  # noqa: E731
    else:
        top, tasks = partial(_unit_module, entry, start), partial(_unit, entry, start)
    refusals = partial(Refusals, entry, given[1:] if given else [entry], top)
    return RootEvaluator(name, start.span(), bound, shows, tasks, refusals).expand(files)


def root_module(library: Library, folder: str, given: Sequence[str], at: Text, run: Run) -> Module:
    """Later files win. After one that does not parse, no default can be trusted."""
    is_root = not any("module" in step for step in folder.split("/"))
    scope = Scope(run, WorkingFolder(library.project, folder, is_sure=is_root), {})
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
            found = value_of(attributes[name], scope)
            is_doubted = run.cautious and not is_final(
                library, folder, given, attributes[name], found
            )
            return Opaque(at, f"var.{name}") if is_doubted else found
        return Opaque(at, f"var.{name}") if has_unread else Absent(at)

    configuration = library.module_at(folder)
    assert configuration
    return Module(library, configuration, scope, value)


def _root(entry: str, given: Sequence[str], start: Text, files: Files, run: Run) -> Module:
    return root_module(Library(files), names.folder_of(entry), given, start, run)


def _opened(path: str, files: Files, run: Run) -> tuple[Library, Unit, str]:
    """Return a unit with the address of its module."""
    library = Library(files)
    unit = Unit(library, path, run, WorkingFolder(files, names.folder_of(path)))
    source = unit.source()
    return library, unit, "." if source is None else source.text.value if source.text else ""


def _local_folder(unit: Unit, address: str) -> str | None:
    is_local = address.startswith((".", WorkingFolder.absolute("")))
    return unit.scope.files.resolve(address) if is_local else None


def _refuse_if_lost(files: Files, unit: Unit, address: str) -> None:
    folder, source = _local_folder(unit, address), unit.source()
    if (
        folder
        and source
        and source.known
        and files.led_to_nodes(unit.path)
        and is_lost(files, folder)
    ):
        subject = f"The Terragrunt unit {quoted(names.folder_of(unit.path) or '.')}"
        cause = f"the module's folder {quoted(folder)} does not exist"
        remedy = "Correct the path, or restore the folder."
        files.diagnostics.refuse(source.span, subject, cause, remedy)


def _unit_module(path: str, start: Text, files: Files, run: Run) -> Module | None:
    library, unit, address = _opened(path, files, run)
    module = library.module_at(_local_folder(unit, address))

    def value(name: str) -> Value:
        """Inputs pass through the environment, so their types cannot be relied on."""
        return Opaque(start, name) if run.cautious else unit.inputs(start).get(name)

    if module is None:
        return None
    return Module(library, module, Scope(run, WorkingFolder(files, module.folder), {}), value)


def _unit(path: str, start: Text, files: Files, run: Run) -> Iterator[Task]:
    _, unit, address = _opened(path, files, run)
    included = [one for _, one in unit.included() if one]
    files.use(one.path for one in included)
    for one in (unit, *included):
        if one.fault and mentions_nodes(files.index, one.path):
            files.diagnostics.skip(*one.fault)
    if module := _unit_module(path, start, files, run):
        files.use([module.configuration.files.entry])
        yield from _tasks(module)
        return
    _refuse_if_lost(files, unit, address)
    at = unit.body.attributes["inputs"].name if "inputs" in unit.body.attributes else start

    def read(root: Root) -> list[Found]:
        inputs, name = unit.inputs(at), names.name_of(names.folder_of(path)) or files.index.name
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
        if not root.is_on(bool(instances), block.header.span(), label, trail.switches):
            return []
        instances = instances or [module.supposed_instance(block) for module in modules]
        modules = [instance.inner for instance in instances if instance.inner]
    return [found for instance in instances for found in reader(instance, root)]
