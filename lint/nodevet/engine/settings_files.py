"""Finds and reads the settings files of a project, in the work tree or in a revision."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from nodevet.core.errors import RunError
from nodevet.core.groups import grouped
from nodevet.core.source import SourceFile
from nodevet.core.values import Value
from nodevet.discover.listing import SETTINGS_NAMES, enclosing_project
from nodevet.discover.names import folder_of, folders_above, name_of
from nodevet.discover.stores import Store, is_opaque
from nodevet.discover.work_tree import WorkTreeStore
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.own_rules import own_rules
from nodevet.engine.places import Places, existing
from nodevet.expand.model import Expansion
from nodevet.settings.model import Settings
from nodevet.settings.reading import read_settings
from nodevet.settings.tree import SettingsTree, nearest_in

_ANY_NAME = "\0"  # only a pattern for all files of a folder matches it


class SettingsFiles:
    def __init__(
        self, places: Places, config: str | None, store: WorkTreeStore, *, tracked_only: bool
    ) -> None:
        self._places = places
        self._config = existing(config) if config else None
        self._home = places.in_project(places.home)
        self._tracked_only = tracked_only and (places.home / ".git").exists()
        self._visited: set[str] = set()
        self._idle: set[str] = set()
        self._store = store
        listed = settings_among(store.paths)
        self.paths = set(filter(self._counts, listed))
        if self._config:
            self.paths.add(places.in_project(self._config))
        elif not self._tracked_only:  # those at the top count even if Git ignores them
            self.paths.update(self._on_disk(self._home))
        links = (path for path in self.paths if os.path.islink(places.root / path))
        self.linked = {*filter(None, map(store.follow, links))}  # folders may share their settings

    def in_work_tree(self) -> SettingsTree:
        files = GivenFiles(self._places, self._store if self._store.borrowed else None)
        if self._config:
            return SettingsTree({"": self._read(files, self._config)})
        found: dict[str, Settings] = {}
        for folder, paths in sorted(grouped(self.paths, folder_of).items()):
            if _enters(found, paths):
                found[folder] = self._read_only(files, paths)
        return self._tree(found | self._beyond_home(found))

    def in_revision(self, store: Store, today: SettingsTree, *, lenient: bool) -> SettingsTree:
        """Today's stand in for faulty ones; if `lenient`, also for none, and for its policies."""
        files, found = GivenFiles(self._places, store), dict[str, Settings]()
        had = {} if self._config else grouped(self._settings_then(store), folder_of)
        borrowed: set[str] = set()
        with suppress(RunError):
            if self._config:
                then = self._read(files, self._config)
                found[""] = then if lenient else _compiling(then)
        for folder in sorted({*had, *today.written}):
            now = today.written.get(folder)
            if folder in had:
                if not _enters(found, had[folder]):
                    continue
                if any(is_opaque(store, path) for path in had[folder]):
                    found[folder] = Settings()  # today's would hide what their change brings
                with suppress(RunError):  # the change may be what mends them
                    then = self._read_only(files, had[folder])
                    found[folder] = then if lenient and now is not None else _compiling(then)
            is_faulty = folder not in found and (folder in had or self._config)
            if now is None or not (lenient or is_faulty):
                continue
            home = nearest_in(found, folder)
            if home != folder and (folder in had or home is None or home in borrowed):
                found[folder] = self._with_advisories_of(files, now)
                borrowed.add(folder)
            elif home is not None and (now.policies or found[home].policies):
                found[folder] = found[home]._replace(policies=now.policies)
        return self._tree(found)

    def unused_above(self, paths: Iterable[str], tree: SettingsTree) -> list[str]:
        """Return a sentence for each file on the disk that was not listed. None is said twice."""
        folders = {up for path in paths for up in folders_above(path)} - self._visited
        self._visited |= folders
        found = (path for one in folders for path in self._on_disk(one) if path not in self.paths)
        unused = [] if self._config else [one for one in found if _enters(tree.written, [one])]
        cause = "does not track" if self._tracked_only else "ignores"
        shown = map(self._places.from_working_folder, sorted(unused))
        return [f"`{path}` is not used, as Git {cause} it; add it" for path in shown]

    def idle(self, deployments: Sequence[Expansion], tree: SettingsTree) -> Iterator[str]:
        """Yield a sentence, once, for settings whose objects are all deployed from elsewhere."""
        governing = {"", *(tree.home_of(*one.anchors) for one in deployments)}
        for one in () if governing >= tree.by_folder.keys() else deployments:
            paths = [document.root.span.path for document in one.documents]
            for path in (*paths, *(group.span.path for group in one.node_groups)):
                home = tree.home_of(path)
                if (
                    home not in governing
                    and home not in self._idle
                    and self._places.is_chosen(path)
                ):
                    self._idle.add(home)
                    folder, entry = map(self._places.from_working_folder, (home, one.anchors[0]))
                    yield (
                        f"the settings in `{folder}` govern no deployment: "
                        f"those above `{entry}`, which deploys its files, hold instead"
                    )

    def _settings_then(self, store: Store) -> set[str]:
        return settings_among(store.paths) - (settings_among(self._store.borrowed) - self.paths)

    def _counts(self, path: str) -> bool:
        """Git also lists a file that is deleted, or that is not fetched, like all around it."""
        location = self._places.root / path
        if path not in self._store.borrowed:
            return os.path.lexists(location)
        return location.parent.exists() or not is_opaque(self._store, path)

    def _on_disk(self, folder: str) -> list[str]:
        paths = (posixpath.join(folder, name) for name in SETTINGS_NAMES)
        return [path for path in paths if os.path.lexists(f"{self._places.root}/{path}")]

    def _tree(self, found: Mapping[str, Settings]) -> SettingsTree:
        return SettingsTree(found, self._places.in_project(self._places.working_folder))

    def _beyond_home(self, found: Mapping[str, Settings]) -> dict[str, Settings]:
        """A repository's settings also serve the PATHs beside it that lie in no project."""
        places = self._places
        if "" in found or self._home not in found or not (places.home / ".git").exists():
            return {}
        projects = map(places.in_project, filter(None, map(enclosing_project, places.folders)))
        return {"": found[self._home]} | {one: Settings() for one in projects if one not in found}

    def _read_only(self, files: GivenFiles, paths: Collection[str]) -> Settings:
        """Read the settings of a folder, which must have no second file of them."""
        if len(paths) > 1:
            first, second = map(self._places.from_working_folder, sorted(paths))
            raise RunError(f"`{first}` and `{second}` are both settings of one folder; keep one")
        return self._read(files, self._places.root / min(paths))

    def _read(self, files: GivenFiles, location: Path) -> Settings:
        places = self._places
        file = (files.read if self._config else files.read_own)(location)
        # The paths in settings count from their own folder; with `--config`, from the project's.
        folder = self._home if self._config else folder_of(file.path)
        shown = SourceFile(places.from_working_folder(file.path), file.content)
        settings = read_settings(shown, folder)
        advisories = [self._advisory_file(files, folder, one) for one in settings.advisories]
        return settings._replace(advisory_files=_valid(advisories))

    def _advisory_file(self, files: GivenFiles, folder: str, entry: Value) -> SourceFile:
        try:
            location = os.path.normpath(self._places.root / folder / (entry.string or ""))
            return files.read_own(Path(location))
        except (RunError, ValueError) as error:
            raise RunError(f"{entry.span}: {error}") from None

    def _with_advisories_of(self, files: GivenFiles, settings: Settings) -> Settings:
        with suppress(RunError):
            then = [files.read(self._places.root / one.path) for one in settings.advisory_files]
            return settings._replace(advisory_files=_valid(then))
        return settings


def settings_among(paths: Iterable[str]) -> set[str]:
    return {one for one in paths if one.endswith(SETTINGS_NAMES) and name_of(one) in SETTINGS_NAMES}


def _enters(above: Mapping[str, Settings], paths: Iterable[str]) -> bool:
    """Whether the settings above leave open the folder of some settings files."""
    folder = folder_of(path := min(paths))
    home = nearest_in(above, folder)
    return home is None or not all(map(above[home].excludes, (path, f"{folder}/{_ANY_NAME}")))


def _compiling(settings: Settings) -> Settings:
    """For those whose own policies will run. Raises `RunError`."""
    own_rules(SettingsTree({"": settings}))
    return settings


def _valid(advisories: list[SourceFile]) -> list[SourceFile]:
    if advisories:
        from nodevet.resolve.inventory.advisories import load_advisories

        load_advisories(advisories)  # a fault in them ends the run here, not in a rule
    return advisories
