"""Whether a known finding has grown: more severe, by an advisory, or into another deployment."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from nodevet.check.results import Hit
from nodevet.check.subjects import builder_of
from nodevet.core.findings import Severity
from nodevet.core.groups import grouped
from nodevet.core.records import NamedTuple
from nodevet.resolve.scan import Scan

_Item = TypeVar("_Item")

_LOOSE = ""  # stands for all files that no overlay, release or Terraform root deploys


class Grade(NamedTuple):
    severity: Severity
    advisories: tuple[str, ...]  # sorted

    def covers(self, other: Grade) -> bool:
        return self.severity >= other.severity and {*self.advisories} >= {*other.advisories}


Reach = Mapping[str, Grade]  # by deployment, with the severities that the settings give


def own_grade(hits: Sequence[Hit]) -> Grade:
    """As the rule gave it, so that settings do not disturb a baseline."""
    return Grade(max(hit.finding.severity or hit.rule.severity for hit in hits), _advisories(hits))


def reach_of(hits: Iterable[Hit]) -> Reach:
    groups = grouped(hits, lambda hit: one.name if (one := builder_of(hit.subject)) else _LOOSE)
    return {
        name: Grade(max(hit.severity for hit in group), _advisories(group))
        for name, group in groups.items()
    }


class DeploymentRenames:
    """The deployments that went and came between two scans: one may be another, renamed."""

    def __init__(self, then: Scan, now: Scan) -> None:
        before, after = _entry_files(then), _entry_files(now)
        entries = set(after.values())
        self._came = after.keys() - before.keys()
        # A base that an overlay now builds on is no deployment any more, but it was not renamed.
        self._went = {_LOOSE} | {
            name
            for name, path in before.items()
            if name not in after and (path in entries or now.project.raw(path) is None)
        }

    def covers(self, old: Reach, new: Reach) -> bool:
        left = [grade for name, grade in old.items() if name in self._went and name not in new]
        left.sort(key=lambda grade: (grade.severity, len(grade.advisories)))

        def is_covered(name: str, grade: Grade) -> bool:
            if name in old:
                return old[name].covers(grade)
            if name == _LOOSE:
                return any(one.covers(grade) for one in old.values())
            return name in self._came and take(left, lambda one: one.covers(grade))

        return all(is_covered(name, grade) for name, grade in new.items())


def take(items: list[_Item], fits: Callable[[_Item], bool]) -> bool:
    """Remove the first item that fits, and tell whether there was one."""
    for index, item in enumerate(items):
        if fits(item):
            del items[index]
            return True
    return False


def _advisories(hits: Iterable[Hit]) -> tuple[str, ...]:
    return tuple(sorted({name for hit in hits for name in hit.finding.advisories}))


def _entry_files(scan: Scan) -> dict[str, str]:
    return {one.name: one.span.path for one in scan.deployments if builder_of(one)}
