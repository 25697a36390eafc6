"""Runs the rules over a scan, with the settings' severities and the inline ignores."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from nodevet.check.merging import merged
from nodevet.check.results import Hit, Result
from nodevet.check.runner import run_rules, subjects_of
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.resolve.scan import Scan
from nodevet.suppress.identity import Identities
from nodevet.suppress.inline import InlineIgnores


class Analysis(NamedTuple):
    """All findings of a project, whichever paths the user asked about."""

    scan: Scan
    results: list[Result]
    ignored: list[Result]
    identities: Identities


def examine(workspace: Workspace, selection: Selection, scan: Scan) -> Analysis:
    diagnostics = scan.diagnostics
    hits = run_rules(
        selection.rules, subjects_of(scan, workspace.progress("Checking")), diagnostics
    )
    ignores = InlineIgnores([*workspace.values_files, *scan.project.files_read])
    shown: list[Hit] = []
    hidden: list[Hit] = []

    def sort_out(hits: Iterable[Hit]) -> None:
        for hit in hits:
            is_ignored = ignores.cover(hit)  # even if it is then dropped, the comment has a use
            if graded := selection.graded(hit):
                (hidden if is_ignored else shown).append(graded)

    sort_out(hits)
    unread = diagnostics.unread_paths

    def ran(rule: str, path: str) -> bool:
        return not diagnostics.crashes and path not in unread and selection.applies(rule, path)

    sort_out(run_rules(selection.rules, ignores.unused(workspace.rule_ids, ran), diagnostics))
    results, places = merged(shown), {hit.place for hit in shown}
    ignored = merged(hit for hit in hidden if hit.place not in places)
    return Analysis(scan, results, ignored, Identities(results, workspace.places.from_home))
