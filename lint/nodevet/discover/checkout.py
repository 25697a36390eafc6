"""How the files of a work tree relate to Git's objects, found out without running a filter."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from nodevet.core.limits import MAX_FILE_BYTES
from nodevet.discover.git import GitError, run_git
from nodevet.discover.objects import LINK_MODE, Entry

_SHA1_DIGITS = 40
_SWITCHED_OFF = ("clean=", "smudge=", "process=", "required=false")


class Checkout:
    """One repository, without its submodules. Names count from its own top."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._drivers = _filter_drivers(home)
        self.staged: dict[str, Entry] = {}
        self._doubtful: set[str] = set()  # the file may differ from what is staged
        listing = self._unfiltered("ls-files", "-zv", "--stage", "--modified")
        for line in os.fsdecode(listing).split("\0")[:-1]:
            about, _, name = line.partition("\t")
            self.staged[name] = Entry(about[2:8], about[9:-2])
            if about[0] != "H":  # modified or unmerged, or Git was told not to look
                self._doubtful.add(name)

    def differing(self, entries: Mapping[str, Entry]) -> set[str]:
        """Return the names whose files hold something other than these entries."""
        others = {name for name, entry in entries.items() if self.staged.get(name) != entry}
        unsure = (others - self.staged.keys()) | (self._doubtful & entries.keys())
        differing = {one for one in others - unsure if not _alike(self.staged[one], entries[one])}
        unequal = {name for name in unsure if not self._holds(name, entries[name])}
        filtered = self.filters(unequal)
        same = {
            one
            for one in filtered
            if self.staged.get(one) == entries[one] and self._is_as_staged(one)
        }
        converted = self._converted_ids(unequal - filtered.keys())
        same.update(name for name, blob in converted.items() if entries[name].id == blob)
        return differing | (unequal - same)

    def filters(self, names: Collection[str]) -> dict[str, str]:
        """Return the driver of each file that this clone passes through one."""
        if not (names and self._drivers):
            return {}
        asked = b"".join(os.fsencode(name) + b"\0" for name in names)
        answer = run_git(self.home, "check-attr", "-z", "--stdin", "filter", given=asked)
        fields = os.fsdecode(answer).split("\0")
        pairs = zip(fields[0::3], fields[2::3], strict=False)
        return {name: driver for name, driver in pairs if driver in self._drivers}

    def _holds(self, name: str, entry: Entry) -> bool:
        """Whether a file has exactly the bytes of a blob."""
        from hashlib import sha1, sha256  # slow to import

        location = self.home / name
        try:
            if location.is_symlink():
                if entry.mode != LINK_MODE:
                    return False
                data = os.fsencode(os.readlink(location))
            elif location.is_file() and location.stat().st_size <= MAX_FILE_BYTES:
                data = location.read_bytes()
            else:
                return False
        except OSError:
            return False
        digest = sha1 if len(entry.id) == _SHA1_DIGITS else sha256
        blob = b"blob %d\0%b" % (len(data), data)
        return digest(blob, usedforsecurity=False).hexdigest() == entry.id

    def _is_as_staged(self, name: str) -> bool:
        """Git counts in seconds, and asks the filter about a file as young as the index."""
        with suppress(OSError):
            status = os.lstat(self.home / name)
            return self._recorded.get(name) == (status.st_mtime_ns, status.st_size)
        return False

    @cached_property
    def _recorded(self) -> dict[str, tuple[int, int]]:
        """The time and size of each file when Git last compared it."""
        listing = os.fsdecode(run_git(self.home, "ls-files", "-z", "--debug"))
        found = re.findall(r"(?s)([^\0]+)\0.*?mtime: (\d+):(\d+).*?size: (\d+)[^\n]*\n", listing)
        return {name: (int(s) * 10**9 + int(ns), int(size)) for name, s, ns, size in found}

    def _converted_ids(self, names: Collection[str]) -> dict[str, str]:
        """Hash files as `git add` would: after `eol`, `ident` and `working-tree-encoding`."""
        places = {name: self.home / name for name in names if "\n" not in name and name[0] != '"'}
        files = [name for name, at in places.items() if os.path.isfile(at) and not at.is_symlink()]
        with suppress(GitError, ValueError):
            asked = b"".join(os.fsencode(name) + b"\n" for name in files)
            found = asked and self._unfiltered("hash-object", "--stdin-paths", given=asked)
            return dict(zip(files, found.decode().split(), strict=True))
        return {}

    def _unfiltered(self, *arguments: str, given: bytes = b"") -> bytes:
        off = (f"filter.{driver}.{key}" for driver in self._drivers for key in _SWITCHED_OFF)
        flags = (word for setting in off for word in ("-c", setting))
        return run_git(self.home, *flags, *arguments, given=given)


def _alike(one: Entry, other: Entry) -> bool:
    return one.id == other.id and (one.mode == LINK_MODE) == (other.mode == LINK_MODE)


def _filter_drivers(home: Path) -> dict[str, dict[str, str]]:
    drivers: dict[str, dict[str, str]] = {}
    for setting in os.fsdecode(run_git(home, "config", "-z", "--list")).split("\0"):
        key, _, value = setting.partition("\n")
        driver, _, field = key.removeprefix("filter.").rpartition(".")
        if key.startswith("filter.") and field in ("clean", "smudge", "process"):
            if "=" in driver:  # `-c` could not switch it off
                raise GitError(f"the name of the filter `{driver}` has a `=`; rename it")
            drivers.setdefault(driver, {})[field] = value
    return drivers
