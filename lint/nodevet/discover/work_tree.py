"""The project as Git sees the work tree, whatever part of it is on the disk."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.limits import UnreadableError
from nodevet.discover.blobs import Blobs, is_plain
from nodevet.discover.checkout import Checkout
from nodevet.discover.decoding import ENCRYPTED
from nodevet.discover.git import GitError, work_tree
from nodevet.discover.listing import Listing, Unusual
from nodevet.discover.objects import LINK_MODE, Objects
from nodevet.discover.stores import LEAVES, DiskStore, OpaqueError, followed

_ATTRIBUTES = ".gitattributes"


class WorkTreeStore(DiskStore):
    """What a sparse checkout lacks is read from Git's objects, so that there is one answer."""

    def __init__(self, root: Path, targets: Sequence[Path], *, tracked_only: bool = False) -> None:
        self.unlisted = Diagnostics()
        listing = Listing(root, targets, self.unlisted, tracked_only=tracked_only)
        super().__init__(root, listing.paths)
        self._top = root
        self.borrowed: dict[str, tuple[Blobs, str]] = {}  # each with its name in its repository
        self._links: set[str] = set()  # those that are no links on the disk
        for (home, prefix), entries in listing.unusual.items():
            self._borrow(home, prefix, entries, tracked_only)

    def load(self, path: str) -> bytes | None:
        data = self._bytes(path)
        if path in self._links:
            if self.follow(path) is None:
                raise UnreadableError(LEAVES)
            return None
        if data and path in self._locked and not is_plain(data):
            raise OpaqueError(ENCRYPTED)
        return data

    def follow(self, path: str) -> str | None:
        found = followed(path, self._target) if self._links else path
        return found and super().follow(found)

    def _bytes(self, path: str) -> bytes | None:
        if path in self.borrowed:
            blobs, name = self.borrowed[path]
            return blobs.read(name)
        return super().load(path)

    def _borrow(self, home: Path, prefix: str, found: Unusual, is_hook: bool) -> None:
        checkout = Checkout(home)
        entries = {name: entry for name, (entry, _) in found.items()}
        overlooked = {
            name: entry for name, (entry, is_overlooked) in found.items() if is_overlooked
        }
        names = {name for name in overlooked if not os.path.lexists(f"{home}/{name}")}
        if is_hook:  # the runner does not put away an edit that Git was told to overlook
            with suppress(GitError):
                edited = checkout.differing(
                    {one: entries[one] for one in overlooked.keys() - names}
                )
                names |= edited - checkout.filters(edited).keys()
        blobs = Blobs(checkout, Objects(home, "HEAD"), {name: entries[name] for name in names})
        self.borrowed.update((prefix + name, (blobs, name)) for name in names)
        for name in (name for name, entry in entries.items() if entry.mode == LINK_MODE):
            is_file = os.path.isfile(home / name) and not os.path.islink(home / name)
            if name in names or (is_file and not checkout.has_links):
                self._links.add(prefix + name)

    def _target(self, path: str) -> str | None:
        with suppress(OSError, UnreadableError):
            if path in self._links:
                return os.fsdecode(self._bytes(path) or b"")
            location = self._top / path
            return os.path.relpath(location.parent / os.readlink(location), location.parent)
        return None

    @cached_property
    def _locked(self) -> set[str]:
        """The files whose filter this clone is not set up for, so that they lie as stored."""
        homes = set()
        for path in (one for one in self.paths if one.endswith(_ATTRIBUTES)):
            with suppress(UnreadableError):
                data = self._bytes(path) or b""
                if data.count(b"filter=") > data.count(b"filter=lfs"):
                    homes.add(work_tree((self._top / path).parent))
        locked: set[str] = set()
        for home in filter(None, homes):
            prefix = f"{home.relative_to(self._top).as_posix()}/".removeprefix("./")
            with suppress(GitError):
                checkout = Checkout(home)
                drivers = checkout.filters(checkout.staged).items()
                known = {*checkout.drivers, "lfs"}
                locked.update(prefix + name for name, driver in drivers if driver not in known)
        return locked
