"""A Git revision to compare with. It is scanned only if something that was read has changed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date

from nodevet.catalogue import KINDS
from nodevet.check.results import Result
from nodevet.check.subjects import builder_of, name_of, owner_of
from nodevet.core.diagnostics import Skipped
from nodevet.core.findings import Severity
from nodevet.core.groups import grouped
from nodevet.discover import names
from nodevet.discover.bases import day_of_head
from nodevet.discover.index import Index
from nodevet.engine.analysis import Analysis, analyse
from nodevet.engine.changes import Change
from nodevet.engine.coverage import Coverage
from nodevet.engine.opacity import misjudged, note_gaps
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.expand.references import loses_reference
from nodevet.plan.plan import Plan
from nodevet.resolve.inventory.lifecycle import data_date
from nodevet.resolve.scan import Scan
from nodevet.suppress.identity import KnownFinding, Occurrence, united
from nodevet.suppress.matching import Record


class Earlier:
    """Both sides are judged on one day, so that the calendar fails no change."""

    def __init__(self, workspace: Workspace, revision: str) -> None:
        day = max(data_date(), day_of_head(workspace.places.root) or date.min)
        self.workspace = workspace.at_revision(revision).comparing(day, None)
        self.present = workspace.comparing(day, self._scan)
        self._plan: Plan | None = None
        self.workspace.former = self.present.former = self._former_leads()

    def may_lose_a_class(self, is_chosen: Callable[[str], bool]) -> bool:
        """Whether a chosen file held one. Its pools may be anywhere."""
        changed = sorted(filter(is_chosen, self.workspace.changed))
        if not changed:
            return False
        files = self.workspace.plan().files
        return bool(files.holding(KINDS["class"].words, changed) or files.index.opaque)

    def compared(self, now: Analysis, selection: Selection, paths: set[str]) -> "Comparison | None":
        """Judge the revision in some files and the changed ones; None if nothing has changed."""
        changed = self.workspace.changed_from(now.scan.project.index, paths)
        if not changed:
            return None
        base = self.workspace.reusing(now.scan.plan, changed)
        return Comparison(base, self._plan, selection.graded_by(base.settings), now, paths, changed)

    def note_gaps(self, now: Scan, comparison: "Comparison | None", paths: Iterable[str]) -> None:
        plan = comparison.then.scan.plan if comparison else self._plan
        if plan and self.workspace.revision:
            note_gaps(self.workspace.revision, plan, now, paths)

    def _former_leads(self) -> frozenset[str]:
        """The base is asked only if the change takes away a file, or a word that names one."""
        then, now = self.workspace.revision, self.present.store
        assert then
        if not (changed := {*filter(names.may_configure_nodes, then.changed)}):
            return frozenset()
        old, new = Index(then), Index(now)
        gone, edited = changed - new.listed, changed & old.listed & new.listed
        cut = [path for path in edited if loses_reference(old, new, path)]
        if not (gone or cut):
            return frozenset()
        from nodevet.plan.losses import former_leads

        return former_leads(self.workspace.plan(), gone, cut)

    def _scan(self, present: Plan) -> Scan | None:
        if self._plan is None:
            if not (changed := self.workspace.changed_from(present.files.index)):
                return None
            self._plan = self.workspace.reusing(present, changed).plan()
            self._plan.expand_nodes()
        return self.workspace.scan_of(self._plan)


class Comparison:
    """The findings of a revision, beside the present ones."""

    def __init__(
        self,
        base: Workspace,
        plan: Plan | None,
        selection: Selection,
        now: Analysis,
        paths: set[str],
        changed: set[str],
    ) -> None:
        self._base, self._selection, self._now, self._changed = base, selection, now, changed
        self._is_wanted = (paths | changed).__contains__
        self.then = analyse(base, selection, self._is_wanted, plan)

    def record(self) -> Record:
        analyses, known = [self.then], [*self._known(self.then, self.then.results)]
        if self.then.scan.diagnostics.problems or any(a.rule.syntax for a in self.then.results):
            from nodevet.engine.mending import uncovered

            if found := uncovered(self.then, self._now, self._changed, self._analysis_with):
                analyses.append(found[0])
                known = united(known, self._known(*found))
        scans = [one.scan for one in analyses]
        known += self._pins(scans)
        if unsure := misjudged(self.then.scan, self._now.scan, self._changed):
            known = [one for one in known if one.deployment not in unsure]
        change = Change(scans, self._now.scan)
        return Record(known, change.is_same_deployment, change.has_moved, change.is_renamed)

    def newly_skipped(self, now: Iterable[Skipped]) -> list[Skipped]:
        """A skip that only moved to another line is not new."""

        def unplaced(one: Skipped) -> tuple[str, str]:
            return one.path, re.sub(r"(?<=line )\d+", "", one.reason)

        known = Counter(map(unplaced, Coverage(self._base, self.then.scan).unread))
        return [one for key, same in grouped(now, unplaced).items() for one in same[known[key] :]]

    def on_changed_lines(self, results: Iterable[Result]) -> Iterator[Result]:
        for path, alike in grouped(results, lambda one: one.span.path).items():
            file = self.then.scan.project.read(path)
            old_lines = set(file.content.split("\n") if file else ())
            yield from (one for one in alike if one.span.file.line(one.span.line) not in old_lines)

    def _analysis_with(self, files: dict[str, bytes]) -> Analysis:
        edited = self._base.with_files(files).reusing(self.then.scan.plan, files)
        return analyse(edited, self._selection, self._is_wanted)

    @staticmethod
    def _known(analysis: Analysis, results: Iterable[Result]) -> Iterator[KnownFinding]:
        return (known for one in results for known in analysis.identities.deployed(one))

    def _pins(self, scans: list[Scan]) -> Iterator[KnownFinding]:
        """An image with no finding counts too: too little may be known of it to give one."""
        pins = ((one.rule.id, one.finding.pinned) for one in self._now.results)
        rules = {rule for rule, pinned in pins if pinned and pinned.unproven_gains}
        for launch in (one for scan in scans for one in scan.launch_configs) if rules else ():
            from nodevet.resolve.inventory.pins import Pin

            owner, builder = owner_of(launch) or launch, builder_of(launch)
            for image in (one for one in launch.images if one.release or one.floats):
                span = image.release_span if image.release else image.text.span()
                for rule in rules:
                    yield KnownFinding(
                        Occurrence(
                            self._base.places.from_home(span.path), rule, name_of(owner), ""
                        ),
                        Severity.NOTE,
                        context="",
                        pinned=Pin.of(launch, image).recorded,
                        deployment=builder.name if builder else "",
                        home=owner.span.path,
                    )
