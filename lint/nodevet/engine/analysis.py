"""Runs the rules over a scan, with the settings' severities and the inline ignores."""

from collections.abc import Callable, Iterable

from nodevet.catalogue import KINDS, NODES
from nodevet.check.merging import merged
from nodevet.check.results import Hit, Result
from nodevet.check.runner import run_rules, subjects_of
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.engine.focus import may_be_reported, narrow
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.plan.plan import Plan
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.scan import Scan
from nodevet.suppress.comments import MARK
from nodevet.suppress.identity import Identities
from nodevet.suppress.inline import InlineIgnores


class Analysis(NamedTuple):
    """The findings of a project: all, unless the user asked about some paths only."""

    scan: Scan
    results: list[Result]
    ignored: list[Result]
    identities: Identities


def analyse(
    workspace: Workspace,
    selection: Selection,
    is_chosen: Callable[[str], bool] | None = None,
    plan: Plan | None = None,
) -> Analysis:
    """Find at least all that lies in the chosen files, or names one of them."""
    plan = plan or workspace.plan()
    paths = {*filter(is_chosen, plan.files.index.listed)} if is_chosen else set()
    if not is_chosen or workspace.needs_everything or paths.issuperset(plan.files.index.paths):
        plan.expand_nodes()
        return examine(workspace, selection, workspace.scan_of(plan))
    if not may_be_reported(plan, paths):
        plan.list_unreached(is_chosen)
        return Analysis(workspace.scan_of(plan), [], [], Identities([], workspace.places.from_home))
    plan.expand_nodes(is_chosen)
    scan = workspace.scan_of(plan)
    while True:
        found = examine(workspace, selection, scan, narrow(scan, paths))
        # A finding names every deployment that shares it, and is counted within its file.
        shown = (one for one in (*found.results, *found.ignored) if one.concerns(is_chosen))
        if paths >= (homes := {one.span.path for one in shown}):
            return found
        paths |= homes


def examine(
    workspace: Workspace, selection: Selection, scan: Scan, among: set[Deployment] | None = None
) -> Analysis:
    diagnostics = scan.diagnostics
    among = set(scan.deployments) if among is None else among
    subjects = subjects_of(scan, among, workspace.progress("Checking"))
    hits = run_rules(selection.rules, subjects, diagnostics)
    ignores = InlineIgnores([*workspace.values_files, *_annotated(scan, hits)])
    shown: list[Hit] = []
    hidden: list[Hit] = []

    def sort_out(hits: Iterable[Hit]) -> None:
        for hit in hits:
            is_ignored = ignores.cover(hit)  # even if it is then dropped, the comment has a use
            if graded := selection.graded(hit, scan.plan):
                (hidden if is_ignored else shown).append(graded)

    sort_out(hits)
    unread = diagnostics.unread_paths

    is_whole = not (diagnostics.crashes or scan.plan.opaque_paths)

    def ran(rule: str, path: str) -> bool:
        return is_whole and path not in unread and selection.applies(rule, path)

    sort_out(
        run_rules(selection.rules, [list(ignores.unused([*workspace.rules], ran))], diagnostics)
    )
    results, places = merged(shown), {hit.place for hit in shown}
    ignored = merged(hit for hit in hidden if hit.place not in places)
    return Analysis(scan, results, ignored, Identities(results, workspace.places.from_home))


def _annotated(scan: Scan, hits: Iterable[Hit]) -> list[SourceFile]:
    """Return the files whose ignore comments count: those that take part in a node or a finding."""
    project, inputs = scan.project, scan.plan.inputs
    marked = project.holding([MARK], sorted(project.index.loaded))
    words = (*NODES.words, *KINDS["pod-budget"].words, *KINDS["disruption-mark"].words)
    findings = [hit.finding for hit in hits] if marked else []
    found = {one.span.path for finding in findings for one in finding.related}
    found.update(finding.span.path for finding in findings)
    ours = (one for one in marked if one in inputs or one in found or project.holding(words, [one]))
    return [file for path in ours if (file := project.read(path))]
