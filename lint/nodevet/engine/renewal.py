"""Brings a baseline up to date. An entry goes only when each judgement that found it is undone."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from nodevet.core.errors import RunError
from nodevet.core.groups import grouped
from nodevet.core.records import NamedTuple
from nodevet.core.versions import Versions
from nodevet.discover.git import GitError, run_git
from nodevet.discover.names import STDIN_PATH
from nodevet.engine.moves import Moves
from nodevet.engine.views import View
from nodevet.engine.workspace import Workspace
from nodevet.suppress.identity import Judgement, KnownFinding
from nodevet.suppress.matching import covers

_OTHER_FLAGS = "it was accepted with other flags or settings"
_PIPED = "it came from standard input, which may be another environment each time"
_LIKENESSES: tuple[Callable[[KnownFinding], Hashable], ...] = (
    lambda one: one._replace(judged=frozenset()),
    lambda one: (one.occurrence, one.context),
    lambda one: one.occurrence,
    lambda one: one.occurrence._replace(digest=""),
)


class Renewal(NamedTuple):
    entries: list[KnownFinding]
    accepted: int  # findings
    unjudged: Counter[str]  # entries in the chosen paths, by reason


def views_of(workspace: Workspace) -> list[View]:
    """A second scan tells which findings need no stated version, day or CRD. Most do not."""
    request, first = workspace.request, View(workspace)
    stated = {request.versions, *(one.versions for one in workspace.settings)}
    stated.update(one.versions for each in workspace.settings for one in each.overrides)
    if request.today or request.crd or stated != {Versions()}:
        return [first, View(workspace.unconditional())]
    return [first]


def as_last_committed(workspace: Workspace, location: Path) -> Workspace | None:
    """Return the project at the baseline's last commit."""
    with suppress(GitError, RunError):
        last = run_git(workspace.places.root, "rev-list", "-1", "HEAD", "--", str(location))
        return workspace.at_revision(last.decode().strip() or "HEAD")
    return None


def _since_edited(earlier: Workspace | None) -> list[KnownFinding]:
    """Return what a revision had in the files that have changed since."""
    if earlier is None:
        return []
    with suppress(GitError, RunError):
        views = views_of(earlier)
        found, then = renewed([], views, prune=False).entries, views[0]
        return [one for one in found if then.path_of(one.occurrence.path) in then.workspace.changed]
    return []


def renewed(
    old: Sequence[KnownFinding],
    views: Sequence[View],
    earlier: Callable[[], Workspace | None] = lambda: None,
    *,
    prune: bool,
) -> Renewal:
    """With `prune`, the chosen paths keep just what this run finds.

    An early entry does not say how it was judged. Its twin among the `earlier` findings does.
    """
    view, earlier = views[0], cache(earlier)
    old = Moves(view, old, lambda: then.revision if (then := earlier()) else None).entries()
    found, wanted = [*view.entries()], view.coverage.has_result
    anyway = [entry for other in views[1:] for _, entry in other.entries()]
    fresh = [entry for _, entry in found]
    for nth, twin in _twins(fresh, anyway, _LIKENESSES[:1]).items():
        fresh[nth] = anyway[twin]
    entries = {nth: entry for nth, entry in enumerate(fresh) if wanted(found[nth][0])}
    twins, found_anyway = _twins(old, fresh), _twins(old, anyway)
    kept, unjudged = [], Counter[str]()
    witnesses = cache(lambda: grouped(_since_edited(earlier()), lambda one: one.occurrence))
    for nth, entry in enumerate(old):
        is_chosen = view.is_chosen(entry.occurrence.path)
        if (twin := twins.get(nth, -1)) in entries:
            if not (prune and is_chosen):
                entries[twin] = _joined(entry, entries[twin], views)
        elif not is_chosen:
            kept.append(entry)
        elif not view.is_deleted(entry.occurrence.path):
            doubts = _doubts(entry, views)
            if None in doubts and (same := witnesses()[entry.occurrence]):
                doubts = doubts if any(_doubts(one, views) for one in same) else {}
            if nth in found_anyway:
                doubts = dict.fromkeys([None, *entry.judged], _OTHER_FLAGS)
            if doubts:
                unjudged[min(doubts.values())] += 1
                kept += [] if prune else [entry._replace(judged=frozenset(filter(None, doubts)))]
    return Renewal([*kept, *entries.values()], sum(map(wanted, view.now.results)), unjudged)


def _twins(
    old: Sequence[KnownFinding],
    new: Sequence[KnownFinding],
    likenesses: Sequence[Callable[[KnownFinding], Hashable]] = _LIKENESSES,
) -> dict[int, int]:
    """Pair the entries for one fault, be it milder or graver now, the most alike first."""
    twins: dict[int, int] = {}
    for likeness in likenesses:
        spare = sorted({*range(len(new))}.difference(twins.values()))
        alike = grouped(spare, lambda nth: likeness(new[nth]))  # noqa: B023
        for nth, entry in enumerate(old):
            others = [] if nth in twins else alike[likeness(entry)]
            fitting = (n for n in others if covers(entry, new[n]) or covers(new[n], entry))
            if (twin := next(fitting, None)) is not None:
                twins[nth] = twin
                others.remove(twin)
    return twins


def _doubts(entry: KnownFinding, views: Sequence[View]) -> dict[Judgement | None, str]:
    """Return the judgements that this run cannot repeat, each with the reason."""
    if entry.occurrence.path == STDIN_PATH:
        return dict.fromkeys(entry.judged or [None], _PIPED)
    if not entry.judged:
        reason = views[0].doubt_about_early(entry)
        return {None: reason} if reason else {}
    doubts: dict[Judgement | None, str] = {}
    for then in entry.judged:
        alike = (view for view in views if view.is_given_the_same(entry, then))
        reasons = [view.blindness(entry, then) for view in alike]
        if all(reasons):
            doubts[then] = min(filter(None, reasons), default=_OTHER_FLAGS)
    return doubts


def _joined(old: KnownFinding, new: KnownFinding, views: Sequence[View]) -> KnownFinding:
    """It is found again. It still stands for what only other runs can see, which may be worse."""
    was_worse = old.severity > new.severity or old.advisories > new.advisories
    worst = new._replace(
        severity=old.severity, advisories=old.advisories | new.advisories, pinned=old.pinned
    )
    if not old.judged:
        is_unedited = old.occurrence == new.occurrence
        return worst._replace(judged=old.judged) if was_worse and is_unedited else new
    doubts = _doubts(old, views)
    is_elsewhere = not {_OTHER_FLAGS, _PIPED}.isdisjoint(doubts.values())
    if (was_worse and doubts) or (is_elsewhere and not covers(new, old)):  # an older pin
        return worst._replace(judged=new.judged.union(filter(None, doubts)))
    (now,) = new.judged
    others = {
        then
        for then, reason in doubts.items()
        if then and (reason == _OTHER_FLAGS or views[0].has_lost(old, then, now))
    }
    saw_less = any(then.given == now.given and then.needs > now.needs for then in others)
    return new._replace(judged=frozenset(others if saw_less else {*others, now}))
