"""Finds kustomizations, and the files of Flux and Argo CD objects that apply a folder."""

from collections.abc import Collection, Iterator
from functools import partial

from nodevet.catalogue import KINDS, NODES, Kind, sounds_like_nodes
from nodevet.discover import names
from nodevet.discover.names import STDIN_PATH
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.gitops.strays import heirs_in
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.references import KUSTOMIZATION_NAMES, installed_by, listed_by
from nodevet.expand.targets import EVERYTHING, Files, Rank, Target


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    """Appliers come first, and the widest of them, as only a build shows what those use."""
    index, applier = files.index, KINDS["applier"]
    kustomizations = files.named(*KUSTOMIZATION_NAMES)
    # An excluded one expands to nothing, but its bound belongs to those that build on it.
    kustomizations += sorted(p for p in index.excluded if names.name_of(p) in KUSTOMIZATION_NAMES)
    appliers = {*files.holding(applier.words, files.of_kind(*applier.names))}
    appliers -= {STDIN_PATH, *kustomizations}
    bounds = {path: index.once(installed_by, path) for path in sorted(appliers)}
    bounds = dict(sorted(bounds.items(), key=lambda pair: EVERYTHING not in pair[1]))
    bounds |= {path: index.once(listed_by, path) | heirs_in(index, path) for path in kustomizations}
    for path, bound in bounds.items():
        if not is_chart_template(files, path):
            name = path if path in appliers else names.folder_of(path) or "."
            expand, answers = partial(_expand, path), partial(hints_at_nodes, files, path)
            yield Target(TargetKind.KUSTOMIZATION, name, path, Rank.OVERLAY, bound, expand, answers)


def hints_at_nodes(project: Project, path: str, query: Kind) -> bool:
    """What it names may be missing or remote, and so hold no word."""
    if query is not NODES:
        return False
    return sounds_like_nodes(f"{path} {project.searchable(path).decode(errors='replace')}")


def _expand(path: str, files: Files) -> Iterator[Expansion | Target]:
    from nodevet.expand.gitops.overlays import starting_at

    return iter(()) if path in files.index.excluded else starting_at(path, files)
