"""The hook: what a commit's files take part in, and whatever else the commit causes."""

import os
from collections.abc import Callable, Iterator

from nodevet.catalogue import kinds
from nodevet.check.results import Result
from nodevet.discover import names
from nodevet.discover.bases import parents_of_next_commit
from nodevet.engine.focus import may_be_reported
from nodevet.engine.outcome import Outcome
from nodevet.engine.workspace import Workspace
from nodevet.plan.plan import Plan

# They are looked for in all files, and so no target is seen to read them.
_SETTING_WORDS = [word for kind in kinds("setting") for word in kind.words]


def run_hook(
    check: Callable[..., Outcome], workspace: Workspace, *, whole: bool = False
) -> Outcome:
    """`check` is `run_check` with the user's options."""
    plan = workspace.plan()
    own = check(workspace, whole=whole, plan=plan)
    everything, root = workspace.with_all_paths(), workspace.places.root
    pushed = os.environ.get("PRE_COMMIT_FROM_REF")
    bases = [pushed] if pushed else parents_of_next_commit(root)
    earlier = [everything.at_revision(base) for base in bases]
    if not (earlier and all(_may_cause_findings(one, plan) for one in earlier)):
        return own
    # A merge causes only what neither side had.
    first, *others = (check(everything, since=base, plan=plan) for base in bases)
    unseen = {_place(one) for one in first.separate_results} - {*map(_place, own.separate_results)}
    for other in others:
        unseen.intersection_update(map(_place, other.separate_results))
    # The runner's `exclude` held these back, or it passes them in another batch.
    held_back = {
        path
        for path in earlier[0].changed & plan.files.index.listed
        if names.may_configure_nodes(path) and not workspace.places.is_chosen(path)
    }
    caused = [
        a for a in first.separate_results if _place(a) in unseen and a.span.path not in held_back
    ]
    return _joined(own, first, caused)


def _may_cause_findings(earlier: Workspace, plan: Plan) -> bool:
    changed = sorted(earlier.changed)
    if any(map(earlier.is_own, changed)) or (changed and earlier.needs_everything):
        return True

    def sides() -> Iterator[Plan]:
        yield plan
        # A file that nothing reads now was read before only if its reader has changed too.
        if any(map(names.may_configure_nodes, changed)):
            yield earlier.plan()

    scanned = list(filter(names.may_configure_nodes, changed))
    return bool(changed) and any(
        side.files.holding(_SETTING_WORDS, scanned) or may_be_reported(side, changed)
        for side in sides()
    )


def _place(result: Result) -> tuple[object, ...]:
    return result.hits[0].place


def _joined(own: Outcome, since: Outcome, caused: list[Result]) -> Outcome:
    """Only the change is judged on the date of HEAD, so the two have scans of their own."""
    added = set(caused)
    failing = frozenset([*own.failing_skips, *since.failing_skips])
    counted = since if caused else own
    return own._replace(
        results=sorted([*own.results, *caused], key=lambda one: one.order),
        separate_results=sorted([*own.separate_results, *caused], key=lambda one: one.order),
        fingerprint=lambda one: (since if one in added else own).fingerprint(one),
        skipped=sorted({*own.skipped, *failing}),
        failing_skips=failing,
        crashes=[*dict.fromkeys([*own.crashes, *since.crashes])],
        files=counted.files,
        objects=counted.objects,
    )
