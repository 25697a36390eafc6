"""Where a write really lands. Whoever can commit a link must not get to choose that."""

import errno
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nodevet.core.errors import RunError
from nodevet.discover.git import GitError, git_path, run_git, work_tree
from nodevet.discover.listing import enclosing_project
from nodevet.engine.places import Places


def destination(path: Path, places: Places) -> Path:
    """Resolve a path, unless a project's link takes it out of that project or into `.git`."""
    real = Path(os.path.realpath(path))
    if os.path.realpath(real) != str(real):  # it gives up at a loop, and leaves later links in
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
    for link in _links_on(path.absolute(), set()):
        project = enclosing_project(link.parent) or places.root
        if not real.is_relative_to(project):
            where = "out of the project"
        elif _is_gits_own(real, project):
            where = "into Git's own folder"
        else:
            continue
        if _came_with_project(link, places):
            culprit = "it" if link == path.absolute() else f"`{shown(link, places)}`"
            cause = f"{culprit} is a link that leads {where}"
            raise RunError(f"`{shown(path, places)}` cannot be written: {cause}")
    return real


def shown(path: Path, places: Places) -> str:
    is_ours = path.is_relative_to(places.root)
    return places.from_working_folder(places.in_project(path)) if is_ours else str(path)


def _links_on(path: Path, seen: set[Path]) -> Iterator[Path]:
    for step in (*reversed(path.parents), path):
        location = Path(os.path.realpath(step.parent), step.name)
        if location not in seen and os.path.islink(location):
            seen.add(location)
            yield location
            yield from _links_on(location.parent / os.readlink(location), seen)


def _is_gits_own(location: Path, project: Path) -> bool:
    if ".git" in map(str.lower, location.relative_to(project).parts):
        return True
    with suppress(GitError):
        folder = git_path(project, "--git-common-dir")
        return location.is_relative_to(os.path.realpath(folder))
    return False


def _came_with_project(link: Path, places: Places) -> bool:
    """A link is the user's own if Git ignores it; in another repository, if Git lacks it."""
    is_scanned = link.is_relative_to(places.root)
    if tree := work_tree(link.parent):
        untracked = ("--others", "--exclude-standard") if is_scanned else ()
        name = f":(literal,icase){link.relative_to(tree).as_posix()}"
        with suppress(GitError):
            return bool(run_git(tree, "ls-files", "--cached", *untracked, "--", name))
    return is_scanned or tree is not None
