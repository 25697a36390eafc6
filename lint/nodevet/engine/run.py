"""One scan, from paths to results."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from nodevet.check.registry import built_in_rules
from nodevet.check.runner import run_rules
from nodevet.core.journal import Journal
from nodevet.core.source import SourceFile
from nodevet.discover.listing import list_files, project_root
from nodevet.discover.project import Project
from nodevet.discover.stores import DiskStore
from nodevet.engine.outcome import Outcome
from nodevet.expand.pipeline import expand
from nodevet.resolve.scan import Givens, Scan


def scan_paths(
    targets: Sequence[Path], folder: Path, givens: Givens, values_files: Sequence[SourceFile] = ()
) -> Scan:
    root, journal = project_root(targets, folder), Journal()
    project = Project(DiskStore(root, list_files(root, targets, journal)), journal, name=root.name)
    return Scan(expand(project, values_files, givens.versions), givens)


def check_scan(scan: Scan, root: Path, folder: Path) -> Outcome:
    rules = list(built_in_rules().values())
    results = run_rules(scan, rules)
    journal = scan.journal
    files, objects = len(scan.project.files_read), len(scan.objects)
    return Outcome(
        root, folder, rules, results, [*journal.skipped], journal.crashes, files, objects
    )
