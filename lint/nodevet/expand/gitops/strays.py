"""Paths that a kustomization lists and the project lacks: what they were, or may come to be."""

import posixpath
from collections.abc import Iterable, Iterator

from nodevet.core.patterns import regex
from nodevet.core.wording import closest
from nodevet.discover import names
from nodevet.discover.absence import is_gone, is_lost
from nodevet.discover.index import Index
from nodevet.discover.pipelines import command_lines, has_model, may_be_made, may_be_overwritten
from nodevet.discover.project import Project
from nodevet.expand.references import KUSTOMIZATION_NAMES, first_missing_step, listed_kustomization

# A word that is a whole item of a list.
_LISTED = regex(rb"""(?m)(?:^ {0,4}- +|[\[,] *)["']?([\w.][\w./-]*+)["']? *(?:[\],#]|\r?$)""")
_EDITS = regex(rb"kustomize edit add (?:resource|base|component|configmap|secret)")


def heirs_in(index: Index, path: str) -> frozenset[str]:
    """Return the heirs of all that a kustomization seems to list in vain, for its bound."""
    folder, words = names.folder_of(path), _LISTED.findall(index.content_of(path))
    listed = {posixpath.normpath(posixpath.join(folder, one.decode())) for one in words}
    lacking = (
        one for one in listed if one not in index.listed and not listed_kustomization(index, one)
    )
    return frozenset(heir for one in lacking for heir in heirs_of(index, one, path))


def heirs_of(index: Index, missing: str, user: str) -> Iterator[str]:
    """Yield what a missing path sat beside, or what it may have been renamed to."""
    if names.name_of(missing) in KUSTOMIZATION_NAMES:
        missing = names.folder_of(missing)
    if missing in index.folders:
        yield from (one for one in _manifests_below(index, missing) if one != user)
        return
    if missing.startswith("..") or missing == ".":
        return
    home, name, rest = first_missing_step(index, missing)
    if not rest and names.may_hold_yaml(name):
        yield from _manifests(index, home)
        return
    others = {
        names.name_of(one): posixpath.join(one, rest).rstrip("/") for one in index.folders[home][1]
    }
    entries = {name: listed_kustomization(index, one) or one for name, one in others.items()}
    found = {name: one for name, one in entries.items() if one in index.listed and one != user}
    if found:
        meant = min(found) if len(found) == 1 else closest(name, found)
        yield from [found[meant]] if meant else ()


def _manifests(index: Index, folder: str) -> Iterator[str]:
    files = filter(names.may_hold_yaml, index.folders[folder][0])
    return (one for one in files if names.name_of(one) not in KUSTOMIZATION_NAMES)


def _manifests_below(index: Index, folder: str) -> Iterator[str]:
    """A subfolder with a kustomization of its own was not listed file by file."""
    yield from _manifests(index, folder)
    for inner in index.folders[folder][1]:
        own = listed_kustomization(index, inner)
        yield from [own] if own else _manifests_below(index, inner)


def is_lacking(project: Project, missing: str) -> bool:
    """A kustomization has several names, and what writes to its folder may make it."""
    index, folder = project.index, names.folder_of(missing)
    if names.name_of(missing) not in KUSTOMIZATION_NAMES:
        return is_lost(project, missing)
    return not index.once(may_be_made, folder) and all(
        is_gone(project, posixpath.join(folder, name)) and not has_model(index, folder, name)
        for name in KUSTOMIZATION_NAMES
    )


def may_be_edited(project: Project, paths: Iterable[str]) -> bool:
    """Whether a script or pipeline completes some kustomization, or one of these files."""
    index = project.index
    is_edited = any(map(_EDITS.search, index.once(command_lines, "kustomize edit")))
    return is_edited or any(index.once(may_be_overwritten, one) for one in paths)
