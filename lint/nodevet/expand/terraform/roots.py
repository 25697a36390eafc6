"""Works out what is applied: roots, each with its sets of variables, and Terragrunt units."""

from __future__ import annotations

from collections.abc import Generator, Iterator

from nodevet.core.limits import UnreadableError
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.scope import Scope, WorkingFolder
from nodevet.expand.model import Expansion
from nodevet.expand.targets import Files
from nodevet.expand.terraform import variable_files
from nodevet.expand.terraform.configuration import Configuration, Library
from nodevet.expand.terraform.modules import Module
from nodevet.expand.terraform.root_evaluator import RootEvaluator
from nodevet.expand.terraform.sources.calls import ModuleCall
from nodevet.expand.terraform.survey import Survey
from nodevet.expand.terraform.terragrunt import Unit


def expand_roots(files: Files, survey: Survey) -> Iterator[Expansion]:
    library, diagnostics = Library(files), files.diagnostics
    relevant = [library.configuration(folder) for folder in sorted(survey.relevant)]
    for fault in (fault for configuration in relevant for fault in configuration.faults):
        if survey.mentions_nodes(fault.path):
            diagnostics.skip(*fault)
    applied = yield from _expand_units(files, survey, library)
    # A folder whose files are all linked into others is a store of parts.
    targets = {path: library.project.resolve("", path) for one in relevant for path in one.paths}
    linked = {target for path, target in targets.items() if target != path}
    roots = _roots([one for one in relevant if not linked.issuperset(one.paths)], applied, library)
    named = variable_files.named_files(library, roots, survey.folders)
    for root in roots:
        working, others = WorkingFolder(library.project, root.folder), named.get(root.folder, [])
        has_main_file = any(map(variable_files.is_main_file, library.project.files_in(root.folder)))
        for other in [None] * (has_main_file or not others) + [*others]:
            with diagnostics.surviving(f"evaluating {other or root.folder or '.'}"):
                yield _expand_root(RootEvaluator(files, survey), library, working, other)


def _roots(
    relevant: list[Configuration], applied: list[Configuration], library: Library
) -> list[Configuration]:
    """Return those that nothing calls, and one of each ring that only calls itself."""

    def callees(caller: Configuration) -> Iterator[Configuration]:
        return filter(None, (library.called_by(caller, call) for call in caller.of_kind("module")))

    def reach(start: Configuration) -> None:
        pending = [start]
        while pending:
            if (one := pending.pop()) not in reached:
                reached.add(one)
                pending += (callee for callee in callees(one) if callee in known)

    known, roots = set(relevant), []
    reached: set[Configuration] = set()
    called = {callee for caller in relevant for callee in callees(caller)}
    for unit in applied:
        reach(unit)
    for candidate in sorted(relevant, key=called.__contains__):
        if candidate not in reached:
            roots.append(candidate)
            reach(candidate)
    return roots


def _expand_root(
    evaluator: RootEvaluator, library: Library, working: WorkingFolder, other: str | None
) -> Expansion:
    root = library.configuration(working.folder)
    main = next((path for path in root.paths if names.name_of(path) == "main.tf"), root.paths[0])
    start, scope = _start(other or main), Scope(Run(), working, {})
    paths = [*variable_files.automatic_files(library, root.folder), *filter(None, [other])]
    inputs = variable_files.inputs_from(library, paths, scope, start)
    evaluator.read_module(Module(library, root, scope, inputs))
    name = root.folder or "."
    return evaluator.finish(
        f"{name} with {other.removeprefix(f'{name}/')}" if other else name, start.span()
    )


def _expand_units(
    files: Files, survey: Survey, library: Library
) -> Generator[Expansion, None, list[Configuration]]:
    """Return the local modules that the units apply."""
    project, diagnostics = files, files.diagnostics
    units = [
        Unit(library, p, Run(), WorkingFolder(project, names.folder_of(p))) for p in survey.units
    ]
    sources: dict[Unit, Value | None] = {}
    included: dict[str, Unit] = {}
    for unit in units:
        with diagnostics.surviving(f"reading {unit.path}"):
            try:
                sources[unit] = unit.source()
                included.update((one.path, one) for _, one in unit.included() if one)
            except UnreadableError as error:
                diagnostics.skip(unit.path, f"it is not checked: {error}")
    for unit in (*units, *included.values()):
        if unit.fault and survey.mentions_nodes(unit.path):
            diagnostics.skip(*unit.fault)
    applied = []
    for unit, source in sources.items():
        if unit.path not in included:
            with diagnostics.surviving(f"evaluating {unit.path}"):
                applied += yield from _expand_unit(
                    RootEvaluator(files, survey), library, unit, source
                )
    return applied


def _expand_unit(
    evaluator: RootEvaluator, library: Library, unit: Unit, source: Value | None
) -> Generator[Expansion, None, list[Configuration]]:
    working, start = unit.scope.files, _start(unit.path)
    address = source.text.value if source and source.text else ""
    is_local = source is None or address.startswith((".", WorkingFolder.absolute("")))
    module = library.module_at(working.resolve(address or ".") if is_local else None)
    if module:
        scope = Scope(unit.scope.run, WorkingFolder(library.project, module.folder), {})
        evaluator.read_module(Module(library, module, scope, lambda n: unit.inputs(start).get(n)))
    else:
        written = unit.body.attributes.get("inputs")
        at = written.name if written else start

        def call() -> ModuleCall:
            inputs = unit.inputs(at)
            given = [name for name, _ in inputs.pairs()]
            name = names.name_of(working.folder) or library.project.index.name
            return ModuleCall(name, at, address, "", inputs.get, given, unit.scope)

        evaluator.read_call(call, at, unit.scope.run)
    yield evaluator.finish(working.folder or ".", start.span())
    return [module] if module else []


def _start(path: str) -> Text:
    return Text.at("", Span(SourceFile(path, ""), 0, 0))
