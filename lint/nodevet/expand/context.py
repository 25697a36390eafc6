"""The state that the sources of one scan share."""

from __future__ import annotations

from collections.abc import Sequence

from nodevet.core.source import SourceFile
from nodevet.discover.project import Project
from nodevet.expand.manifests import Manifests
from nodevet.expand.model import Bundle


class Expansion:
    def __init__(self, project: Project, values_files: Sequence[SourceFile] = ()) -> None:
        self.project = project
        self.journal = project.journal
        self.manifests = Manifests(project)
        self.values_files = values_files  # from `--values`
        self.bundles: list[Bundle] = []
        # Files that are judged as their users build them, and so not by themselves.
        self.claimed: set[str] = set()
        # Scripts that are wired only to hosts that are not nodes.
        self.elsewhere: set[str] = set()
        # Scripts that an image build runs.
        self.baked: set[str] = set()
