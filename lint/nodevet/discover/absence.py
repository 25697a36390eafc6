"""Whether a path that the project does not show is certainly missing where it is deployed."""

import posixpath

from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.discover.listing import ignore_rules, is_cached_copy, is_ignored
from nodevet.discover.pipelines import may_be_made
from nodevet.discover.project import Project

_SUBMODULE_PATH = regex(r'(?m)^\s*path\s*=\s*"?(.*?)/?"?\s*$')


def is_lost(project: Project, path: str) -> bool:
    """Whether it is gone, and nothing seems to make it before a deploying tool looks for it."""
    return is_gone(project, path) and not project.index.once(may_be_made, path)


def is_gone(project: Project, path: str, *, was_file: bool = False) -> bool:
    """What Git ignores may be generated, and a submodule or a link may hold anything."""
    index = project.index
    if project.is_file(path) or project.is_folder(path) or is_cached_copy(path):
        return False
    if index.leads_through_link(path) or index.is_excluded(path) or index.is_excluded(f"{path}/"):
        return False
    if index.store.has_unlisted(path):  # outside Git, only the given paths are listed
        return False
    above = [*names.folders_above(path)]
    if not {path, *above}.isdisjoint(_submodules(project, above)):
        return False
    texts = {f"{one}/".lstrip("/"): _text(project, one, ".gitignore") for one in above}
    rules = [(prefix, ignore_rules(text)) for prefix, text in texts.items() if text]
    # `out/*` ignores all that a folder holds, and so the folder. No other rule sets its name apart.
    as_folder = () if was_file else (f"{path}/", f"{path}/{names.name_of(path)}")
    ways = (path, *as_folder, *(f"{one}/" for one in above if one))
    return not any(is_ignored(one, [r for r in rules if one.startswith(r[0])]) for one in ways)


def _submodules(project: Project, folders: list[str]) -> set[str]:
    listings = ((one, _text(project, one, ".gitmodules")) for one in folders)
    return {
        posixpath.join(top, one) for top, text in listings for one in _SUBMODULE_PATH.findall(text)
    }


def _text(project: Project, folder: str, name: str) -> str:
    return (project.raw(posixpath.join(folder, name)) or b"").decode("utf-8-sig", "replace")
