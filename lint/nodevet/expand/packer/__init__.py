"""Scripts that Packer runs or uploads while it bakes an image."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import partial

from nodevet.catalogue import NODES
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.model import TargetKind
from nodevet.expand.standalone import baked_scripts
from nodevet.expand.targets import EVERYTHING, Files, Rank, Target, Use, is_for_nodes


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    if files.query is not NODES:
        return
    in_hcl = (path for path in files.with_suffix("hcl") if path.endswith(".pkr.hcl"))
    first_in_folder = {names.folder_of(path): path for path in sorted(in_hcl, reverse=True)}
    in_json = files.holding(['"provisioners"'], files.with_suffix("json"))
    for path in (*in_json, *sorted(first_in_folder.values())):
        expand = partial(_expand, path)
        yield Target(TargetKind.FILE, path, path, Rank.HOSTS, [EVERYTHING], expand, is_for_nodes)


def _expand(template: str, files: Files) -> Iterator[Target]:
    folder = names.folder_of(template)
    if template.endswith(".hcl"):
        from nodevet.expand.packer.hcl_templates import paths_in_hcl

        patterns = paths_in_hcl(files, folder)
    else:
        from nodevet.expand.packer.json_templates import paths_in_json

        patterns = paths_in_json(files, template)
    named = (pattern for pattern in patterns if pattern.strip("*/."))
    scripts = sorted({path for pattern in named for path in _files(files, folder, pattern)})
    files.use(scripts, Use.IMAGE_BUILD)
    return baked_scripts(files, scripts)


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
