"""Scripts that Packer runs or uploads while it bakes an image."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase

from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.context import Shared
from nodevet.expand.packer.json_templates import paths_in_json


def note_image_builds(expansion: Shared) -> None:
    project = expansion.project
    for path in project.mentioning('"provisioner', project.with_suffix("json")):
        with expansion.diagnostics.surviving(f"reading {path}"):
            _note(expansion, names.folder_of(path), paths_in_json(project, path))
    templates = (path for path in project.with_suffix("hcl") if path.endswith(".pkr.hcl"))
    for folder in sorted(set(map(names.folder_of, templates))):
        from nodevet.expand.packer.hcl_templates import paths_in_hcl

        with expansion.diagnostics.surviving(f"reading the Packer templates in {folder or '.'}"):
            _note(expansion, folder, paths_in_hcl(project, folder))


def _note(expansion: Shared, folder: str, patterns: set[str]) -> None:
    for pattern in patterns:
        if pattern.strip("*/."):
            expansion.baked.update(_files(expansion.project, folder, pattern))


def _files(project: Project, template_folder: str, pattern: str) -> list[str]:
    """Paths count from where Packer is started: the template's folder, or one above it."""
    folder = template_folder
    while not (found := list(_matches(project, folder, pattern))) and folder:
        folder = names.folder_of(folder)
    # To upload the whole work tree says nothing about any one file in it.
    parts = [one for one in found if one and not f"{template_folder}/".startswith(f"{one}/")]
    return [path for one in parts for path in project.files_in(one, recursive=True) or [one]]


def _matches(project: Project, folder: str, pattern: str) -> Iterator[str]:
    if "*" not in pattern:
        yield from filter(None, [project.find(folder, pattern)])
        return
    fixed = names.folder_of(pattern.partition("*")[0])
    below = project.find(folder, fixed or ".")
    if below is not None:
        rest = pattern[len(fixed) :].strip("/")
        for path in project.files_in(below, recursive=True):
            relative = path[len(below) :].lstrip("/")
            if fnmatchcase(relative, rest) or fnmatchcase(relative, f"{rest}/*"):
                yield path
