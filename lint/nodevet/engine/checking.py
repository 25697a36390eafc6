"""`nodevet check`, from a workspace to what is reported."""

from nodevet.check.merging import capped, gathered
from nodevet.check.results import Result
from nodevet.core.groups import grouped
from nodevet.engine.analysis import analyse
from nodevet.engine.baselines import baseline_location, load_baseline, unaccepted_claims
from nodevet.engine.coverage import Coverage
from nodevet.engine.outcome import Outcome
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.plan.plan import Plan
from nodevet.suppress.identity import object_and_deployment
from nodevet.suppress.matching import Claim, unaccounted


def run_check(
    workspace: Workspace,
    selection: Selection,
    *,
    baseline: str | None = None,
    since: str | None = None,
    whole: bool = False,
    plan: Plan | None = None,
) -> Outcome:
    """With `whole`, the analysis has the findings of the paths that were not chosen too."""
    places, earlier = workspace.places, None
    if since is not None:
        from nodevet.engine.earlier import Earlier

        earlier = Earlier(workspace, since)
        workspace = earlier.present
        if plan and workspace.former:
            plan = workspace.reusing(plan, ()).plan()
        whole = whole or places.is_chosen("") or earlier.may_lose_a_class(places.is_chosen)
    is_unadded = workspace.is_unadded(baseline_location(places, baseline))
    accepted = [] if is_unadded else load_baseline(workspace, baseline)
    now = analyse(workspace, selection, None if whole else places.is_chosen, plan)
    now.scan.diagnostics.add((earlier.workspace if earlier else workspace).unseen)
    coverage = Coverage(workspace, now.scan)
    found = list(filter(coverage.has_result, now.results))
    failing = selection.failing(coverage.unread, now.scan.plan)
    comparison = None
    if earlier and (found or failing):
        paths = {*(one.span.path for one in found), *(one.path for one in failing)}
        comparison = earlier.compared(now, selection, paths)
        failing = comparison.newly_skipped(failing) if comparison and failing else []
    if earlier:
        earlier.note_gaps(now.scan, comparison, (one.span.path for one in found))
    unaccepted, entries = found, []
    if accepted and found:
        entries = unaccepted_claims(accepted, now, places)
        unaccepted = _among(found, entries)
    new = [] if earlier else unaccepted
    if comparison and unaccepted:
        claims = [(one, known) for one in now.results for known in now.identities.deployed(one)]
        fresh = unaccounted(claims, comparison.record())
        new = _among(found, _fewer(entries, fresh) if accepted else fresh)
        _grade_by_new_deployments(fresh)
    results, unlisted = capped(new)
    return Outcome(
        request=workspace.request,
        places=places,
        selection=selection,
        results=gathered(results),
        separate_results=results,
        fingerprint=now.identities.fingerprint,
        skipped=sorted([*coverage.skipped, *unlisted]),
        failing_skips=frozenset(failing),
        crashes=now.scan.diagnostics.crashes
        + (comparison.then.scan.diagnostics.crashes if comparison else []),
        files=coverage.files,
        objects=coverage.objects,
        ignored=sum(map(coverage.has_result, now.ignored)),
        baselined=len(found) - len(unaccepted),
        older=max(len(unaccepted) - len(new), 0),
        on_changed_lines={*comparison.on_changed_lines(results)} if comparison else (),
        analysis=now,
        may_edit=coverage.may_edit,
    )


def _among(results: list[Result], claims: list[Claim]) -> list[Result]:
    return list(filter({result for result, _ in claims}.__contains__, results))


def _grade_by_new_deployments(fresh: list[Claim]) -> None:
    """A strict deployment that had a finding does not fail its spread to a lenient one."""
    for result, claims in grouped(fresh, lambda claim: claim[0]).items():
        new = {(known.occurrence.object, known.deployment) for _, known in claims}
        result.hits = [hit for hit in result.hits if object_and_deployment(hit) in new]
        result.severity = max(hit.severity for hit in result.hits)


def _fewer(first: list[Claim], second: list[Claim]) -> list[Claim]:
    """A baseline and a revision know the same findings, so they do not hide one each."""
    one, other = (grouped(claims, lambda claim: claim[1].occurrence) for claims in (first, second))
    fewest = (min(one[key], other[key], key=lambda claims: len(dict(claims))) for key in one)
    return [claim for claims in fewest for claim in claims]
