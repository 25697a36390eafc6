"""Turns the outputs of an installation's templates into documents, and says what is missing."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from itertools import product

from nodevet.catalogue import EVERY_OBJECT, KARPENTER, KARPENTER_GROUPS, KINDS, NODES, Kind
from nodevet.core.diagnostics import Fault, Problem, Skipped
from nodevet.core.limits import UnreadableError
from nodevet.core.source import Related, Span
from nodevet.core.trees import opened
from nodevet.core.values import Scalar
from nodevet.core.wording import listed, quoted
from nodevet.evaluate.gotemplate import TemplateSyntaxError
from nodevet.expand.chart_layout import is_helper, names_node_api, writes_node_object
from nodevet.expand.helm import objects
from nodevet.expand.helm.pages import Page
from nodevet.expand.helm.refusals import Judge
from nodevet.expand.helm.rendering import Output, Renderer
from nodevet.expand.helm.typos import has_typo
from nodevet.expand.helm.values_schema import hold_against_schema
from nodevet.expand.manifests import declares, objects_in
from nodevet.expand.model import Document, Doubt, Maker
from nodevet.expand.targets import Files, Use

_NOT_FOUND = "cannot be found"


def is_node_object(document: Document) -> bool:
    return document.group in KARPENTER_GROUPS


def _doubts_of(renderer: Renderer) -> tuple[Doubt, ...]:
    release = renderer.user.release
    if not renderer.is_partial:
        return release.doubts if release else ()
    defaults = tuple(member.chart.defaults for member in renderer.top.walk())
    if release and release.partial:
        return (release.doubt_on(*defaults), *release.doubts)
    return (Doubt("values that cannot be read may change this", defaults, True),)


class Collector:
    def __init__(self, renderer: Renderer, files: Files) -> None:
        self._renderer = renderer
        self._files = files
        self._templates = {page.file.path for page in renderer.pages.all}
        self._pages = renderer.pages
        by_name = {page.name: page for page in renderer.pages.all}
        self._documents_of = cache(lambda name: self._as_installed(by_name[name]))
        defaults = (member.chart.defaults_file for member in renderer.top.walk())
        self._defaults = {file.path: file for file in defaults if file}
        self.incomplete = renderer.is_partial
        self._doubts = _doubts_of(renderer)
        self._skips: list[tuple[Page, str]] = []
        self._node_pages: dict[str, Page] = {}  # those that gave a node object, or tried to

    def judge(self, *, forced: bool) -> None:
        """Report what stops Helm, and list the templates that failed for any other reason."""
        judge, pages = Judge(self._renderer, self._files), self._pages
        judge.check_loading()
        for page in self._node_pages.values():
            judge.check(page, forced=forced)
        for page in () if forced else pages.rendered:
            if page.name not in self._node_pages:
                judge.check_other(page)
        if forced or not self._renderer.is_settled:
            for page in pages.rendered:
                if writes_node_object(page.file.content):
                    judge.check_lines(page)
        self.list_skips(judge.refused)

    def dormant_faults(self) -> set[str]:
        """Report broken lines in templates of nodes that no release switches on, and name those."""
        judge = Judge(self._renderer, self._files, Fault.DORMANT)
        for page in self._node_pages.values():
            judge.check_lines(page)
        return judge.refused

    def list_skips(self, refused: Collection[str] = ()) -> None:
        self.incomplete |= bool(refused)
        for page, reason in self._skips:
            if page.name not in refused and not ("" in refused and _NOT_FOUND in reason):
                self._files.diagnostics.skip(page.file.path, reason)

    def documents(self, query: Kind) -> list[Document]:
        """Render the templates that may give what is asked for, or a release."""
        release, pages = self._renderer.user.release, self._pages
        if query is EVERY_OBJECT:
            return self._everything()
        # Only the release of a local chart, or one with node settings, leads anywhere.
        local = KINDS["local-release"]
        kinds = [query, local._replace(words=local.words + NODES.words * (query is NODES))]
        kinds.append(KINDS["local-applier"])
        if is_patched := release and (release.post_render or release.post_renderers):
            kinds = [one if one is NODES else one._replace(words=one.names) for one in kinds]
        wanted = [
            page
            for page in pages.rendered
            if any(pages.may_give(page, kind) for kind in kinds) or pages.may_read_nodes(page)
        ]
        is_whole = self._files.is_exhaustive or (wanted and is_patched)  # a patch may copy from any
        return self._of(pages.rendered if is_whole else wanted)

    def named(self, kind: str, name: str) -> list[Document]:
        """Find an object that a release refers to."""
        sought = KINDS["release"]._replace(match=(kind,), words=(kind,))
        pages, is_whole = self._pages, self._files.is_exhaustive
        found = self._of(one for one in pages.rendered if is_whole or pages.may_give(one, sought))
        return [one for one in found if one.kind == kind and one.name == name]

    def switched_on(self, paths: Collection[str]) -> list[Document]:
        has_helper = any(is_helper(one.file) and one.file.path in paths for one in self._pages.all)
        wanted = (
            page
            for page in self._pages.rendered
            if page.file.path in paths or (has_helper and self._includes_node_object(page))
        )
        return [document for page in wanted for document in self._as_if_switched_on(page)]

    def _includes_node_object(self, page: Page) -> bool:
        return not writes_node_object(page.file.content) and self._pages.may_give(page, NODES)

    def _of(self, pages: Iterable[Page]) -> list[Document]:
        return [document for page in pages for document in self._documents_of(page.name)]

    def _as_installed(self, page: Page) -> list[Document]:
        renderer = self._renderer
        found, objected = self._collect(page, more_values=renderer.is_partial)
        ours = [document for document in found if is_node_object(document)]
        # Only a release shows all of its values. Elsewhere, what is needed is given on installing.
        is_unfinished = objected or any(map(objects.lacks_essentials, ours))
        is_unfinished |= bool(ours) and not renderer.user.release and has_typo(page.file.content)
        if is_unfinished and not (renderer.is_partial or renderer.user.release):
            found, _ = self._collect(page, more_values=True)
        self._account(page, found)
        return found

    def _everything(self) -> list[Document]:
        """Render all that a user may switch on, and record what else may follow from the values."""
        renderer, files, found = self._renderer, self._files, []
        for member in renderer.top.walk():
            if member.absent or member.chart.hides_templates:
                files.untraced.append(member.values.get("global"))
            hold_against_schema(files, member)
        for page, forced in product(self._pages.rendered, {False, not renderer.is_settled}):
            try:
                outputs = renderer.outputs(page, more_values=False, forced=forced)
            except (TemplateSyntaxError, UnreadableError):
                files.untraced.append(renderer.top.values)
                continue
            for output in outputs:
                files.untraced += output.evaluator.untraced
                files.stops += (Skipped(page.file.path, a.cause) for a in output.evaluator.stops)
                if output.stream.failures and not page.is_notes:
                    files.untraced.append(Scalar.of(output.text))
            if not page.is_notes:
                found += self._collect(page, more_values=False, forced=forced)[0]
        return found

    def _as_if_switched_on(self, page: Page) -> list[Document]:
        """If it is on by default, its users turn it off, and so its values are dead."""
        is_on = any(one.keys == page.member.keys for one in self._renderer.unforced.walk())
        is_dead = is_on and any(map(is_node_object, self._collect(page, more_values=False)[0]))
        found, _ = self._collect(page, more_values=True, forced=True)
        dead = self._defaults if is_dead else ()
        bare = [
            d._replace(root=objects.without_defaults(d.root, dead), conditional=True) for d in found
        ]
        shown = [one for one in bare if is_node_object(one) and one.root.get("spec").plain()]
        if shown:
            reason = "it is switched off by default, so it is checked as if it were on"
            if is_dead:
                reason = "its users switch it off, so it is checked without the chart's values"
            self._skip(page, reason, bears_on_nodes=True)
            self._account(page, shown)
        return shown

    def _account(self, page: Page, documents: list[Document]) -> None:
        for document in filter(is_node_object, documents):
            self._node_pages[page.name] = page
            self._files.use([page.file.path, document.root.get("kind").key_span.path], Use.RENDERED)

    def _collect(
        self, page: Page, *, more_values: bool, forced: bool = False
    ) -> tuple[list[Document], bool]:
        """Also return whether the template objected to its values."""
        try:
            outputs = self._renderer.outputs(page, more_values=more_values, forced=forced)
        except (TemplateSyntaxError, UnreadableError) as error:
            self._skip(page, f"it cannot be rendered: {error}")
            return [], False
        is_undecided = any(output.evaluator.solver.guesses for output in outputs)
        is_exact = not is_undecided
        distinct: dict[object, Document] = {}
        for output in outputs:
            seen: Counter[str] = Counter()
            for document in self._read(page, output, is_exact=is_exact):
                written = document.root.source.value[document.root.start : document.root.end]
                seen[written] += 1
                distinct.setdefault((written, seen[written]), document)
        is_conditional = is_undecided or page.member.doubtful
        found = [document._replace(conditional=is_conditional) for document in distinct.values()]
        return found, any(output.evaluator.objected for output in outputs)

    def _read(self, page: Page, output: Output, *, is_exact: bool) -> list[Document]:
        stream = output.stream
        shaped_by = self._shaped_by(page)
        found = [
            Document(o, Maker.HELM, False, shaped_by=shaped_by, doubts=self._doubts)
            for o in objects_in(stream.documents)
        ]
        is_ours = writes_node_object(output.text.value)
        for problem in stream.problems:
            self._note(page, problem, output, is_exact=is_exact and is_ours)
        missing = list(output.evaluator.unresolved)
        if missing and (is_ours or not found):
            self._note_unresolved(page, missing, is_ours=is_ours)
        return [self._finished(one, output) if is_node_object(one) else one for one in found]

    def _finished(self, document: Document, output: Output) -> Document:
        root = objects.with_blanks_unknown(document.root, self._templates, self._defaults)
        if self._renderer.is_partial or not self._renderer.user.release:
            root = objects.with_unfilled_user_data_unknown(root)
        return document._replace(root=opened(root) if output.evaluator.blurred else root)

    def _note(self, page: Page, problem: Problem, output: Output, *, is_exact: bool) -> None:
        if problem.fault is Fault.DUPLICATE_KEY:
            # Charts let values override a key by repeating it, so both must be the template's own.
            first, second = problem.related[0].span, problem.span
            if is_exact and first != second and first.path == second.path == page.file.path:
                self._files.diagnostics.report(problem)
        else:
            reason = f"what it renders does not parse at {problem.span} ({problem.cause})"
            self._skip(page, reason, bears_on_nodes=names_node_api(output.text.value))

    def _note_unresolved(self, page: Page, missing: list[str], *, is_ours: bool) -> None:
        renderer = self._renderer
        causes = [str(fault) for fault in self._pages.definitions.library.faults]
        absent = [quoted(one.name) for member in renderer.top.walk() for one in member.absent]
        causes += [f"the project lacks the chart {listed(absent)}"] if absent else []
        reason = f"{listed(missing, most=3)} {_NOT_FOUND}, so part of it is unknown"
        self._skip(page, "; ".join([reason, *causes]), bears_on_nodes=is_ours)

    def _skip(self, page: Page, reason: str, *, bears_on_nodes: bool = False) -> None:
        """A template that has nothing to do with nodes may fail in silence."""
        content, pages = page.file.content, self._pages
        is_release = KARPENTER in content and declares(content.encode(), KINDS["release"])
        is_ours = bears_on_nodes or names_node_api(content) or pages.writes_node_object(content)
        if is_release or (is_ours and pages.may_give(page, NODES)):
            self._skips.append((page, reason))
            self._node_pages[page.name] = page
            self._files.use([page.file.path], Use.RENDERED)
            self.incomplete = True

    def _shaped_by(self, page: Page) -> tuple[Related, ...]:
        charts = (self._renderer.user.chart, page.member.chart)
        defaults = dict.fromkeys(chart.defaults_file for chart in charts)
        return (
            *self._renderer.user.shaped_by,
            *(Related(Span(file, 0, 0), "defaults of the chart") for file in defaults if file),
            Related(Span(page.file, 0, 0), "rendered by this template"),
        )
