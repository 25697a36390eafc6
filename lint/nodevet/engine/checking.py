"""`nodevet check`, from a workspace to what is reported."""

from __future__ import annotations

from nodevet.core.findings import Severity
from nodevet.engine.analysis import examine
from nodevet.engine.coverage import Coverage
from nodevet.engine.history import known_before, load_baseline, on_changed_lines
from nodevet.engine.outcome import Outcome
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.suppress.growth import DeploymentRenames


def run_check(
    workspace: Workspace,
    selection: Selection,
    *,
    fail_on: Severity | None,
    baseline: str | None = None,
    since: str | None = None,
) -> Outcome:
    places = workspace.places
    accepted = load_baseline(places, baseline)
    then = None
    if since is not None:
        earlier = workspace.at_revision(since)
        then = examine(earlier, selection.graded_by(earlier.settings), earlier.scan())
    now = examine(workspace, selection, workspace.scan())
    coverage = Coverage(workspace, now.scan)
    found = list(filter(coverage.has_result, now.results))
    # Known findings are matched across the project, so that PATHs do not change which are new.
    unaccepted = now.identities.new(accepted) if accepted else now.results
    new = unaccepted
    if then:
        renamed = DeploymentRenames(then.scan, now.scan)
        new = now.identities.new(accepted, known_before(then, now, places), renamed)
    results = list(filter(coverage.has_result, new))
    baselined = len(found) - sum(map(coverage.has_result, unaccepted))
    return Outcome(
        places=places,
        rules=selection.rules,
        results=results,
        fingerprint=now.identities.fingerprint,
        skipped=coverage.skipped,
        crashes=now.scan.diagnostics.crashes + (then.scan.diagnostics.crashes if then else []),
        fail_on=fail_on,
        files=coverage.files,
        objects=coverage.objects,
        ignored=sum(map(coverage.has_result, now.ignored)),
        baselined=baselined,
        older=len(found) - baselined - len(results),
        on_changed_lines=on_changed_lines(results, then) if then else (),
        analysis=now,
        may_edit=coverage.may_edit,
    )
