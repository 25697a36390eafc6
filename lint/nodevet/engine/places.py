"""Where the project is, which part of it the user asked about, and what its files are called."""

import os
from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path

from nodevet.core.errors import RunError, suggestion
from nodevet.discover import names
from nodevet.discover.listing import enclosing_project, nearest_folder, project_root
from nodevet.discover.names import STDIN_PATH

STDIN_ARGUMENT = "-"


class Places:
    def __init__(self, arguments: Sequence[str], *, may_be_gone: bool = False) -> None:
        self.working_folder = _working_folder()
        typed = [path for path in arguments if path != STDIN_ARGUMENT]
        # What the work tree lacks, and an earlier revision must have.
        gone = [path for path in typed if may_be_gone and path and not os.path.lexists(path)]
        self.gone = {Path(os.path.realpath(path)): path for path in gone}
        self._typed = {existing(path): path for path in typed if path not in gone}
        self.targets = list(self._typed)
        left = [next(filter(os.path.isdir, location.parents)) for location in self.gone]
        starts = [*self.targets, *left] or [self.working_folder]
        self.folders = list(dict.fromkeys(map(nearest_folder, starts)))
        # The paths of a scan count from the root. It lies above the home, which has the baseline,
        # only if the targets are in several projects.
        self.root = project_root(starts, self.working_folder)
        project = next(filter(None, map(enclosing_project, starts)), None)
        self.home = project or self.root
        self.lacks_context = project is None and self.working_folder not in starts
        self.chosen = {self.in_project(target) for target in (*self.targets, *self.gone)}

    def in_project(self, location: Path) -> str:
        """Return an absolute path as the scan knows it: "" for the root."""
        path = _relative(location, self.root)
        return "" if path == "." else path

    def is_chosen(self, path: str) -> bool:
        if path == STDIN_PATH or "" in self.chosen:
            return True
        while path and path not in self.chosen:
            path = names.folder_of(path)
        return path in self.chosen

    def choosing(self, paths: Iterable[str]) -> "Places":
        other = copy(self)
        other.chosen = set(paths)
        return other

    def from_home(self, path: str) -> str:
        """Name a path for CI systems and baselines."""
        if self.root == self.home or path == STDIN_PATH:
            return path
        return _relative(self.root / path, self.home)

    def from_working_folder(self, path: str) -> str:
        """Name a path for the user: through the link that led to it, if it lies elsewhere."""
        if self.root == self.working_folder or path == STDIN_PATH:
            return path
        location = self.root / path
        if not location.is_relative_to(self.working_folder):
            real = next((up for up in (location, *location.parents) if up in self._typed), None)
            if real and os.path.realpath(typed := os.path.abspath(self._typed[real])) == str(real):
                location = typed / location.relative_to(real)
        return _relative(location, self.working_folder)


def missing(argument: str) -> RunError:
    return RunError(f"`{argument}` does not exist{_similar_path(argument)}")


def existing(argument: str) -> Path:
    """Return the real location of a path that the user gave."""
    try:
        os.stat(argument)
    except FileNotFoundError:
        raise missing(argument) from None
    except OSError as error:
        raise RunError(f"`{argument}` cannot be opened: {error.strerror}") from None
    location = Path(os.path.realpath(argument))
    if not location.exists():
        raise RunError(f"`{argument}` is a pipe; send it to `nodevet check -`")
    return location


def _similar_path(argument: str) -> str:
    """Mend the first part of the path that does not exist."""
    path = Path(argument)
    wrong = next((up for up in reversed(path.parents) if not up.exists()), path)
    try:
        siblings = set(os.listdir(wrong.parent)) - {wrong.name}
    except OSError:
        return ""
    return suggestion(wrong.name, siblings)


def _working_folder() -> Path:
    try:
        return Path.cwd().resolve()
    except OSError as error:
        raise RunError(f"the working folder cannot be opened: {error.strerror}") from None


def _relative(location: Path, folder: Path) -> str:
    try:
        return os.path.relpath(location, folder).replace(os.sep, "/")
    except ValueError:  # another drive, on Windows
        return location.as_posix()
