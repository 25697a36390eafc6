"""Which files of a chart's folder play which part."""

from __future__ import annotations

import posixpath

from nodevet.discover import names
from nodevet.discover.project import Project

DEFAULTS = "values.yaml"


def template_paths(project: Project, folder: str) -> list[str]:
    return project.files_in(posixpath.join(folder, "templates"), recursive=True)


def values_paths(project: Project, folder: str) -> list[str]:
    """List `values*.yaml`, the defaults included."""
    return [
        path
        for path in project.files_in(folder)
        if names.name_of(path).startswith("values") and path.endswith((".yaml", ".yml"))
    ]


def within(folder: str, path: str) -> str:
    """Return a path as the chart in `folder` names it."""
    return path[len(folder) + 1 :] if folder else path


def fetched_manifests(project: Project, folder: str, templates: list[str]) -> list[str]:
    """List the YAML files that a template seems to read through `.Files`."""
    readers = [project.searchable(path) for path in project.mentioning(".Files", templates)]
    if not readers:
        return []
    others = filter(names.may_hold_yaml, project.files_in(folder, recursive=True))
    return [path for path in others if _is_named(within(folder, path), readers)]


def _is_named(name: str, readers: list[bytes]) -> bool:
    """By its whole name, or by its folder and a pattern."""
    starts = [name, *(f"{names.folder_of(name)}/{wild}".lstrip("/") for wild in ("*", "%"))]
    needles = [f'"{start}'.encode() for start in starts if start != "%"]
    return any(needle in reader for reader in readers for needle in needles)
