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
_SECOND = 10**9
_COMMANDS = (".clean", ".smudge", ".process")
_SWITCHED_OFF = ("clean=", "smudge=", "process=", "required=false")


class Checkout:
    """One repository, without its submodules. Names count from its own top."""

    def __init__(self, home: Path) -> None:
        self.home = home

    @cached_property
    def config(self) -> dict[str, str]:
        settings = os.fsdecode(run_git(self.home, "config", "-z", "--list")).split("\0")
        return dict(setting.partition("\n")[::2] for setting in settings)

    @cached_property
    def drivers(self) -> set[str]:
        """The filters that this clone is set up for."""
        keys = (key.partition(".") for key in self.config if key.endswith(_COMMANDS))
        return {rest.rpartition(".")[0] for section, _, rest in keys if section == "filter"}

    @property
    def has_links(self) -> bool:
        """Else Git writes a link as a file that holds its target."""
        return self.config.get("core.symlinks", "").lower() not in ("false", "no", "off", "0")

    @property
    def staged(self) -> dict[str, Entry]:
        return self._index[0]

    def may_disguise(self, driver: str) -> bool:
        """A filter that only cleans leaves what a checkout writes back unchanged."""
        smudge, process = (self.config.get(f"filter.{driver}.{k}") for k in ("smudge", "process"))
        is_harmless = driver in self.drivers and not process and smudge in (None, "", "cat")
        return driver != "lfs" and not is_harmless

    def differing(self, entries: Mapping[str, Entry]) -> set[str]:
        """Return the names whose files hold something other than these entries."""
        if not entries:
            return set()
        staged, doubtful = self._index
        unsure = (one for one in entries if one in doubtful or staged.get(one) != entries[one])
        unequal = {name for name in unsure if not self._holds(name, entries[name])}
        touched = {name for name in unequal if name in doubtful or name not in staged}
        filtered = {
            name for name, driver in self.filters(touched).items() if driver in self.drivers
        }
        ids = {name: staged[name].id for name in unequal - touched}
        ids |= {name: staged[name].id for name in filtered if self._is_as_staged(name)}
        ids |= self._converted_ids(touched - filtered)
        return {name for name in unequal if ids.get(name) != entries[name].id}

    def filters(self, names: Collection[str]) -> dict[str, str]:
        """Return the driver of each file whose attributes name one."""
        if not names:
            return {}
        asked = b"".join(os.fsencode(name) + b"\0" for name in names)
        answer = run_git(self.home, "check-attr", "-z", "--stdin", "filter", given=asked)
        fields = os.fsdecode(answer).split("\0")
        pairs = zip(fields[0::3], fields[2::3], strict=False)
        return {name: one for name, one in pairs if one not in ("unspecified", "unset", "set")}

    def file_with(self, entry: Entry) -> str | None:
        """Find a file that is staged with some content, and still has it."""
        twins = {name: entry for name, one in self.staged.items() if one.id == entry.id}
        return min(twins.keys() - self.differing(twins), default=None)

    @cached_property
    def _index(self) -> tuple[dict[str, Entry], set[str]]:
        """What is staged, and the files that may differ from it."""
        staged, doubtful = {}, set()
        listing = self.unfiltered("ls-files", "-zv", "--stage", "--modified")
        for line in os.fsdecode(listing).split("\0")[:-1]:
            about, _, name = line.partition("\t")
            staged[name] = Entry(about[2:8], about[9:-2])
            if about[0] != "H":  # modified or unmerged, or Git was told to overlook it
                doubtful.add(name)
        return staged, doubtful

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
        with suppress(OSError, KeyError):
            status, (time, size) = os.lstat(self.home / name), self._recorded[name]
            # Archives, and some builds of Git, drop the fraction of a second.
            unit = 1 if time % _SECOND and status.st_mtime_ns % _SECOND else _SECOND
            return (time // unit, size) == (status.st_mtime_ns // unit, status.st_size)
        return False

    @cached_property
    def _recorded(self) -> dict[str, tuple[int, int]]:
        """The time and size of each file when Git last compared it."""
        listing = os.fsdecode(run_git(self.home, "ls-files", "-z", "--debug"))
        found = re.findall(r"(?s)([^\0]+)\0.*?mtime: (\d+):(\d+).*?size: (\d+)[^\n]*\n", listing)
        return {name: (int(s) * _SECOND + int(ns), int(size)) for name, s, ns, size in found}

    def _converted_ids(self, names: Collection[str]) -> dict[str, str]:
        """Hash files as `git add` would: after `eol`, `ident` and `working-tree-encoding`."""
        places = {name: self.home / name for name in names if "\n" not in name and name[0] != '"'}
        files = [name for name, at in places.items() if os.path.isfile(at) and not at.is_symlink()]
        with suppress(GitError, ValueError):
            asked = b"".join(os.fsencode(name) + b"\n" for name in files)
            found = asked and self.unfiltered("hash-object", "--stdin-paths", given=asked)
            return dict(zip(files, found.decode().split(), strict=True))
        return {}

    def unfiltered(self, *arguments: str, given: bytes = b"") -> bytes:
        """Run a command of Git's that would else start filters."""
        if any("=" in driver for driver in self.drivers):  # `-c` could not switch it off
            raise GitError("the name of one of Git's filters has a `=`; rename it")
        off = (f"filter.{driver}.{key}" for driver in self.drivers for key in _SWITCHED_OFF)
        flags = (word for setting in off for word in ("-c", setting))
        return run_git(self.home, *flags, *arguments, given=given)
