"""Compares the scans before and after some fixes."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from nodevet.check.results import Result
from nodevet.core.findings import Severity
from nodevet.core.groups import grouped
from nodevet.engine.analysis import Analysis
from nodevet.fix.planning import Plan
from nodevet.fix.splices import Splice, shifted
from nodevet.resolve.scan import Scan

_Key = Callable[[Result], Hashable]


def splices_by_path(plans: Iterable[Plan]) -> dict[str, list[Splice]]:
    return grouped((one for plan in plans for one in plan.splices), lambda one: one.span.path)


def unmended(plans: Sequence[Plan], before: Analysis, after: Analysis) -> list[list[Plan]]:
    """Return, for each finding that stays in its place or its words, the fixes meant for it."""
    splices = splices_by_path(plans)

    def old_place(result: Result) -> Hashable:
        path = result.span.path
        return result.rule, path, shifted(result.span.start, splices.get(path, ()))

    def new_place(result: Result) -> Hashable:
        return result.rule, result.span.path, result.span.start

    def staying(old_key: _Key, new_key: _Key) -> list[list[Plan]]:
        had = Counter(map(old_key, (*before.results, *before.ignored)))
        has = Counter(map(new_key, (*after.results, *after.ignored)))
        mending = grouped(plans, lambda plan: old_key(plan.result))
        return [group for key, group in mending.items() if has[key] > had[key] - len(group)]

    return staying(old_place, new_place) + staying(_wording, _wording)


def harmful(plans: Sequence[Plan], before: Analysis, after: Analysis) -> list[list[Plan]]:
    """Return, for each new fault, the fixes that may be its cause."""
    groups = []
    for paths in _harm(before, after):
        near = [one for one in plans if not paths.isdisjoint(one.paths)]
        groups.append(near or list(plans))
    return groups


def _wording(result: Result) -> Hashable:
    return result.rule, result.span.path, result.message


def _harm(before: Analysis, after: Analysis) -> list[set[str]]:
    """Return the files involved in each new error, and in each loss of sight."""
    allowed = Counter(map(_wording, _errors(before)))
    harm = []
    for error in _errors(after):
        allowed[_wording(error)] -= 1
        if allowed[_wording(error)] < 0:
            harm.append({error.span.path, *(other.span.path for other in error.related)})
    old, new = before.scan, after.scan
    harm += ({path} for path in (_in_sight(old) - _in_sight(new)) | (_faults(new) - _faults(old)))
    if len(new.diagnostics.crashes) > len(old.diagnostics.crashes):
        harm.append(set())
    return harm


def _errors(analysis: Analysis) -> list[Result]:
    return [one for one in analysis.results if one.severity is Severity.ERROR]


def _in_sight(scan: Scan) -> Counter[str]:
    """Count by file the objects, and the boot code that is read whole."""
    launch_configs = (one for one in scan.launch_configs if not one.boot.has_unseen_code)
    return Counter(one.span.path for some in (scan.objects, launch_configs) for one in some)


def _faults(scan: Scan) -> Counter[str]:
    """Count by file what does not parse, even where its rule is off."""
    return Counter(one.span.path for one in scan.diagnostics.problems)
