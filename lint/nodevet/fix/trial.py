"""Makes fixes in memory, and evaluates again all that reads their files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import count

from nodevet.check.results import Result
from nodevet.core.fixes import Objection, Risk
from nodevet.core.limits import SCAN_LIMIT, ScanLimitError
from nodevet.engine.analysis import examine
from nodevet.engine.focus import narrow
from nodevet.engine.outcome import Outcome
from nodevet.engine.workspace import Workspace
from nodevet.fix.comparison import TOO_LARGE, Blame, Comparison, Side
from nodevet.fix.drift import foreseen_drift
from nodevet.fix.hard_links import HardLinks
from nodevet.fix.planning import Plan, splices_by_path, stored
from nodevet.fix.reach import Reach
from nodevet.fix.splices import Splice
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan

_NOT_FOUND = Objection(Risk.REFUSED, "the finding is gone once all that uses the file is read")
_CUT_SHORT = "outside Git, what else uses the file is not read"


class Trial:
    """It also sees the excluded files, and runs the rules that flags leave out."""

    def __init__(self, workspace: Workspace, outcome: Outcome, plans: Iterable[Plan]) -> None:
        self._workspace, self._outcome, self._links = workspace, outcome, HardLinks(workspace)
        paths = (path for one in plans for path in (one.result.span.path, *one.paths))
        self._paths = {name for path in paths for name in self._links.names_of(path)}
        try:
            self._begin(workspace.whole())
            self._blindness = _CUT_SHORT if self._whole.is_cut_short else None
        except ScanLimitError:  # which is what some files are excluded for
            self._begin(workspace)
            self._blindness = TOO_LARGE
        self._after = lru_cache(maxsize=1)(self._edited)

    def _begin(self, whole: Workspace) -> None:
        SCAN_LIMIT.begin()
        self._whole, self._selection = whole, self._outcome.selection.widened(whole.settings)
        known = self._outcome.analysis.scan.plan
        scan = whole.scan_of(known) if whole is self._workspace else whole.scan()
        judged = scan.deployments if whole.needs_everything else narrow(scan, self._paths)
        self._before = self._side(whole, scan, {one.name for one in judged})

    def sifted(self, plans: Sequence[Plan]) -> list[Plan]:
        """Return them with what speaks against each. They are all unsafe, or all may be safe.

        A scan clears a batch, convicts a fix or splits a batch: at most three scans for a fix.
        """
        found = {one.result: self._foreseen(one) for one in plans}
        pending = apart(one for one in plans if found[one.result] == one.objection)
        while pending:
            batch, later = pending.pop(), set[Result]()
            blames = self.blames(batch)
            convicted = {
                one.suspects[0].result: one for one in blames[::-1] if not one.suspects[1:]
            }
            for _, suspects in blames:
                if not any(one.result in convicted for one in suspects):
                    later.update(one.result for one in suspects[len(suspects) // 2 :])
            found |= {result: blame.objection for result, blame in convicted.items()}
            rest = [one for one in batch if blames and one.result not in convicted]
            halves = ([a for a in rest if (a.result in later) is side] for side in (True, False))
            pending += filter(None, halves)
        return [one._replace(objection=found[one.result] or self._unproved(one)) for one in plans]

    def blames(self, batch: Sequence[Plan]) -> list[Blame]:
        return Comparison(batch, self._before, self._after(tuple(batch))).blames()

    def files_after(self, batch: Iterable[Plan]) -> dict[str, bytes]:
        splices = splices_by_path(batch).items()
        return self._links.spread({a: stored(self._outcome, a).spliced(b) for a, b in splices})

    def workspace_after(self, batch: Sequence[Plan]) -> Workspace:
        """Return the project as the user sees it, with the work that is done already."""
        files = self.files_after(batch)
        edited = self._workspace.with_files(files)
        if self._whole is self._workspace:
            return edited.reusing(self._after(tuple(batch)).scan.plan, ())
        return edited.reusing(self._outcome.analysis.scan.plan, files)

    def _foreseen(self, plan: Plan) -> Objection | None:
        if self._before.result_for(plan) is None:
            return _NOT_FOUND
        return plan.objection or foreseen_drift(self._before.intent_for(plan))

    def _unproved(self, plan: Plan) -> Objection | None:
        """Return what no scan can show of a fix that has passed."""
        use = self._blindness or next(filter(None, self._uses(plan)), None)
        return Objection(Risk.UNPROVED, use) if use else None

    def _uses(self, plan: Plan) -> Iterator[str | None]:
        for owner, edits in self._before.intent_for(plan).items():
            if isinstance(owner, KarpenterObject):
                yield self._reach.other_effect(owner, edits)
        yield from (self._reach.other_use(one.span) for one in plan.splices)

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self._before.scan, self._links.names_of)

    def _edited(self, batch: Sequence[Plan]) -> Side:
        files, before = self.files_after(batch), self._before
        edited = self._whole.with_files(files).reusing(before.scan.plan, files)
        plan = edited.plan()
        plan.expand_nodes(files.__contains__)
        scan = edited.scan_of(plan)
        scan.near = before.scan.near
        come = {one.name for one in scan.deployments} - {
            one.name for one in before.scan.deployments
        }
        return self._side(edited, scan, before.judged | come)

    def _side(self, workspace: Workspace, scan: Scan, judged: set[str]) -> Side:
        among = {one for one in scan.deployments if one.name in judged}
        return Side(examine(workspace, self._selection, scan, among), judged, self._paths)


def apart(plans: Iterable[Plan]) -> list[list[Plan]]:
    """Sort fixes into batches in which none touches another."""
    batches: dict[int, list[Plan]] = defaultdict(list)
    taken: dict[tuple[int, str], list[Splice]] = defaultdict(list)

    def has_room(nth: int, plan: Plan) -> bool:
        return not any(a.span.meets(b.span) for a in plan.splices for b in taken[nth, a.span.path])

    for plan in plans:
        nth = next(one for one in count() if has_room(one, plan))
        batches[nth].append(plan)
        for splice in plan.splices:
            taken[nth, splice.span.path].append(splice)
    return list(batches.values())
