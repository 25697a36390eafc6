"""Whether a change may replace nodes. All does, but for what is known not to."""

from collections.abc import Sequence

from nodevet.check.subjects import Owner, name_of
from nodevet.core.facts import bundled_json
from nodevet.core.fixes import Edit, Objection, Path, Risk
from nodevet.core.platforms import Launcher
from nodevet.core.units import duration_seconds
from nodevet.core.wording import quoted
from nodevet.fix.intent import EMPTY_MAP, Fields, Intent, differing, fields_of, intended_fields
from nodevet.resolve.disruption.budgets import Budget, Reason, timetable_of
from nodevet.resolve.disruption.lifetime import Origin, lifetime_of
from nodevet.resolve.disruption.windows import WHOLE_WEEK
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool
from nodevet.resolve.validation.violation import named

_INERT = bundled_json("facts/inert-fields.json")
_NAME = ("metadata", "name")


def foreseen_drift(intent: Intent) -> Objection | None:
    """Judge a fix by what it means to do. Only a trial shows that it does no more."""
    reason = next(filter(None, (_drift(*pair) for pair in intent.items())), None)
    return Objection(Risk.REPLACES_NODES, reason) if reason else None


def lifts_a_freeze(old: Pool, new: Pool) -> bool:
    """Whether disruption may become possible at a time at which a budget of zero stopped it."""
    was, now = timetable_of(old), timetable_of(new)
    if was.broken or now.broken:  # Karpenter then allows nothing
        return not now.broken
    kept = [fields_of(one.node) for one in now.budgets]
    changed = (one for one in was.budgets if fields_of(one.node) not in kept)
    return any(
        _may_be_frozen(budget) & ~now.blocked(reason)
        for budget in changed
        for reason in budget.reasons or Reason
    )


def _may_be_frozen(budget: Budget) -> int:
    """Return minutes of the week. A part that cannot be read counts as the strictest."""
    number = budget.amount.number if budget.amount else budget.node.get("nodes").integer
    if number:
        return 0
    return WHOLE_WEEK if budget.window is None or budget.window.dated else budget.window.week


def _drift(owner: Owner, edits: Sequence[Edit]) -> str | None:
    name = quoted(name_of(owner))
    if isinstance(owner, KarpenterObject):
        old, new = fields_of(owner.written), intended_fields(owner, edits)
        path = next((one for one in differing(old, new) if not _is_inert(owner, one, new)), None)
        return None if path is None else f"it changes {named(path)} of {name}, which replaces nodes"
    if isinstance(owner, LaunchConfig) and owner.launcher is Launcher.IMAGE_BUILD:
        return None
    if isinstance(owner, LaunchConfig) and owner.launcher is Launcher.UNSEEN:
        return "it edits user data, which replaces nodes" if owner.user_data else None
    return f"it changes what {name} boots, which replaces nodes"


def _is_inert(owner: KarpenterObject, path: Path, new: Fields) -> bool:
    if path not in new:
        unknown = (one.path for one in owner.violations if one.is_unknown_field)
        if any(path[: len(field)] == field for field in unknown):
            return True  # the API server never stored it
    if path == _NAME:
        return owner.written.get(*_NAME).absent  # nor an object without a name
    if isinstance(owner, Pool) and path[-1] == "expireAfter":
        return _is_default_lifetime(owner, new.get(path))
    if path[0] == "metadata" and _is_for_a_controller(str(path[-1])):
        return False
    inert = (*_INERT["every kind"], *_INERT["by kind"].get(owner.kind, ()))
    places = [tuple(one.split(".")) for one in inert]
    if EMPTY_MAP in (new.get(path), fields_of(owner.written).get(path)):
        places += (place[:-1] for place in list(places) if path == place[:-1] != ("spec",))
    return any(path[: len(place)] == place for place in places)


def _is_default_lifetime(pool: Pool, meaning: object) -> bool:
    lifetime, written = lifetime_of(pool), meaning[1] if isinstance(meaning, tuple) else None
    seconds = duration_seconds(written) if isinstance(written, str) else None
    return lifetime.origin is Origin.DEFAULT and seconds is not None and seconds == lifetime.seconds


def _is_for_a_controller(key: str) -> bool:
    domain = f".{key.rpartition('/')[0]}"
    return any(domain.endswith(f".{one}") for one in _INERT["controller domains"])
