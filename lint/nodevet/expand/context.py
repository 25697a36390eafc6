"""The state that the sources of one scan share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from nodevet.core.source import SourceFile
from nodevet.core.versions import Versions
from nodevet.discover.project import Project
from nodevet.expand.manifests import Manifests
from nodevet.expand.model import Bundle

GivenVersions = Callable[[Sequence[str]], Versions]  # for some paths, of which the last counts most


class Expansion:
    def __init__(
        self,
        project: Project,
        values_files: Sequence[SourceFile] = (),
        given_versions: GivenVersions | None = None,
    ) -> None:
        self.project = project
        self.journal = project.journal
        self.manifests = Manifests(project)
        self.values_files = values_files  # from `--values`
        self.given_versions: GivenVersions = given_versions or (lambda _: Versions())
        self.bundles: list[Bundle] = []
        # Files that are judged as their users build them, and so not by themselves.
        self.claimed: set[str] = set()
        # The templates of Helm charts, which mean nothing until they are rendered.
        self.chart_templates: set[str] = set()
        # Scripts that are wired only to hosts that are not nodes.
        self.elsewhere: set[str] = set()
        # Scripts that an image build runs.
        self.baked: set[str] = set()
