"""Files that flags and settings name. Unlike a scanned file, one that is unusable ends the run."""

import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from pathlib import Path

from nodevet.core.errors import RunError
from nodevet.core.limits import MAX_FILE_BYTES, UnreadableError
from nodevet.core.source import SourceFile
from nodevet.core.wording import listed, quoted
from nodevet.discover import names
from nodevet.discover.decoding import decode
from nodevet.discover.stores import Store
from nodevet.engine.places import Places, existing


class GivenFiles:
    """Reads from the disk; or from a revision, if one is given and has the file."""

    def __init__(self, places: Places, revision: Store | None = None) -> None:
        self._places = places
        self._revision = revision

    def read(self, location: Path) -> SourceFile:
        path = self._places.in_project(location)
        try:
            old = self._old_bytes(path)
            return decode(path, disk_bytes(location) if old is None else old)
        except UnreadableError as error:
            shown = self._places.from_working_folder(path)
            raise RunError(f"`{shown}` cannot be read: {error}") from None

    def read_own(self, location: Path) -> SourceFile:
        """Read a file that the project itself names, and that therefore must lie in it."""
        if not Path(os.path.realpath(location)).is_relative_to(self._places.root):
            shown = self._places.from_working_folder(self._places.in_project(location))
            raise RunError(f"`{shown}` cannot be read: it leads out of the project")
        return self.read(location)

    def read_crds(self, arguments: Sequence[str]) -> list[SourceFile]:
        """Each argument must hold some CRD, and one of them one of Karpenter's."""
        if not arguments:
            return []
        from nodevet.resolve.validation.crds import indexed, read_crds

        files: list[SourceFile] = []
        for argument in arguments:
            own = [self.read(location) for location in _manifests_at(argument)]
            if not any(read_crds(file).roots for file in own):
                causes = (f": {fault}" for file in own for fault in read_crds(file).faults)
                raise RunError(f"--crd: `{argument}` holds no CRD{next(causes, '')}")
            files += own
        if not indexed(root for file in files for root in read_crds(file).roots):
            raise RunError(
                f"--crd: no CRD in {listed(map(quoted, arguments), 'or')} is Karpenter's"
            )
        return files

    def _old_bytes(self, path: str) -> bytes | None:
        followed = self._revision.follow(path) if self._revision else None
        return self._revision.load(followed) if self._revision and followed else None


def standard_input() -> bytes:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
    if not data.removeprefix(BOM_UTF8).strip():
        raise RunError("standard input is empty: the command that should fill it may have failed")
    return data


def _manifests_at(argument: str) -> Iterator[Path]:
    """Yield a file, or the YAML and JSON files below a folder."""
    location = existing(argument)
    if not location.is_dir():
        yield location
        return
    found = sorted(path for path in location.rglob("*") if names.may_hold_yaml(path.name))
    if not found:
        raise RunError(f"`{argument}` holds no YAML or JSON file")
    yield from filter(Path.is_file, found)


def disk_bytes(location: Path) -> bytes:
    if location.exists() and not location.is_file():
        raise UnreadableError("it is not a regular file")
    try:
        with location.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableError(str(error.strerror).lower()) from None
