"""Applies fixes in memory, round by round, and keeps those that pass their trial."""

from collections.abc import Callable, Sequence

from nodevet.core.records import NamedTuple
from nodevet.engine.outcome import Outcome
from nodevet.engine.workspace import Workspace
from nodevet.fix.planning import Plan, plans_of
from nodevet.fix.trial import Trial, apart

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
    left: list[Plan]  # each has an objection


def repair(workspace: Workspace, check: Callable[[Workspace], Outcome], *, unsafe: bool) -> Repair:
    """Nothing is written. `check` says what is reported, and only that is fixed."""
    before = outcome = check(workspace)
    applied: list[Plan] = []
    files: dict[str, bytes] = {}
    for _ in range(_MOST_ROUNDS):
        plans = plans_of(outcome)
        if all(one.is_refused or (one.objection and not unsafe) for one in plans):
            break
        trial = Trial(workspace, outcome, plans)
        plans, batch = _tried(trial, plans, lambda one: not one.objection)
        if unsafe and not batch:
            plans, batch = _tried(trial, plans, lambda one: not one.is_refused)
        if not batch:
            break
        applied, files = applied + batch, files | trial.files_after(batch)
        outcome = check(workspace := trial.workspace_after(batch))
    read = before.analysis.scan.project.raw
    changes = [Change(path, read(path) or b"", new) for path, new in sorted(files.items())]
    left = [one for one in plans if one.objection]
    return Repair(applied, changes, before, _with_trials(outcome, left), left)


def with_trials(workspace: Workspace, outcome: Outcome) -> Outcome:
    """Find out which fixes are safe, for a report that says so."""
    plans = [one for one in plans_of(outcome) if not one.objection]
    return _with_trials(outcome, plans and Trial(workspace, outcome, plans).sifted(plans))


def _with_trials(outcome: Outcome, plans: Sequence[Plan]) -> Outcome:
    return outcome._replace(trials={one.result: one.objection for one in plans})


def _tried(
    trial: Trial, plans: Sequence[Plan], is_wanted: Callable[[Plan], bool]
) -> tuple[list[Plan], list[Plan]]:
    """Return all with their verdicts, and some that pass together. The others wait a round."""
    sifted = {one.result: one for one in trial.sifted([*filter(is_wanted, plans)])}
    batch = next(iter(apart(filter(is_wanted, sifted.values()))), [])
    while batch and trial.blames(batch):
        batch = batch[: len(batch) // 2]
    return [sifted.get(one.result, one) for one in plans], batch
