"""Which chart a release installs."""

import posixpath

from nodevet.catalogue import KARPENTER
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.values import Absent, Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import DEFAULTS, DESCRIPTION, has_upstream_settings
from nodevet.expand.targets import Files


class Chart(NamedTuple):
    version: Value
    name: str | None = None
    folder: str | None = None  # if it is in the project


def remote_chart(reference: str | None, version: Value) -> Chart:
    """Take the name from `karpenter`, `repo/karpenter` or `oci://host/karpenter:1.8.2`."""
    name = names.name_of((reference or "").rstrip("/")).partition(":")[0].partition("@")[0]
    return Chart(version, name or None)


def local_chart(files: Files, folder: str | None, reference: Value) -> Chart | None:
    """Return the chart in a folder, if there is one."""
    description = _first_document(files, folder, DESCRIPTION)
    if description is None:
        return None
    name = description.get("name").string
    if name != KARPENTER:
        return Chart(description.get("version"), name, folder)
    defaults = _first_document(files, folder, DEFAULTS)
    if defaults and has_upstream_settings(defaults):
        return Chart(description.get("version"), name, folder)
    return Chart(Absent(reference.source, reference.start, reference.end), None, folder)


def in_repository(project: Project, reference: Value, path: str | None = None) -> str | None:
    """Find what a path from the root of a Git repository names: the reference's, by default.

    A project may hold several such repositories, so every folder above the reference is tried.
    """
    if (written := path or reference.string) is None:
        return None
    steps = names.folder_of(reference.span.path).split("/")
    for depth in range(len(steps) + 1):
        found = project.find("/".join(steps[:depth]), written.lstrip("/") or ".")
        if found is not None:
            return found
    return None


def place_of(path: Value) -> Span:
    """Return where a path is edited: in the values, if a template prints it."""
    return path.text.span() if path.text and path.text.paths != {path.span.path} else path.span


def _first_document(files: Files, folder: str | None, name: str) -> Value | None:
    stream = None if folder is None else files.stream(posixpath.join(folder, name))
    return stream.first if stream else None
