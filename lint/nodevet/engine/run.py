"""A scan of files on the disk that takes no notice of settings, for tests of the model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from nodevet.core.journal import Journal
from nodevet.core.source import SourceFile
from nodevet.discover.listing import list_files, project_root
from nodevet.discover.project import Project
from nodevet.discover.stores import DiskStore
from nodevet.expand.pipeline import expand
from nodevet.resolve.scan import Givens, Scan


def scan_paths(
    targets: Sequence[Path], folder: Path, givens: Givens, values_files: Sequence[SourceFile] = ()
) -> Scan:
    root, journal = project_root(targets, folder), Journal()
    project = Project(DiskStore(root, list_files(root, targets, journal)), journal, name=root.name)
    return Scan(expand(project, values_files, givens.versions), givens)
