"""Works out the splices of each fix, and leaves out the fixes that cannot be made cleanly."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from nodevet.check.results import Result
from nodevet.core import fixes
from nodevet.core.diagnostics import Crash
from nodevet.core.fixes import Edit, Fix, Objection, Risk, node_at
from nodevet.core.groups import grouped
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.engine.outcome import Outcome
from nodevet.expand.manifests import has_sops_mac
from nodevet.fix import moves, scalars, text_edits
from nodevet.fix.drift import foreseen_drift
from nodevet.fix.entries import Room
from nodevet.fix.intent import fixes_of, intent_of
from nodevet.fix.lines import editable
from nodevet.fix.splices import Splice, StoredText, UnfixableError, stored_text
from nodevet.fix.surroundings import is_shared_by_anchor

_SIGNED = Objection(Risk.REFUSED, "any edit breaks the MAC of a SOPS file")


class Plan(NamedTuple):
    result: Result
    title: str
    splices: tuple[Splice, ...]  # in order
    objection: Objection | None  # before its trial, None only means that it may be safe

    @property
    def paths(self) -> set[str]:
        return {splice.span.path for splice in self.splices}

    @property
    def is_refused(self) -> bool:
        return self.objection is not None and self.objection.risk is Risk.REFUSED


def plans_of(outcome: Outcome) -> list[Plan]:
    """Return the fixes of the reported findings."""
    plans = []
    for result in outcome.separate_results:
        if result.finding.fix:
            try:
                plans.append(_plan(result, outcome))
            except UnfixableError:
                continue
            except Exception as error:
                outcome.crashes.append(Crash(f"fixing {result.rule.id} at {result.span}", error))
    return plans


def stored(outcome: Outcome, path: str) -> StoredText:
    return stored_text(outcome.analysis.scan.project.raw(path) or b"")


def splices_by_path(plans: Iterable[Plan]) -> dict[str, list[Splice]]:
    return grouped((one for plan in plans for one in plan.splices), lambda one: one.span.path)


def _plan(result: Result, outcome: Outcome) -> Plan:
    offered = fixes_of(result)
    made = [fix for fix in offered if fix]
    if len(made) < len(offered) or len(alternatives := set(map(_splices, made))) > 1:
        raise UnfixableError  # the deployments that share the text disagree
    splices = alternatives.pop()
    for splice in splices:
        if not outcome.may_edit(splice.span.path) or is_shared_by_anchor(splice.span):
            raise UnfixableError
        stored(outcome, splice.span.path).inserted(splice)
    places = {place for fix in made for edit in fix.edits for place in _places(edit)}
    if any(map(is_shared_by_anchor, places)):
        raise UnfixableError
    if result in outcome.trials:
        objection = outcome.trials[result]
    elif any(outcome.analysis.scan.project.index.once(has_sops_mac, a.span.path) for a in splices):
        objection = _SIGNED
    else:
        objection = foreseen_drift(intent_of(result, offered))
    return Plan(result, made[0].title, splices, objection)


def _splices(fix: Fix) -> tuple[Splice, ...]:
    splices = [splice for edit in fix.edits for splice in _splices_of(edit)]
    splices.sort(key=lambda one: one.order)
    for (one, _), (following, _) in pairwise(splices):
        if one.path == following.path and one.end > following.start:
            raise UnfixableError
    return tuple(splices)


def _splices_of(edit: Edit) -> list[Splice]:
    match edit:
        case fixes.ReplaceText():
            return [Splice(editable(edit.text), edit.new)]
        case fixes.AddLine():
            return [text_edits.line_added(edit)]
        case fixes.AddCommand():
            return [text_edits.command_added(edit)]
        case fixes.AddArgument():
            return [text_edits.argument_added(edit)]
        case fixes.RemoveSpace():
            return text_edits.space_removed(edit)
        case fixes.SetValue():
            return [scalars.value_set(edit)]
        case fixes.RenameKey():
            return [scalars.key_renamed(edit)]
        case fixes.AddEntry():
            return [Room.at(edit.root, edit.path).with_value(edit.value)]
        case fixes.RemoveEntry():
            return [moves.entry_removed(edit.root, edit.path)]
        case fixes.MoveEntry():
            return moves.entry_moved(edit)


def _places(edit: Edit) -> Iterator[Span]:
    """Yield the keys and values that an edit is about."""
    match edit:
        case fixes.SetValue():
            yield (edit.node.text or edit.node.source).span()
        case fixes.RenameKey():
            yield edit.node.key_span
        case fixes.AddEntry():
            yield Room.at(edit.root, edit.path).mapping.key_span
        case fixes.RemoveEntry():
            yield node_at(edit.root, edit.path).key_span
        case fixes.MoveEntry():
            yield node_at(edit.root, edit.path).key_span
            yield Room.at(edit.new_root, edit.new_path).mapping.key_span
        case _:
            yield edit[0].strip()[:1].span()
