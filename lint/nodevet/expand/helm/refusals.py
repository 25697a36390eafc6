"""Reports what is certain to stop Helm in one installation of a chart of nodes."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TypeVar

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.limits import UnreadableError
from nodevet.core.source import Related, Span
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.absence import is_lost
from nodevet.discover.pipelines import passes_values
from nodevet.evaluate.gotemplate import TemplateSyntaxError
from nodevet.evaluate.gotemplate.stops import Basis, Stop
from nodevet.expand.helm.loading import chart_flaws, is_for_another_tool, template_flaw
from nodevet.expand.helm.outlines import overlap
from nodevet.expand.helm.pages import Page
from nodevet.expand.helm.rendering import Output, Renderer
from nodevet.expand.helm.slips import lasting_faults, literal_faults, without_values
from nodevet.expand.manifests import report_failures
from nodevet.expand.model import TargetKind
from nodevet.expand.releases.repositories import has_stray_patches
from nodevet.expand.targets import Files, Use
from nodevet.read.yaml import read_yaml

_Fault = TypeVar("_Fault")

_HELPERS = re.compile(r"_.*\.tpl$")
_BASE = re.compile(r"(?:^|/)_?(?:bases?|catalog)(?:/|$)")
_MEND_YAML = (
    "Correct the indentation or the quotes, in the template or in the value that it prints."
)


class Judge:
    def __init__(
        self, renderer: Renderer, files: Files, fault: Fault = Fault.DOES_NOT_RENDER
    ) -> None:
        self._renderer = renderer
        self._fault_kind = fault
        self._files = files
        self._user = renderer.user
        self._pages = renderer.pages
        self.refused: set[str] = set()  # the names of templates, and "" for the whole chart

    def check_loading(self) -> None:
        """Helm parses every template of the charts that are switched on."""
        for chart in self._user.chart.family:
            report_failures(chart.description_stream, self._files.diagnostics)
            for flaw in chart_flaws(chart, self._files):
                self._refuse("", *flaw)
        for clash in self._renderer.top.clashes:
            remedy = "Give it a map, or switch the subchart off by its condition."
            self._refuse("", clash.span, "the values of a subchart are not a map", remedy)
        for page in self._pages.all:
            if not page.member.doubtful and (found := template_flaw(page.file)):
                self._refuse(page.name, *found)
                self.refused.add("")

    def check_lines(self, page: Page) -> None:
        """Report what is broken in an arm even though no values in sight lead there."""
        if page.name not in self.refused and not is_for_another_tool(page.file):
            for problem in literal_faults(page.file):
                self._refuse_text(page, problem)

    def check(self, page: Page, *, forced: bool = False, most: Basis = Basis.BLANKS) -> None:
        """`most` bounds what a fault may rest on."""
        if page.name in self.refused or page.member.doubtful or is_for_another_tool(page.file):
            return
        most = Basis.TEMPLATE if forced else most
        if self._is_shadowed(page):
            return
        found = self._fault(self._renderer, page, most, forced=forced)
        if found and self._renderer.drops_nulls and not self._fault(self._older, page, most):
            return
        if isinstance(found, Stop) and self._may_be_supplied(page, found):
            self._files.diagnostics.skip_at(found.where.span(), f"as it stands, {found.cause}")
        elif isinstance(found, Stop):
            self._refuse_stop(page, found)
        elif found:
            self._refuse_text(page, found)

    def check_other(self, page: Page) -> None:
        """A template that gives no node is run once for all releases that give it the same.

        Its defaults are often examples, which only a release shows to be used.
        """
        sound, renderer = self._pages.definitions.sound, self._renderer
        earlier = (one for one, _ in self._pages.changing_values_before(page))
        absent = tuple(one.key for member in renderer.top.walk() for one in member.absent)
        key = page.name, renderer.is_settled, absent, renderer.inputs_of(page, *earlier)
        if key not in sound:
            self.check(page, most=Basis.BLANKS if renderer.is_settled else Basis.TEMPLATE)
            if page.name not in self.refused:
                sound.add(key)

    def _is_shadowed(self, page: Page) -> bool:
        """Below a chart that is used twice, Helm 3 renders an undeclared subchart only once."""
        own, members = page.member, list(self._renderer.top.walk())
        if [one.keys for one in members if one.chart is own.chart][-1][:-1] == own.keys[:-1]:
            return False
        parent = next(one.chart for one in members if one.keys == own.keys[:-1])
        entries = (one for one in parent.dependencies if one.chart is own.chart)
        return not any(one.declared.present and one.is_matched for one in entries)

    def _may_be_supplied(self, page: Page, stop: Stop) -> bool:
        """A pipeline may copy helpers into the chart, or pass values on the command line."""
        index, release = self._files.index, self._user.release
        if stop.lacks_template:
            helpers = {"_helpers.tpl", *filter(_HELPERS.match, index.by_name)}
            folder = posixpath.join(page.member.chart.folder, "templates")
            lacking = {f"{folder}/{one}" for one in helpers} - index.listed
            return not all(is_lost(self._files.apart(), one) for one in lacking)
        if release is None or stop.basis is not Basis.BLANKS:
            return False
        command = "helmfile " if "helmfile" in release.span.path else "argocd app set "
        return release.is_unproved or self._may_be_patched() or index.once(passes_values, command)

    def _may_be_patched(self) -> bool:
        """What applies a base is out of sight, if nothing in the project does."""
        holder = self._user.parent
        if holder is None or holder.name != (names.folder_of(holder.span.path) or "."):
            return False
        is_patchable = holder.kind in (TargetKind.KUSTOMIZATION, TargetKind.FOLDER)
        return is_patchable and bool(
            _BASE.search(holder.name) or self._files.index.once(has_stray_patches)
        )

    @cached_property
    def _older(self) -> Renderer:
        """As Helm 3 has it."""
        return Renderer(self._files, self._user, keeps_nulls=True)

    def _fault(
        self, renderer: Renderer, page: Page, most: Basis, *, forced: bool = False
    ) -> Stop | Problem | None:
        """Return a fault that is there however the undecided conditions turn out."""
        outputs_with = partial(renderer.outputs, page, forced=forced)
        try:
            outputs = outputs_with(more_values=renderer.is_partial or forced)
            first = outputs[0]
            if not (first.evaluator.stops or self._yaml_faults(page, first, most)):
                return None
            basis = min(most, self._basis(page, outputs))
            stops = [[s for s in one.evaluator.stops if s.basis <= basis] for one in outputs]
            if stop := _common(stops, lambda one: one.where.span()):
                return stop
            if basis is not Basis.BLANKS:  # shows where other values would add lines
                outputs = outputs_with(more_values=True)
        except (TemplateSyntaxError, UnreadableError):
            return None
        faults = [self._yaml_faults(page, one, basis) for one in outputs]
        return _common(faults, lambda one: one.span)

    def _yaml_faults(self, page: Page, output: Output, basis: Basis) -> list[Problem]:
        if page.is_notes:
            return []
        stream = output.stream
        if basis is Basis.BLANKS and output.has_blanks:
            stream = read_yaml(output.without_blanks)
        found = lasting_faults(stream)
        if basis is not Basis.TEMPLATE:
            return [*found, *(one for root in stream.documents for one in _misshapen(root))]
        templates = {one.file.path for one in self._pages.all}
        bare = found and lasting_faults(read_yaml(without_values(output.text, templates)))
        return [problem for problem in found if any(problem.span == one.span for one in bare)]

    def _basis(self, page: Page, outputs: list[Output]) -> Basis:
        """Say how much of what a template reads is in sight."""
        renderer, pages = self._renderer, self._pages
        reads = pages.reach_of(page).reads
        absent = [(member, one) for member in renderer.top.walk() for one in member.absent]
        unseen = [
            member.keys if one.declared.get("import-values").present else (*member.keys, one.key)
            for member, one in absent
        ]
        if renderer.is_partial:
            return Basis.TEMPLATE
        lacks_file = any(one.evaluator.lacks_file for one in outputs)
        is_whole = renderer.is_settled and not (lacks_file or overlap(reads, unseen))
        return Basis.BLANKS if is_whole and not renderer.may_see_more(page) else Basis.VALUES

    def _refuse_stop(self, page: Page, stop: Stop) -> None:
        span = stop.where.span()
        if stop.is_objection:
            asked = Related(span, "the chart asks for it here")
            self._refuse(page.name, self._user.span, stop.cause, stop.remedy, asked)
        else:
            self._refuse(page.name, span, stop.cause, stop.remedy, _rendered_by(page))

    def _refuse_text(self, page: Page, problem: Problem) -> None:
        cause = f"what a template renders is no valid manifest ({problem.cause})"
        self._refuse(
            page.name, problem.span, cause, _MEND_YAML, *problem.related, _rendered_by(page)
        )

    def _refuse(self, name: str, span: Span, cause: str, remedy: str, *related: Related) -> None:
        user = self._user
        places = [*related, *user.shaped_by]
        if user.release and span != user.span:
            places.append(Related(user.span, "installed by this release"))
        subject = f"The chart {quoted(user.chart.name)}"
        problem = Problem(self._fault_kind, span, cause, tuple(places), subject, remedy)
        self._files.diagnostics.report(problem)
        self._files.use(
            (one.file.path for one in self._pages.all if one.name == name), Use.RENDERED
        )
        self.refused.add(name)


def _common(lists: list[list[_Fault]], span_of: Callable[[_Fault], Span]) -> _Fault | None:
    spans = [set(map(span_of, faults)) for faults in lists]
    return next((one for one in lists[0] if all(span_of(one) in each for each in spans)), None)


def _rendered_by(page: Page) -> Related:
    return Related(Span(page.file, 0, 0), "in what this template renders")


def _misshapen(root: Value) -> Iterator[Problem]:
    """Helm reads the head of each document, to sort them."""
    metadata = root.get("metadata")
    annotations = metadata.get("annotations")
    for name, value in (
        ("a document", root),
        ("`metadata`", metadata),
        ("`annotations`", annotations),
    ):
        if not (value.absent or value.unknown or isinstance(value, Mapping)):
            yield Problem(Fault.SYNTAX, value.span, f"{name} is not a map")
    words = [root.get("apiVersion"), root.get("kind"), metadata.get("name")]
    for value in (*words, *(one for _, one in annotations.pairs())):
        if isinstance(value, Mapping | Sequence):
            yield Problem(
                Fault.SYNTAX, value.key_span, "a map or list stands where Helm needs text"
            )
