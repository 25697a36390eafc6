"""All the settings of a project, and which of them govern what."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from nodevet.core.versions import Versions
from nodevet.discover.names import STDIN_PATH, folder_of, folders_above
from nodevet.settings.model import Settings


class SettingsTree:
    """The nearest settings govern, and take nothing from those above. The defaults lie on top."""

    def __init__(self, by_folder: Mapping[str, Settings], working_folder: str = "") -> None:
        self.written = by_folder
        self.by_folder = {"": Settings(), **by_folder}
        self.is_uniform = len(self.by_folder) == 1
        self._working_folder = working_folder
        self._homes: dict[str, str] = {}

    def __iter__(self) -> Iterator[Settings]:
        return iter(self.by_folder.values())

    def home_of(self, *anchors: str) -> str:
        """Return the folder of the settings for a file, or for a deployment by its anchors.

        The first anchor decides, unless a later one has settings further down the same folder.
        """
        home = ""
        for nearest in () if self.is_uniform else map(self._nearest, anchors):
            if not home or nearest.startswith(f"{home}/"):
                home = nearest
        return home

    def at(self, *anchors: str) -> Settings:
        return self.by_folder[self.home_of(*anchors)]

    def excludes(self, path: str) -> bool:
        """A folder's path ends with a slash."""
        return (self.by_folder[""] if self.is_uniform else self.at(path)).excludes(path)

    @property
    def has_excludes(self) -> bool:
        return any(one.exclude for one in self)

    def without_excludes(self) -> SettingsTree:
        plain = {folder: one._replace(exclude=None) for folder, one in self.written.items()}
        return SettingsTree(plain, self._working_folder)

    def without_versions(self) -> SettingsTree:
        def plain(settings: Settings) -> Settings:
            overrides = [one._replace(versions=Versions()) for one in settings.overrides]
            return settings._replace(versions=Versions(), overrides=overrides)

        by_folder = {folder: plain(one) for folder, one in self.written.items()}
        return SettingsTree(by_folder, self._working_folder)

    def _nearest(self, path: str) -> str:
        folder = self._working_folder if path == STDIN_PATH else folder_of(path)
        if folder not in self._homes:
            self._homes[folder] = nearest_in(self.by_folder, folder) or ""
        return self._homes[folder]


def nearest_in(by_folder: Mapping[str, Settings], folder: str) -> str | None:
    """Return the first folder with settings, from a folder upwards."""
    return next((up for up in (folder, *folders_above(folder)) if up in by_folder), None)
