"""What a run hands to the reporters."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping

from nodevet.check.results import Result
from nodevet.core.diagnostics import Crash, Skipped
from nodevet.core.findings import Severity
from nodevet.core.fixes import Objection
from nodevet.core.records import NamedTuple
from nodevet.engine.analysis import Analysis
from nodevet.engine.places import Places
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Request


class Outcome(NamedTuple):
    request: Request
    places: Places
    selection: Selection
    results: list[Result]
    separate_results: list[Result]  # with those that another stands for
    fingerprint: Callable[[Result], str]
    skipped: list[Skipped]
    failing_skips: Collection[Skipped]  # with `--fail-on-skipped`
    crashes: list[Crash]
    files: int
    objects: int
    ignored: int  # by comments
    baselined: int
    older: int  # than `--since`
    on_changed_lines: Collection[Result]  # known only with `--since`
    analysis: Analysis
    may_edit: Callable[[str], bool]
    trials: Mapping[Result, Objection | None] = {}  # of the fixes that were tried; None: it is safe

    @property
    def suppressed(self) -> int:
        return self.ignored + self.baselined + self.older

    @property
    def counts(self) -> Counter[Severity]:
        return Counter(result.severity for result in self.results)

    @property
    def exit_status(self) -> int:
        if self.crashes:
            return 2
        return int(any(one.fails for one in self.results) or bool(self.failing_skips))

    def most_urgent_first(self) -> list[Result]:
        """The order for consumers that show only so many."""
        return sorted(self.results, key=lambda r: (-r.severity, r not in self.on_changed_lines))
