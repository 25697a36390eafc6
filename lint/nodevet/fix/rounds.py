"""Applies fixes in memory, round by round, and keeps those that a new scan bears out."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from nodevet.check.results import Result
from nodevet.core.records import NamedTuple
from nodevet.engine.analysis import Analysis, examine
from nodevet.engine.outcome import Outcome
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.fix.hard_links import HardLinks
from nodevet.fix.planning import Plan, plans_of, stored
from nodevet.fix.splices import Splice
from nodevet.fix.trial import harmful, splices_by_path, unmended
from nodevet.resolve.scan import Scan

_MOST_ROUNDS = 200  # only fixes that undo each other would get there


class Change(NamedTuple):
    path: str
    old: bytes
    new: bytes


class Repair(NamedTuple):
    plans: list[Plan]
    changes: list[Change]
    before: Outcome
    after: Outcome


class _State(NamedTuple):
    files: dict[str, bytes]  # those that are edited
    outcome: Outcome
    analyses: list[Analysis]  # a fix must also hold up to rules that flags leave out


def repair(workspace: Workspace, check: Callable[[Workspace], Outcome], *, unsafe: bool) -> Repair:
    """Nothing is written. `check` says what is reported, and only that is fixed."""
    usual = Selection(workspace)

    scans: list[Scan] = []

    hard_links = HardLinks(workspace)

    def state_of(earlier: dict[str, bytes], new: dict[str, bytes]) -> _State:
        files = earlier | hard_links.spread(new)
        edited = workspace.with_files(files)
        edited = edited.reusing(scans[0].plan, files) if scans else edited
        outcome = check(edited)
        scans[:] = scans or [outcome.analysis.scan]
        if {one.id for one in usual.rules} <= {one.id for one in outcome.selection.rules}:
            return _State(files, outcome, [outcome.analysis])
        scan = outcome.analysis.scan
        return _State(files, outcome, [outcome.analysis, examine(edited, usual, scan)])

    first = state = state_of({}, {})
    applied: list[Plan] = []
    refused: set[Result] = set()
    for _ in range(_MOST_ROUNDS):
        waiting = [plan for plan in plans_of(state.outcome) if plan.safe or unsafe]
        batch, following, refused = _round(waiting, state, state_of)
        if not batch:
            break
        applied, state = applied + batch, following
    read = first.outcome.analysis.scan.project.raw
    changes = [Change(path, read(path) or b"", new) for path, new in sorted(state.files.items())]
    return Repair(applied, changes, first.outcome, state.outcome._replace(unfixable=refused))


def _round(
    waiting: list[Plan], state: _State, state_of: Callable[..., _State]
) -> tuple[list[Plan], _State, set[Result]]:
    """Find fixes that work together. One that fails is refused only until another is made."""
    refused: set[Result] = set()
    postponed: set[Result] = set()
    while open_plans := [plan for plan in waiting if plan.result not in refused]:
        batch = _apart(plan for plan in open_plans if plan.result not in postponed)
        if not batch:
            postponed.clear()
            continue
        edited = {
            path: stored(state.outcome, path).spliced(splices)
            for path, splices in splices_by_path(batch).items()
        }
        following = state_of(state.files, edited)
        groups = unmended(batch, state.outcome.analysis, following.outcome.analysis)
        for before, after in zip(state.analyses, following.analyses, strict=True):
            groups += harmful(batch, before, after)
        if not groups:
            return batch, following, set()
        for group in groups:
            blamed = refused if len(group) == 1 else postponed
            blamed.update(plan.result for plan in group[len(group) // 2 :])
    return [], state, refused


def _apart(plans: Iterable[Plan]) -> list[Plan]:
    """Of fixes that touch each other, the later ones wait for another round."""
    taken: dict[str, list[Splice]] = defaultdict(list)
    batch = []
    for plan in plans:
        if not any(one.touches(other) for one in plan.splices for other in taken[one.span.path]):
            batch.append(plan)
            for splice in plan.splices:
                taken[splice.span.path].append(splice)
    return batch
