"""Works out the splices of each fix, and leaves out the fixes that cannot be made cleanly."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from nodevet.check.results import Result
from nodevet.check.subjects import Owner, owner_of
from nodevet.core import fixes
from nodevet.core.diagnostics import Crash
from nodevet.core.fixes import Edit, Fix, node_at
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.engine.outcome import Outcome
from nodevet.fix import moves, scalars, text_edits
from nodevet.fix.entries import Room
from nodevet.fix.lines import editable
from nodevet.fix.sharing import Sharing, is_repeated
from nodevet.fix.splices import Splice, StoredText, UnfixableError, stored_text
from nodevet.fix.surroundings import is_shared_by_anchor


class Plan(NamedTuple):
    result: Result
    title: str
    safe: bool
    splices: tuple[Splice, ...]  # in order

    @property
    def paths(self) -> set[str]:
        return {self.result.span.path, *(splice.span.path for splice in self.splices)}


def plans_of(outcome: Outcome) -> list[Plan]:
    """Return the fixes of the reported findings. They are not yet tried by a scan."""
    sharing, plans = Sharing(outcome.analysis.scan), []
    for result in outcome.separate_results:
        if result.finding.fix and result not in outcome.unfixable:
            try:
                plans.append(_plan(result, outcome, sharing))
            except UnfixableError:
                continue
            except Exception as error:
                outcome.crashes.append(Crash(f"fixing {result.rule.id} at {result.span}", error))
    return plans


def stored(outcome: Outcome, path: str) -> StoredText:
    return stored_text(outcome.analysis.scan.project.raw(path) or b"")


def _plan(result: Result, outcome: Outcome, sharing: Sharing) -> Plan:
    offered = [hit.finding.fix and hit.finding.fix() for hit in result.hits]
    made = [fix for fix in offered if fix]
    if len(made) < len(offered) or len(alternatives := set(map(_splices, made))) > 1:
        raise UnfixableError  # the deployments that share the text disagree
    splices = alternatives.pop()
    for splice in splices:
        if not outcome.may_edit(splice.span.path) or is_shared_by_anchor(splice.span):
            raise UnfixableError
        stored(outcome, splice.span.path).inserted(splice)
    owners = {owner_of(hit.subject) for hit in result.hits}
    known = {*owners, *(fix.also_changes for fix in made)}
    for place in {place for fix in made for edit in fix.edits for place in _places(edit)}:
        if is_shared_by_anchor(place) or sharing.has_other_users(place, known):
            raise UnfixableError
    return Plan(result, made[0].title, all(_is_safe(fix, owners) for fix in made), splices)


def _is_safe(fix: Fix, owners: Iterable[Owner | None]) -> bool:
    """A rule judges the field that it reports, but the same text may also fill a hashed one."""
    values = (edit for edit in fix.edits if isinstance(edit, fixes.SetValue))
    places = (place for edit in values for place in _places(edit))
    return fix.safe and not any(is_repeated(a, one) for a in places for one in owners if one)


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
    """Yield the text by which to tell the objects that an edit reaches."""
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
