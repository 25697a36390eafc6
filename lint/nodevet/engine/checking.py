"""`nodevet check`, from a workspace to what is reported."""

from nodevet.check.merging import gathered
from nodevet.engine.analysis import analyse
from nodevet.engine.coverage import Coverage
from nodevet.engine.history import known_before, load_baseline, newly_skipped, on_changed_lines
from nodevet.engine.outcome import Outcome
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.suppress.growth import DeploymentRenames


def run_check(
    workspace: Workspace,
    selection: Selection,
    *,
    baseline: str | None = None,
    since: str | None = None,
    whole: bool = False,
) -> Outcome:
    """With `whole`, the analysis has the findings of the paths that were not chosen too."""
    places = workspace.places
    accepted = load_baseline(places, baseline)
    earlier = None if since is None else workspace.at_revision(since)
    now = analyse(workspace, selection, None if whole else places.is_chosen)
    now.scan.diagnostics.add((earlier or workspace).unseen)
    coverage, then = Coverage(workspace, now.scan), None
    found = list(filter(coverage.has_result, now.results))
    unread = selection.failing(coverage.unread, now.scan.plan)
    failing, unread_paths = [] if earlier else unread, {one.path for one in unread}
    changed = set[str]()
    if earlier and (found or unread):
        changed = earlier.changed_from(now.scan.project.index, unread_paths)
    if earlier and changed:
        # The findings of a file that is gone may have moved to any other.
        gone = {path for path in changed if not now.scan.project.raw(path)}
        if gone and not (whole or places.is_chosen("")):
            now = analyse(workspace.reusing(now.scan.plan, ()), selection)
        homes = gone.union(unread_paths, (one.span.path for one in found))
        base = earlier.reusing(now.scan.plan, changed)
        then = analyse(base, selection.graded_by(base.settings), homes.__contains__)
        failing = unread and newly_skipped(unread, Coverage(base, then.scan).unread)
    unaccepted = now.identities.new(accepted) if accepted else now.results
    new = [] if earlier else unaccepted
    if then:
        renamed = DeploymentRenames(then.scan, now.scan)
        new = now.identities.new(accepted, known_before(then, now, places), renamed)
    results = list(filter(coverage.has_result, new))
    baselined = len(found) - sum(map(coverage.has_result, unaccepted))
    return Outcome(
        request=workspace.request,
        places=places,
        selection=selection,
        results=gathered(results),
        separate_results=results,
        fingerprint=now.identities.fingerprint,
        skipped=coverage.skipped,
        failing_skips=frozenset(failing),
        crashes=now.scan.diagnostics.crashes + (then.scan.diagnostics.crashes if then else []),
        files=coverage.files,
        objects=coverage.objects,
        ignored=sum(map(coverage.has_result, now.ignored)),
        baselined=baselined,
        older=len(found) - baselined - len(results),
        on_changed_lines=on_changed_lines(results, then) if then else (),
        analysis=now,
        may_edit=coverage.may_edit,
    )
