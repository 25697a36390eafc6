"""Selector terms are not hashed: they replace the nodes whose resources no longer match."""

from collections.abc import Callable, Iterator

from nodevet.core.records import NamedTuple
from nodevet.describe.diff.causes import cause_of
from nodevet.describe.diff.model import Cause
from nodevet.describe.diff.stored import Stored
from nodevet.describe.diff.values import StoredValue, differences
from nodevet.resolve.capacity.changes import Extent
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.images import Image
from nodevet.resolve.inventory.pins import Pin
from nodevet.resolve.launch_configs import LaunchConfig

_ID_LISTS = ("aws-ids", "aws::ids")


class _Wanted(NamedTuple):
    text: str
    exact: bool  # neither a placeholder nor a pattern


_Term = dict[str, _Wanted]  # all must hold
_Judge = Callable[[list[_Term], list[_Term]], Extent]


def selector_causes(old: Stored[NodeClass], new: Stored[NodeClass]) -> Iterator[Cause]:
    for name, (judge, resource) in SELECTORS.items():
        was, now = old.spec.get(name), new.spec.get(name)
        found = list(differences(was, now, ("spec", name)))
        if not found:
            continue
        is_hidden = was.open != now.open or was.node.unknown or now.node.unknown
        extent = Extent.UNKNOWN if is_hidden else judge(_terms(was), _terms(now))
        if resource == "images" and not is_hidden:
            by_release = _by_release(old.object, new.object)
            extent = extent if by_release is None else by_release
        for one in found if extent else ():
            cause = cause_of(new.object, one, extent)
            if extent is Extent.UNKNOWN:
                cause = cause._replace(change=f"{cause.change}, which may select other {resource}")
            yield cause


def _terms(selector: StoredValue) -> list[_Term]:
    if selector.items:
        return [dict(_conditions(item)) for item in selector.items]
    term = dict(_conditions(selector))  # an AWSNodeTemplate has one
    ids = next((term[name] for name in _ID_LISTS if name in term), None)
    if ids:
        return [{"id": _Wanted(one.strip(), ids.exact)} for one in ids.text.split(",")]
    return [term] if term else []


def _conditions(value: StoredValue, name: str = "") -> Iterator[tuple[str, _Wanted]]:
    if value.meaning is not None or value.open:
        text = str(value.meaning)
        yield name, _Wanted(text, value.node.known and not {*text} & {*"*?"})
    for inner, child in value.fields.items():
        yield from _conditions(child, f"{name}.{inner}" if name else inner)


def _covers(wide: _Term, narrow: _Term) -> bool:
    return all(
        name in narrow and wanted.text in ("*", narrow[name].text) for name, wanted in wide.items()
    )


def _excludes(first: _Term, second: _Term) -> bool:
    """Whether no resource can match both. Two SSM parameters may well hold one id."""
    shared = (first.keys() & second.keys()) - {"ssmParameter", "alias", "owner"}
    return any(first[n].exact and second[n].exact and first[n] != second[n] for n in shared)


def _one_of(old: list[_Term], new: list[_Term]) -> Extent:
    """A node has one of the resources, and stays if that still matches."""
    if all(any(_covers(now, was) for now in new) for was in old):
        return Extent.NONE
    lost = [all(_excludes(was, now) for now in new) for was in old]
    return Extent.ALL if all(lost) else Extent.SOME if any(lost) else Extent.UNKNOWN


def _all_of(old: list[_Term], new: list[_Term]) -> Extent:
    """A node has all of the resources, and goes if one is added too."""
    worst = max(_one_of(old, new), _one_of(new, old))
    return Extent.ALL if worst is Extent.SOME else worst


def _newest_of(old: list[_Term], new: list[_Term]) -> Extent:
    """A node has the newest image that fits it, so one more may win."""
    if not (old and new):  # the family's default
        return Extent.UNKNOWN
    return _one_of(old, new) or (Extent.UNKNOWN if _one_of(new, old) else Extent.NONE)


def _reserved(old: list[_Term], new: list[_Term]) -> Extent:
    return min(_one_of(old, new), Extent.SOME)


def _by_release(old: NodeClass, new: NodeClass) -> Extent | None:
    """Tell from what the references spell out; None if that is not enough."""
    was, now = old.images, new.images
    if not (was and now):
        return None
    if all(_are_distinct(before, after, new.launch) for before in was for after in now):
        return Extent.ALL
    first, second = was[0], now[0]
    is_respelt = first.release and (first.os, first.release) == (second.os, second.release)
    return Extent.NONE if first.form == second.form == "alias" and is_respelt else None


def _are_distinct(first: Image, second: Image, launch: LaunchConfig) -> bool:
    for pinned, other in ((first, second), (second, first)):
        if other.floats and pinned.release and Pin.of(launch, pinned).newer_release():
            return True
    facts = ("os", "release", "minor", "arch", "variant")
    pairs = ((getattr(first, fact), getattr(second, fact)) for fact in facts)
    return any(one and other and one != other for one, other in pairs)


SELECTORS: dict[str, tuple[_Judge, str]] = {
    "amiSelectorTerms": (_newest_of, "images"),
    "amiSelector": (_newest_of, "images"),
    "subnetSelectorTerms": (_one_of, "subnets"),
    "subnetSelector": (_one_of, "subnets"),
    "securityGroupSelectorTerms": (_all_of, "security groups"),
    "securityGroupSelector": (_all_of, "security groups"),
    "capacityReservationSelectorTerms": (_reserved, "reservations"),
}
