"""From the scans of two revisions to the effect on each pool."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from nodevet.check.secrecy import safe_text
from nodevet.check.subjects import sources_of
from nodevet.core.diagnostics import Skipped
from nodevet.core.wording import quoted
from nodevet.describe.diff import consequences
from nodevet.describe.diff.alternatives import agreed_causes
from nodevet.describe.diff.causes import doubt, hash_causes
from nodevet.describe.diff.class_drift import class_causes, cluster_upgrade
from nodevet.describe.diff.matching import matched
from nodevet.describe.diff.model import BlastRadius, Cause, Effect, Impact, Software, extent_of
from nodevet.describe.diff.pool_drift import pool_causes
from nodevet.describe.diff.sides import Side, Subject
from nodevet.describe.diff.stored import Stored
from nodevet.describe.diff.texts import spelling
from nodevet.describe.diff.values import effective
from nodevet.discover.revisions import RevisionStore
from nodevet.resolve.capacity.changes import Extent
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool
from nodevet.resolve.scan import Scan

_Forms = Sequence[Stored[KarpenterObject]]
_Classes = Sequence[Stored[NodeClass]]
_ORDER = list(Effect)


def blast_radius(old: Scan, new: Scan, revision: RevisionStore) -> BlastRadius:
    """Tell what going from `old` to `new` does to every pool of either, the gravest first."""
    before = Side(old, "the revision", revision.changed, revision.inexact)
    after = Side(new, "the work tree", revision.changed)
    change, lost = _Change(before, after), before.lost_in(after)
    unread = list(_changed_and_unread(old, new, revision.changed))
    return BlastRadius(in_order(change.pools()), list(change.unused_classes()), unread, lost)


def rank(pool: Impact) -> int:
    """The gravest comes first."""
    return _ORDER.index(pool.effect)


def in_order(pools: Iterable[Impact]) -> list[Impact]:
    return sorted(pools, key=lambda one: (rank(one), one.object.span.path))


class _Change:
    def __init__(self, before: Side, after: Side) -> None:
        self._before = before
        self._after = after
        self._used: set[Stored[NodeClass]] = set()

    def pools(self) -> Iterator[Impact]:
        for old, new in matched(self._before.pools, self._after.pools):
            if old and new:
                yield self._kept(old, new)
            elif old:
                yield self._one_sided(old, Effect.REMOVED)
            elif new:
                yield self._one_sided(new, Effect.ADDED)

    def unused_classes(self) -> Iterator[Impact]:
        """Ask after `pools`."""
        for old, new in matched(self._before.classes, self._after.classes):
            if old and new and self._used.isdisjoint(new.forms):
                causes = self._read(_class_causes(old.forms, new.forms), old.forms, new.forms)
                if causes:
                    effect, paths = Effect.of(extent_of(causes)), old.paths | new.paths
                    software = _software(old.forms, new.forms)
                    yield Impact(new.name, new.object, effect, causes, paths, software=software)

    def _one_sided(self, pool: Subject[Pool], effect: Effect) -> Impact:
        is_removed = effect is Effect.REMOVED
        here, there = (self._before, self._after) if is_removed else (self._after, self._before)
        where, paths = there.name, here.paths_of(pool)
        if path := there.hiding_place(pool, here):
            reason = f"is not seen in {where}, where {quoted(path)} is excluded or cannot be read"
        elif there.scan.diagnostics.crashes:
            reason = f"is not seen in {where}, whose scan met an internal error"
        elif pool.object.patch:
            reason = f"is a patch that is applied out of sight, and is {effect}"
        elif pool.object.document.inferred:
            reason = f"is known only from values for an unseen chart, and {where} lacks them"
        else:
            pace = consequences.UNBUDGETED if is_removed else None
            return Impact(pool.name, pool.object, effect, [], paths, pace)
        cause = doubt(pool.object, reason)._replace(in_revision=is_removed)
        return Impact(pool.name, pool.object, Effect.UNKNOWN, [cause], paths)

    def _kept(self, old: Subject[Pool], new: Subject[Pool]) -> Impact:
        was, now = self._before.classes_of(old), self._after.classes_of(new)
        self._used.update(now)
        causes = agreed_causes(old.forms, new.forms, pool_causes)
        if not any(cause.field == "kind" or ".nodeClassRef" in cause.field for cause in causes):
            causes += self._through_classes(old.object, new.object, was, now)
        if old.name != new.name:
            names = (effective(one.object.written.get("metadata", "name")) for one in (old, new))
            causes += hash_causes(new.object, next(names), next(names), "metadata", "name")
        causes = self._read(causes, [*old.forms, *was], [*new.forms, *now])
        causes.sort(key=lambda cause: -cause.extent)
        paths = self._before.paths_of(old) | self._after.paths_of(new)
        paths |= {one.span.path for one in causes}
        found = Impact(new.name, new.object, Effect.of(extent_of(causes)), causes, paths)
        if len(old.forms) == len(new.forms) == 1 and (causes or old.key != new.key):
            gained, lost = consequences.type_changes(old.object, new.object)
            found = found._replace(types_gained=gained, types_lost=lost)
        if not causes:
            return found
        is_seen = not (new.object.patch or new.object.document.inferred)
        pace = consequences.pace_of([form.object for form in new.forms]) if is_seen else None
        if old.object.kind != new.object.kind:
            pace = consequences.UNBUDGETED
        return found._replace(pace=pace, software=_software(was, now))

    def _through_classes(self, old: Pool, new: Pool, was: _Classes, now: _Classes) -> list[Cause]:
        if was and now:
            causes = _class_causes(was, now)
            if _may_use_another(new, now):
                reason = "if the pool uses this class"
                return [one.at_most(Extent.UNKNOWN, reason) for one in causes]
            return causes
        before = self._before.auto_mode_classes_of(old)
        after = self._after.auto_mode_classes_of(new)
        if before and after:
            return agreed_causes(before, after, _auto_mode_causes)
        if was or now or before or after:
            where = self._after.name if was or before else self._before.name
            return [doubt(new, f"has a class that is not seen in {where}", new.class_ref.key_span)]
        if path := min(self._before.may_hide | self._after.may_hide, default=None):
            reason = f"may have its class in {quoted(path)}, which changed and cannot be read"
            return [doubt(new, reason, new.class_ref.key_span)]
        return []

    def _read(self, causes: list[Cause], olds: _Forms, news: _Forms) -> list[Cause]:
        """What seems to change when a values file or patch breaks says nothing about the nodes."""
        forms = [*olds, *news]
        for side, other in ((self._after, self._before), (self._before, self._after)):
            if unread := side.unread_inputs(forms, other):
                reason = f"depends on {quoted(min(unread))}, which cannot be read in {side.name}"
                return [doubt(news[0].object, reason)]
        # A cause quotes both sides, and each has secrets of its own.
        files = {file for one in forms for file in sources_of(one.object)} if causes else ()
        return [one._replace(change=safe_text(one.change, files)) for one in causes]


def _may_use_another(pool: Pool, classes: _Classes) -> bool:
    """Whether a placeholder stands between the name that it gives and theirs."""
    name = pool.class_ref.get("name").text
    return any(name is None or spelling(name) != one.name for one in classes)


def _class_causes(was: _Classes, now: _Classes) -> list[Cause]:
    upgrades = [list(cluster_upgrade(a.object, b.object)) for a, b in zip(was, now, strict=False)]
    return [*agreed_causes(was, now, class_causes), *(upgrades[0] if all(upgrades) else ())]


def _auto_mode_causes(old: Stored[KarpenterObject], new: Stored[KarpenterObject]) -> list[Cause]:
    causes = hash_causes(new.object, old.spec, new.spec, "spec")
    return [one.at_most(Extent.UNKNOWN, "and EKS Auto Mode decides what drifts") for one in causes]


def _software(was: _Classes, now: _Classes) -> Software | None:
    if not (was and now) or any(len({one.key for one in side}) > 1 for side in (was, now)):
        return None
    return consequences.software_change(was[0].object, now[0].object)


def _changed_and_unread(old: Scan, new: Scan, changed: Collection[str]) -> Iterator[Skipped]:
    reasons: dict[str, str] = {}
    for scan, where in ((old, "in the revision, "), (new, "")):
        unread = (*scan.diagnostics.skipped, *scan.diagnostics.failures)
        reasons |= {path: where + reason for path, reason in unread}
    for path, reason in sorted(reasons.items()):
        if path in changed:
            files = [scan.project.index.decoded.get(path) for scan in (old, new)]
            yield Skipped(path, safe_text(reason, files))
