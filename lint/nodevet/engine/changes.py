"""The deployments and objects that a change takes and brings: one may be another, renamed."""

from collections import Counter
from functools import cached_property

from nodevet.catalogue import NOT_DEPLOYED
from nodevet.check.subjects import builder_of, name_of, owners_in
from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.resolve.scan import Scan
from nodevet.suppress.identity import KnownFinding
from nodevet.suppress.matching import subject_of

_EXAMPLES = regex(NOT_DEPLOYED["examples"])
# Of a renamed file's lines. Git asks for half, which any two pools have in common.
_LEAST_KEPT = 0.8


class _Side:
    """What stands where, before or after."""

    def __init__(self, scans: list[Scan]) -> None:
        self.project = scans[0].project
        self.deployments = {a.name: a for scan in scans for a in scan.deployments if builder_of(a)}
        placed = {
            (builder.name if (builder := builder_of(one)) else "", one.span.path, name_of(one))
            for scan in scans
            for one in owners_in(scan)
        }
        self.written = {(home, name) for _, home, name in placed}
        self.deployed = {(deployment, name) for deployment, _, name in placed}
        self.in_use = {deployment for deployment, _ in self.deployed}

    def has(self, name: str, beside: tuple[KnownFinding, ...]) -> bool:
        """Whether there is such an object in the deployment of a finding, or else in its file."""
        return any(
            (one.deployment, name) in self.deployed
            if one.deployment
            else (one.home, name) in self.written
            for one in beside
        )

    def lines(self, path: str) -> Counter[str]:
        file = self.project.apart().read(path)
        return Counter(filter(None, map(str.strip, file.content.split("\n") if file else ())))


class Change:
    """Each test takes a known finding, then a present one."""

    def __init__(self, then: list[Scan], now: Scan) -> None:
        self._before, self._after = _Side(then), _Side([now])

    def is_same_deployment(self, old: KnownFinding, new: KnownFinding) -> bool:
        if new.deployment in (old.deployment, ""):
            return True
        is_renamed = old.deployment in self._went and new.deployment not in self._before.deployments
        return is_renamed or self._is_handed_over(old, new)

    def has_moved(self, old: KnownFinding, new: KnownFinding) -> bool:
        if not new.occurrence.object:
            return self._replaces(old.home, new.home)
        if old.deployment == new.deployment != "" and subject_of(old) == subject_of(new):
            return True  # the same object, whose value is now written elsewhere
        was, now = (old.home, old.occurrence.object), (new.home, new.occurrence.object)
        return was == now or (was not in self._after.written and now not in self._before.written)

    def is_renamed(self, old: KnownFinding, new: KnownFinding) -> bool:
        is_left = self._after.has(old.occurrence.object, beside=(old, new))
        if is_left or self._before.has(new.occurrence.object, beside=(old, new)):
            return False
        if old.home == new.home or old.occurrence.path == new.occurrence.path:
            return True
        if not self._replaces(old.home, new.home):
            return False
        was, now = self._before.lines(old.home), self._after.lines(new.home)
        return (was & now).total() >= _LEAST_KEPT * max(was.total(), now.total())

    def _replaces(self, old: str, new: str) -> bool:
        return not (self._after.project.is_file(old) or self._before.project.is_file(new))

    def _is_handed_over(self, old: KnownFinding, new: KnownFinding) -> bool:
        """Whether its object left one deployment for another, which is not just a further one."""
        before, after = self._before, self._after
        giver, taker = before.deployments.get(old.deployment), after.deployments.get(new.deployment)
        if not (taker and old.occurrence.object):
            return False
        is_left = after.has(old.occurrence.object, beside=(old,))
        if is_left or before.has(new.occurrence.object, beside=(new,)):
            return False
        if giver is None:  # a plain file's
            return True
        folder = names.folder_of(giver.span.path)
        is_own = old.home == new.home and (not folder or old.home.startswith(f"{folder}/"))
        chart = taker.expansion.chart
        if chart is not None and giver.name == (chart or ".") and not taker.expansion.parent:
            return True  # a chart, now judged with a values file or as if it were switched on
        if is_own and giver.name not in after.in_use:
            # A base, module or chart is first put to use.
            return bool(_EXAMPLES.search(taker.span.path))
        return taker.name not in before.in_use or taker.kind is not giver.kind

    @cached_property
    def _went(self) -> set[str]:
        """The deployments that may have been renamed."""
        after = self._after
        entries = {one.span.path for one in after.deployments.values()}
        # A base that an overlay now builds on is no deployment any more, but it was not renamed.
        return {""} | {
            name
            for name, one in self._before.deployments.items()
            if name not in after.deployments
            and (one.span.path in entries or not after.project.is_file(one.span.path))
        }
