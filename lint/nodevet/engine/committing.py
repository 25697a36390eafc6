"""The hook and `--base`: what some files take part in, and whatever else a change causes."""

from collections.abc import Callable, Iterator

from nodevet.catalogue import kinds
from nodevet.check.results import Result
from nodevet.core.diagnostics import Skipped
from nodevet.discover import names
from nodevet.engine.focus import may_be_reported
from nodevet.engine.hook_runner import bases_of_run, beside_chosen, passable
from nodevet.engine.outcome import Outcome
from nodevet.engine.workspace import Workspace, is_under_runner
from nodevet.plan.plan import Plan

# They are looked for in all files, and so no target is seen to read them.
_SETTING_WORDS = [word for kind in kinds("setting") for word in kind.words]


def run_hook(
    check: Callable[..., Outcome], since: str | None, workspace: Workspace, *, whole: bool = False
) -> Outcome:
    """`check` is `run_check` with the user's options, of which `since` is one."""
    plan, everything = workspace.plan(), workspace.choosing([""])
    bases = bases_of_run(workspace.places.root)
    earlier = list(map(everything.at_revision, bases))
    places, listed = workspace.places, plan.files.index.listed
    # Each project of a prek workspace runs its hooks in its own folder.
    is_here = places.choosing([places.in_project(places.working_folder)]).is_chosen
    # A merge stages all that the other side brings, and edits only what differs from both.
    edited = listed.intersection(*map(_changed, earlier))
    passed = passable(places, edited)
    if not earlier or (places.chosen & listed) - earlier[0].changed:  # as with `--all-files`
        chosen = places.chosen.union(beside_chosen(places, listed))
    else:
        chosen = (places.chosen - (listed - edited)).union(filter(is_here, edited - passed))
    workspace = workspace.choosing(chosen)
    is_chosen = workspace.places.is_chosen
    whole = whole and may_be_reported(plan, [*filter(is_chosen, listed)])
    own = check(workspace, whole=whole, plan=plan)
    if not (earlier and all(_may_cause_findings(one, plan) for one in earlier)):
        return own
    # A merge causes only what neither side had.
    bases += filter(None, [since])
    first, *others = (check(everything, since=base, plan=plan) for base in bases)
    unseen = {*map(_place, first.separate_results)} - {*map(_place, own.separate_results)}
    unseen.intersection_update(*(map(_place, other.separate_results) for other in others))
    failing = set(first.failing_skips).intersection(*(other.failing_skips for other in others))
    # The runner's `exclude` kept these out, or it passes them in another batch.
    is_told = is_under_runner() or workspace.request.paths
    held_back = {path for path in passed if is_told and not is_chosen(path)}
    caused = [
        one
        for one in first.separate_results
        if _place(one) in unseen and one.span.path not in held_back and one.concerns(is_here)
    ]
    skips = {one for one in failing if one.path not in held_back and is_here(one.path)}
    return _joined(own, first, caused, skips)


def run_with_base(
    check: Callable[..., Outcome], base: str, workspace: Workspace, *, whole: bool = False
) -> Outcome:
    """Hide nothing, and add the findings that only a comparison shows."""
    plan = workspace.plan()
    own = check(workspace, whole=whole, plan=plan)
    since = check(workspace, since=base, plan=plan)
    shown = {*map(_place, own.separate_results)}
    return _joined(own, since, [a for a in since.separate_results if _place(a) not in shown], set())


def _changed(earlier: Workspace) -> list[str]:
    """Markdown holds no node, and asking who reads it would take seconds in a large project."""
    return sorted(path for path in earlier.changed if not path.lower().endswith(".md"))


def _may_cause_findings(earlier: Workspace, plan: Plan) -> bool:
    changed = _changed(earlier)
    if any(map(earlier.is_own, changed)) or (changed and earlier.needs_everything):
        return True
    scanned = list(filter(names.may_configure_nodes, changed))

    def sides() -> Iterator[Plan]:
        yield plan
        # A file that nothing reads now was read before only if its reader has changed too.
        if scanned:
            yield earlier.reusing(plan, changed).plan()

    return bool(changed) and any(
        side.files.holding(_SETTING_WORDS, scanned) or may_be_reported(side, changed)
        for side in sides()
    )


def _place(result: Result) -> tuple[object, ...]:
    return result.hits[0].place


def _joined(own: Outcome, since: Outcome, caused: list[Result], skips: set[Skipped]) -> Outcome:
    """Only the change is judged on the date of HEAD, so the two have scans of their own."""
    added = set(caused)
    counted = since if caused else own
    return own._replace(
        results=sorted([*own.results, *caused], key=lambda one: one.order),
        separate_results=sorted([*own.separate_results, *caused], key=lambda one: one.order),
        fingerprint=lambda one: (since if one in added else own).fingerprint(one),
        skipped=sorted({*own.skipped, *skips}),
        failing_skips=skips.union(own.failing_skips),
        crashes=[*dict.fromkeys([*own.crashes, *since.crashes])],
        files=counted.files,
        objects=counted.objects,
    )
