"""What stops Terraform while it loads a root and its modules, before any value is needed."""

from collections.abc import Iterator

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.errors import nearest
from nodevet.core.source import Related, Span
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.absence import is_lost
from nodevet.discover.pipelines import may_be_overwritten
from nodevet.discover.project import Project
from nodevet.expand.terraform.configuration import Configuration, Library
from nodevet.expand.terraform.layout import is_override
from nodevet.read.hcl import Block

_META_ARGUMENTS = frozenset({"source", "version", "count", "for_each", "providers", "depends_on"})


def faults_in(library: Library, top: Configuration) -> Iterator[Problem]:
    for module in (modules := [top]):
        if module.is_ancient:
            continue
        for path in module.files.paths:
            yield from syntax_faults(library, path)
        yield from _repeats(module)
        for call in module.declared("module"):
            called = library.called_by(module, call)
            yield from _wrong_inputs(call, called) if called else _missing(library, module, call)
            modules += [called] if called and called not in modules else []


def syntax_faults(library: Library, path: str) -> list[Problem]:
    return [_problem(*one) for one in library.malformed(path)]


def _problem(span: Span, cause: str, remedy: str, *related: Related) -> Problem:
    return Problem(Fault.DOES_NOT_RENDER, span, cause, related, remedy=remedy)


def _repeats(module: Configuration) -> Iterator[Problem]:
    seen: dict[str, Span] = {}
    for path in (one for one in module.files.paths if not is_override(one)):
        for name, at in module.declarations(path):
            if (first := seen.setdefault(name, at.span())) != at.span():
                cause, remedy = f"{quoted(name)} is declared twice", "Rename or remove one of them."
                yield _problem(at.span(), cause, remedy, Related(first, "the first"))


def _missing(library: Library, caller: Configuration, call: Block) -> Iterator[Problem]:
    folder, index = library.folder_of(caller, call), library.project.index
    if folder is not None and is_lost(Project(index), folder):
        cause = f"the module's folder {quoted(folder)} does not exist"
        span = call.body.attributes["source"].written.span()
        yield _problem(span, cause, "Correct the path, or restore the folder.")


def _makes_configuration(path: str) -> bool:
    """A template of a `.tf` file does, and so does Terramate."""
    is_template = ".tf" in names.name_of(path) and names.is_template(path)
    return is_template or path.endswith((".tm", ".tm.hcl"))


def _wrong_inputs(call: Block, called: Configuration) -> Iterator[Problem]:
    paths, index = called.files.paths, called.files.index
    others = (one for one in index.folders[called.folder][0] if one not in paths)
    is_generated = any(map(_makes_configuration, others))
    if is_generated or called.faults(paths) or called.is_ancient or call.body.blocks:
        return
    variables = {one.labels[0]: one for one in called.declared("variable")}
    given, label = call.body.attributes, f"the module {quoted(call.labels[0])}"
    strangers = [one for one in given if one not in variables and one not in _META_ARGUMENTS]
    lacking = [
        name
        for name, block in variables.items()
        if name not in given and "default" not in block.body.attributes
    ]
    if (strangers or lacking) and any(index.once(may_be_overwritten, one) for one in paths):
        return
    for name in strangers:
        near = nearest(name, variables.keys() - given.keys())
        remedy = f"Did you mean {quoted(near)}?" if near else "Remove it, or declare the variable."
        yield _problem(given[name].name.span(), f"{label} has no variable {quoted(name)}", remedy)
    for name in () if strangers else lacking:
        cause, remedy = f"{label} needs {quoted(name)}", "Set it, or give it a default."
        declared = Related(variables[name].header.span(), "declared here")
        yield _problem(call.header.span(), cause, remedy, declared)
