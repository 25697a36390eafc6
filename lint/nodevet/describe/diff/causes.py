"""Puts a difference into words, and finds the place where it was made."""

from nodevet.check.secrecy import safe_text, without_secrets
from nodevet.check.subjects import sources_of
from nodevet.core.source import Span
from nodevet.core.wording import counted, listed, quoted
from nodevet.describe.diff.model import Cause
from nodevet.describe.diff.texts import first_difference, spelling
from nodevet.describe.diff.values import ITEM, Difference, StoredValue, differences, unmatched
from nodevet.resolve.capacity.changes import Extent
from nodevet.resolve.objects import KarpenterObject


def cause_of(owner: KarpenterObject, difference: Difference, extent: Extent | None = None) -> Cause:
    """Without `extent`, the field is taken to be part of the drift hash."""
    path, old, new, certain = difference
    if extent is None:
        extent = Extent.ALL if certain else Extent.UNKNOWN
    span, in_revision = _place(old, new)
    change = _secret_change(old, new) if "userData" in path else _change(path[-1], old, new)
    for known in (old.node.span, span):
        change = without_secrets(change, known, sources_of(owner))
    field = safe_text(".".join(path).replace(f".{ITEM}", ITEM))
    return Cause(extent, label_of(owner), field, change, span, in_revision)


def hash_causes(
    owner: KarpenterObject, old: StoredValue, new: StoredValue, *path: str
) -> list[Cause]:
    return [cause_of(owner, one) for one in differences(old, new, path)]


def doubt(owner: KarpenterObject, change: str, span: Span | None = None, field: str = "") -> Cause:
    return Cause(Extent.UNKNOWN, label_of(owner), field, change, span or owner.span)


def label_of(one: KarpenterObject) -> str:
    name = one.written.get("metadata", "name").text
    if one.document.label or name is None:
        return one.label
    return f"{one.kind} {quoted(safe_text(spelling(name)))}"


def _place(old: StoredValue, new: StoredValue) -> tuple[Span, bool]:
    gone, come = unmatched(old, new)
    if come or gone:
        return (come or gone)[0].node.span, not come
    if new.node.absent:
        return old.node.key_span, True
    if old.text and new.text:
        at = min(first_difference(old.text, new.text), len(new.text) - 1)
        return new.text.span(at, at + 1), False
    return (new.node.key_span if new.text and "\n" in new.text.value else new.node.span), False


def _secret_change(old: StoredValue, new: StoredValue) -> str:
    if old.key and new.key:
        return "changes (it is compared as text, comments included)"
    return "is added" if new.key else "is removed"


def _change(name: str, old: StoredValue, new: StoredValue) -> str:
    if old.open != new.open:
        return f"{'now has' if new.open else 'no longer has'} entries that are out of sight"
    if old.meaning is None and new.meaning is None:
        gone, come = unmatched(old, new)
        moves = (("gains", come), ("loses", gone))
        return listed(f"{verb} {counted(len(items), 'item')}" for verb, items in moves if items)
    if not new.key:
        return f"is removed (it was {_shown(name, old)})"
    if not old.key:
        return f"is set to {_shown(name, new)}"
    return f"changes from {_shown(name, old)} to {_shown(name, new)}"


def _shown(name: str, value: StoredValue) -> str:
    if value.text is None:
        return "a value that is not known" if value.node.unknown else "a written one"
    if "\n" in value.text.value.strip():
        return "a text of several lines"
    # A secret is told by its name, and is masked before it is cut short.
    safe = safe_text(f"{name}: {spelling(value.text)}")[len(name) + 2 :]
    return quoted(safe or '""') + " (the default)" * value.is_default
