"""Tells what is certain to stop Terraform from failures that other values may avoid."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from nodevet.core.diagnostics import Fault, Problem, Skipped
from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.pipelines import may_be_overwritten
from nodevet.evaluate.hcl.run import Caution, Run
from nodevet.expand.targets import Files
from nodevet.expand.terraform.configuration import Library
from nodevet.expand.terraform.layout import Layout, mentions_nodes
from nodevet.expand.terraform.modules import Instance, Module, Site
from nodevet.expand.terraform.sources.root import Failed
from nodevet.expand.terraform.structure import faults_in, syntax_faults
from nodevet.expand.terraform.variable_files import loaded_by_default, variable_sets
from nodevet.read.hcl import Attribute
from nodevet.read.placeholders import has_placeholder
from nodevet.read.stand_ins import asks_to_be_replaced

_BLANK = regex(r"<[\w .-]+>")


class Refusals:
    def __init__(
        self,
        entry: str,
        given: Sequence[str],
        top: Callable[[Files, Run], Module | None],
        files: Files,
    ) -> None:
        tool = "Terragrunt unit" if entry.endswith(".hcl") else "Terraform root"
        self._subject = f"The {tool} {quoted(names.folder_of(entry) or '.')}"
        self._folder = None if entry.endswith(".hcl") else names.folder_of(entry)
        self._entry, self._given, self._files = entry, given, files
        self._top = cache(lambda caution: top(files, Run(cautious=caution)))

    def report(self, failed: Sequence[Failed], makes_nodes: bool) -> None:
        diagnostics, index = self._files.diagnostics, self._files.index
        skipped = {one.path for one in diagnostics.skipped}
        paths = {one.span.path for block in failed for one in block.failures}
        paths |= {block.at.span().path for block in failed}
        if not (makes_nodes or self._files.led_to_nodes(self._entry)):
            found = None if self._folder is None else index.once(Layout).node_file(self._folder)
            self._files.reads.update(filter(None, [found]))
            if not found and not any(mentions_nodes(index, one) for one in (*paths, *skipped)):
                return
        self._report_structure()
        for block in failed:
            sites = (one for one in dict.fromkeys(block.failures.values()) if isinstance(one, Site))
            if certain := [
                failure for site in sites for failure in self._failures_of(site, block.at)
            ]:
                self._refuse(certain, block.skipped)
            elif block.is_due and not block.skipped:
                for one in (one for one in block.failures if one.fault is Fault.DOES_NOT_RENDER):
                    diagnostics.skip_at(
                        one.span, f"a value is not checked: as it stands, {one.cause}"
                    )

    def _report_structure(self) -> None:
        library, top = Library(self._files), None
        with suppress(UnreadableError):
            top = self._top(Caution.DEFAULTS)
        if top and top.configuration.is_ancient:
            return
        faults = [one for path in self._given for one in syntax_faults(library, path)]
        faults += faults_in(library, top.configuration) if top else ()
        bodies = (library.body(one.span.path) for one in faults)
        self._refuse(faults, [one for one in bodies if isinstance(one, Skipped)])

    def _refuse(self, failures: list[Problem], replaced: list[Skipped]) -> None:
        diagnostics = self._files.diagnostics
        for failure in failures:
            is_yaml = failure.fault is Fault.SYNTAX
            diagnostics.report(failure if is_yaml else failure._replace(subject=self._subject))
        for line in replaced:
            diagnostics.skipped.pop(line, None)

    def _failures_of(self, site: Site, at: Text) -> list[Problem]:
        """Evaluate a value once more, with all that may vary left unknown."""
        calls = [*_calls_to(site.owner)]
        # Terraform validates even a block that has no instance, with every variable unknown.
        is_guessed = any(one.is_guessed for one in calls)
        top = self._top(Caution.VARIABLES if is_guessed else Caution.DEFAULTS)
        if not top or any(
            m and m.configuration.is_ancient for m in (top, *(c.inner for c in calls))
        ):
            return []
        run, modules, instances = top.scope.run, [top], list[Instance]()
        run.begin()
        with run.tracing() as trail, suppress(UnreadableError):
            for call in calls:
                instances = [one for module in modules for one in module.instances(call.block)]
                modules = [one.inner for one in instances if one.inner]
            for owner in modules if isinstance(site.owner, Module) else instances:
                site._replace(owner=owner).value("", at)
        return [*trail.failures]


def is_final(
    library: Library, folder: str, given: Sequence[str], attribute: Attribute, value: Value
) -> bool:
    """Whether what a variable file says is what the root gets.

    It may be a placeholder or a stub, lie under other files, or belong to another root.
    """
    index, path = library.project.index, attribute.name.span().path
    if index.once(may_be_overwritten, path):
        return False
    strings = filter(None, (one.string for one in value.walk()))
    if any(has_placeholder(s) or asks_to_be_replaced(s) or _BLANK.search(s) for s in strings):
        return False
    sets = index.once(variable_sets)[folder]
    is_automatic = bool(loaded_by_default([path]))
    is_overlaid = len(sets) > 1 and not sets[0][0] and [*given] == sets[0][1]
    if is_overlaid or not (is_automatic or path == given[-1]):
        return False
    body, module = library.body(path), library.module_at(folder)
    keys = () if isinstance(body, Skipped) else body.attributes
    is_own = folder in names.folders_above(path)
    return is_own or all(module and module.block(("variable", key)) for key in keys)


def _calls_to(owner: Module | Instance) -> Iterator[Instance]:
    if isinstance(owner, Instance):
        yield from (*_calls_to(owner.module), owner)
    elif owner.call:
        yield from _calls_to(owner.call)
