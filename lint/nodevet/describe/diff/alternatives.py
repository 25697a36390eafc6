"""Compares an object across revisions, when either may have several forms of it."""

from collections.abc import Callable, Iterator, Sequence

from nodevet.core.wording import quoted
from nodevet.describe.diff.causes import cause_of, doubt, label_of
from nodevet.describe.diff.model import Cause, extent_of
from nodevet.describe.diff.stored import Object, Stored
from nodevet.describe.diff.values import differences, effective
from nodevet.resolve.capacity.changes import Extent

Comparison = Callable[[Stored[Object], Stored[Object]], list[Cause]]


def agreed_causes(
    olds: Sequence[Stored[Object]], news: Sequence[Stored[Object]], compare: Comparison[Object]
) -> list[Cause]:
    """Hold each form against its nearest on the other side. Only what all agree on is certain."""
    if {one.key for one in olds} == {one.key for one in news}:
        return []
    olds, news = (list({one.key: one for one in forms}.values()) for forms in (olds, news))
    table = [[_causes(old, new, compare) for new in news] for old in olds]
    lines = (*table, *zip(*table, strict=True))
    nearest = [min(line, key=lambda causes: (extent_of(causes), len(causes))) for line in lines]
    agreed = max(min(map(extent_of, nearest)), Extent.UNKNOWN)
    reason = "but not in every form that it may take"
    found = (cause.at_most(agreed, reason) for causes in nearest for cause in causes)
    return list({(one.field, one.span.path, one.span.line): one for one in found}.values())


def _causes(old: Stored[Object], new: Stored[Object], compare: Comparison[Object]) -> list[Cause]:
    was, now = old.object, new.object
    if old.key == new.key:
        return []
    if was.document.inferred or now.document.inferred:
        return list(_in_unseen_chart(old, new))
    if was.kind != now.kind:
        change = f"changes from `{was.kind}` to `{now.kind}`, which takes over no nodes"
        return [Cause(Extent.ALL, label_of(now), "kind", change, now.written.get("kind").span)]
    causes = compare(old, new)
    if was.version != now.version:
        versions = (quoted(one.version or "a placeholder") for one in (was, now))
        change = "changes from {} to {}, and the conversion decides about moved fields and defaults"
        place = now.written.get("apiVersion").span
        causes.append(doubt(now, change.format(*versions), place, "apiVersion"))
    if old.undecided != new.undecided and not causes:
        causes.append(doubt(now, "depends on a changed expression whose result is not known"))
    if was.patch or now.patch:
        reason = "in a patch that is applied out of sight"
        return [one.at_most(Extent.UNKNOWN, reason) for one in causes]
    return causes


def _in_unseen_chart(old: Stored[Object], new: Stored[Object]) -> Iterator[Cause]:
    found = list(differences(old.release_values, new.release_values, ("values",)))
    if old.release and new.release:
        versions = effective(old.release.version), effective(new.release.version)
        found += differences(*versions, ("version",))
    for one in found:
        cause = cause_of(new.object, one, Extent.ALL)
        yield cause.at_most(Extent.UNKNOWN, "for a chart that is not in the project")
