"""Compares the project before and after some fixes, and blames each difference on some of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property

from nodevet.check.results import Hit, Result
from nodevet.check.subjects import Owner, name_of, owner_of, owners_in
from nodevet.core.diagnostics import Fault
from nodevet.core.findings import Severity
from nodevet.core.fixes import Edit, Objection, Path, Risk
from nodevet.core.groups import grouped
from nodevet.core.limits import SCAN_LIMIT, ScanLimitError
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.wording import quoted
from nodevet.engine.analysis import Analysis
from nodevet.fix.bystanders import Bystanders
from nodevet.fix.drift import BUDGET_SCOPE, lifts_a_freeze
from nodevet.fix.intent import (
    EMPTY_MAP,
    Intent,
    differing,
    fields_of,
    fixes_of,
    intended_fields,
    intent_of,
    leaves,
)
from nodevet.fix.planning import Plan, splices_by_path
from nodevet.fix.splices import shifted
from nodevet.plan.evaluation import Evaluation
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool
from nodevet.resolve.validation.violation import named

TOO_LARGE = "what else may use the file is too much for one scan (the limit)"


class Blame(NamedTuple):
    objection: Objection
    suspects: Sequence[Plan]  # in the order of their batch


class _Gap(NamedTuple):
    cause: str
    target: Evaluation | None = None
    places: Sequence[Span] = ()  # of the objects that it is about


class Side:
    """One state of the project, judged where it reads the files that are on trial."""

    def __init__(self, analysis: Analysis, judged: set[str], paths: set[str]) -> None:
        self.scan, self.judged, self._paths = analysis.scan, judged, paths
        self._results = {one.hits[0].place: one for one in (*analysis.results, *analysis.ignored)}
        self.hits = [hit for one in self._results.values() for hit in one.hits]
        self._intents = cache(lambda result: intent_of(result, fixes_of(result)))
        # No fix adds or removes an object, but one may give it a name.
        owners = (one for one in owners_in(self.scan) if one.deployment.name in judged)
        alike = grouped(owners, lambda one: (one.deployment.name, type(one))).items()
        self.owners: dict[Hashable, Owner] = {
            (key, nth): one for key, some in alike for nth, one in enumerate(some)
        }
        self.slots: dict[Owner | None, Hashable] = {one: at for at, one in self.owners.items()}

    def result_for(self, plan: Plan) -> Result | None:
        """Return the finding as it is here, where more deployments may share it."""
        return self._results.get(plan.result.hits[0].place)

    def intent_for(self, plan: Plan) -> Intent:
        return self._intents(self.result_for(plan) or plan.result)

    @cached_property
    def bystanders(self) -> Bystanders | None:
        SCAN_LIMIT.begin()
        try:
            return Bystanders(self.scan.plan, self._paths)
        except ScanLimitError:
            return None
        finally:
            SCAN_LIMIT.begin()

    @cached_property
    def unread(self) -> dict[str, list[_Gap]]:
        """By file, why some of it is not read, even where the rule for that is off."""
        gaps = defaultdict(list)
        for done in self.scan.plan.run.evaluations:
            for one in done.diagnostics.problems:
                if one.fault is not Fault.DUPLICATE_KEY:
                    gaps[one.span.path].append(_Gap(one.cause, done, [a.span for a in one.related]))
            for path, reason in done.diagnostics.skipped:
                gaps[path].append(_Gap(reason, done))
        for launch in self.scan.launch_configs:
            if launch.deployment.name in self.judged and launch.boot.has_unseen_code:
                gaps[launch.span.path].append(_Gap("some of its boot code is out of sight"))
        return gaps


class Comparison:
    def __init__(self, batch: Sequence[Plan], before: Side, after: Side) -> None:
        self._batch, self._before, self._after = batch, before, after
        self._splices = splices_by_path(batch)
        self._mending: dict[int, Plan] = {}  # by the `id` of a hit
        self._plans: dict[Hashable, list[Plan]] = defaultdict(list)  # by slot
        self._edits: dict[Hashable, list[Edit]] = defaultdict(list)
        for plan in batch:
            if result := before.result_for(plan):
                self._mending |= dict.fromkeys(map(id, result.hits), plan)
                for owner, edits in before.intent_for(plan).items():
                    self._plans[before.slots.get(owner)].append(plan)
                    self._edits[before.slots.get(owner)] += edits

    def blames(self) -> list[Blame]:
        """The gravest come first. Of fixes that are unsafe anyway, only what is to be refused."""
        is_unsafe = any(one.objection for one in self._batch)
        # A difference of one sort may be the cause of those that follow, in an object of any fix.
        for sort in (self._unread, self._unmeant, self._consequences, self._bystanders):
            found = (one for one in sort() if one.objection.risk is Risk.REFUSED or not is_unsafe)
            if gravest_first := sorted(found, key=lambda one: -one.objection.risk):
                return gravest_first
        return []

    def _blame(self, risk: Risk, reason: str, suspects: Iterable[Plan] = ()) -> Blame:
        return Blame(Objection(risk, reason), [*suspects] or self._batch)

    def _each(
        self, objection: Objection, guilty: Sequence[Plan], suspects: Iterable[Plan] = ()
    ) -> list[Blame]:
        return [Blame(objection, [one]) for one in guilty] or [self._blame(*objection, suspects)]

    def _read_by(self, target: Evaluation | None) -> Iterator[Plan]:
        scopes_of = self._before.scan.project.index.scopes_of
        for plan in self._batch:
            if target and target.read_any({one for a in plan.paths for one in scopes_of(a)}):
                yield plan

    def _unread(self) -> Iterator[Blame]:
        before, after = self._before, self._after
        slots = grouped(after.owners, lambda slot: after.owners[slot].span)
        for path, gaps in after.unread.items():
            known = [one.cause for one in before.unread.get(path, ())]
            new = [one for one in gaps if one.cause not in known] or gaps
            for gap in new if len(gaps) > len(known) else ():
                own = {
                    a.result for at in gap.places for s in slots[at] for a in self._plans.get(s, ())
                }
                suspects = [one for one in self._batch if one.result in own]
                reason = f"it breaks {quoted(path)}: {gap.cause}"
                yield self._blame(Risk.REFUSED, reason, suspects or self._read_by(gap.target))
        crashes = after.scan.diagnostics.crashes
        if len(crashes) > len(before.scan.diagnostics.crashes):
            yield self._blame(Risk.REFUSED, f"it brings an internal error: {crashes[-1].activity}")

    def _consequences(self) -> Iterator[Blame]:
        yield from self._findings()
        for slot, plans in self._plans.items():
            old, new = self._before.owners.get(slot), self._after.owners.get(slot)
            if isinstance(old, Pool) and isinstance(new, Pool) and lifts_a_freeze(old, new):
                reason = (
                    f"it may release a frozen budget of {quoted(name_of(old))} to pending drift"
                )
                guilty = [one for one in plans if self._moves_a_budget(one, old)]
                yield from self._each(Objection(Risk.REPLACES_NODES, reason), guilty, plans)

    def _moves_a_budget(self, plan: Plan, pool: Pool) -> bool:
        edits = self._before.intent_for(plan)[pool]
        paths = differing(fields_of(pool.written), intended_fields(pool, edits))
        return any(step in BUDGET_SCOPE for path in paths for step in path)

    def _findings(self) -> Iterator[Blame]:
        """A finding is the same one if it keeps its words or its place."""
        before, after = self._before, self._after
        known = grouped(before.hits, lambda hit: (hit.rule.id, _slot_of(hit, before)))
        for hit in after.hits:
            slot = _slot_of(hit, after)
            others = known[hit.rule.id, slot]
            same = [one for one in others if one.finding.message == hit.finding.message]
            same += (one for one in others if self._place_after(one) == _place_of(hit))
            old = (one for one in same if id(one) not in self._mending)
            if kept := next((one for one in old if one.severity >= hit.severity), None):
                others[:] = (one for one in others if one is not kept)
            elif stayed := next((one for one in same if id(one) in self._mending), None):
                yield self._blame(Risk.REFUSED, "the finding stays", [self._mending[id(stayed)]])
            else:
                is_worse = any(_is_bad_trade(one.result, hit) for one in self._plans.get(slot, ()))
                risk = Risk.REFUSED if is_worse or hit.severity is Severity.ERROR else Risk.UNPROVED
                reason = f"it brings a new {hit.severity} of {quoted(hit.rule.id)}"
                yield self._blame(risk, reason, self._plans.get(slot, ()))

    def _place_after(self, hit: Hit) -> tuple[str, int] | None:
        place = _place_of(hit)
        return place and (place[0], shifted(place[1], self._splices.get(place[0], ())))

    def _unmeant(self) -> Iterator[Blame]:
        before, after = self._before.owners, self._after.owners
        for slot in {**before, **after}:
            old, new = before.get(slot), after.get(slot)
            name = quoted(name_of(old or new))
            if old is None or new is None:
                yield self._blame(Risk.REFUSED, f"it {'removes' if old else 'adds'} {name}")
            elif slot not in self._plans and _content_of(old) != _content_of(new):
                reason = f"it also changes {name} of {quoted(old.deployment.name)}"
                yield from self._each(
                    Objection(Risk.REFUSED, reason), self._editing(_texts_of(old))
                )
            elif slot in self._plans and (paths := _beyond(self._edits[slot], old, new)):
                reason = f"it also changes {named(paths[0])} of {name}"
                guilty = self._editing(_texts_of(old, paths))
                yield from self._each(Objection(Risk.UNPROVED, reason), guilty)

    def _editing(self, texts: Sequence[Text]) -> list[Plan]:
        def is_drawn_on(plan: Plan) -> bool:
            return any(text.draws_on(one.span) for one in plan.splices for text in texts)

        return list(filter(is_drawn_on, self._batch))

    def _bystanders(self) -> Iterator[Blame]:
        before, after = self._before.bystanders, self._after.bystanders
        if not (before and after):
            yield from self._each(Objection(Risk.UNPROVED, TOO_LARGE), self._batch)
            return
        for objection, target, old in before.changed_in(after):
            guilty = self._editing([one.place for _, one in leaves(old)] if old else ())
            yield from self._each(objection, guilty, self._read_by(target))


def _is_bad_trade(mended: Result, new: Hit) -> bool:
    """Only an error or a migration, such as a pin that shows an image's faults, is worth that."""
    is_worth_it = mended.severity is Severity.ERROR or mended.rule.upkeep
    return new.severity is Severity.WARNING and not is_worth_it


def _beyond(edits: Sequence[Edit], old: Owner, new: Owner) -> list[Path]:
    """Return the fields that are not as the edits mean them."""
    if not (isinstance(old, KarpenterObject) and isinstance(new, KarpenterObject)):
        return []
    meant, made = intended_fields(old, edits), fields_of(new.written)
    # A map is filled by a field that is added, and goes with the last one that leaves.
    return [a for a in differing(meant, made) if {meant.get(a), made.get(a)} != {EMPTY_MAP, None}]


def _slot_of(hit: Hit, side: Side) -> Hashable:
    return side.slots.get(owner_of(hit.subject))


def _place_of(hit: Hit) -> tuple[str, int] | None:
    """None stands for the object as a whole, whose place moves when it gets a name."""
    span, owner = hit.finding.span, owner_of(hit.subject)
    return None if owner and owner.span == span else (span.path, span.start)


def _content_of(owner: Owner) -> object:
    if isinstance(owner, KarpenterObject):
        return fields_of(owner.written)
    if not isinstance(owner, LaunchConfig):
        return fields_of(owner.release.values)
    group = owner.node_group
    values = (*group.images, *group.instance_types) if group else ()
    return [one.value for one in _texts_of(owner)], list(map(fields_of, values))


def _texts_of(owner: Owner, paths: Sequence[Path] | None = None) -> list[Text]:
    if isinstance(owner, KarpenterObject):
        return [one.place for at, one in leaves(owner.written) if paths is None or at in paths]
    group = owner.node_group if isinstance(owner, LaunchConfig) else None
    return [*(one.text for one in group.user_data), *group.files] if group else []
