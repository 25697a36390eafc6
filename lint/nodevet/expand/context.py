"""The state that the sources of one scan share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nodevet.core.source import SourceFile
from nodevet.core.versions import Versions
from nodevet.discover.project import Project
from nodevet.expand.manifests import Manifests
from nodevet.expand.model import Document, Expansion

GivenVersions = Callable[[Sequence[str]], Versions]  # for some paths, of which the last counts most


class Built(NamedTuple):
    documents: list[Document]
    files: set[str]  # what went into them, patches included


class Shared:
    def __init__(
        self,
        project: Project,
        values_files: Sequence[SourceFile] = (),
        given_versions: GivenVersions | None = None,
    ) -> None:
        self.project = project
        self.diagnostics = project.diagnostics
        self.manifests = Manifests(project)
        self.values_files = values_files  # from `--values`
        self.given_versions: GivenVersions = given_versions or (lambda _: Versions())
        self.bundles: list[Expansion] = []
        # Files that are judged as their users build them, and so not by themselves.
        self.claimed: set[str] = set()
        # Builds the objects of some kinds in some files as overlays do, if the project has any.
        self.as_built: Callable[[list[str], tuple[str, ...], str | None], Built] | None = None
        # The templates of Helm charts, which mean nothing until they are rendered.
        self.chart_templates: set[str] = set()
        # Scripts that are wired only to hosts that are not nodes.
        self.elsewhere: set[str] = set()
        # Scripts that an image build runs.
        self.baked: set[str] = set()
