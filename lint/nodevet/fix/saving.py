"""Writes all the fixed files or none, as a moved block is half in one and half in another."""

from collections.abc import Sequence

from nodevet.core.errors import RunError
from nodevet.core.limits import UnreadableError
from nodevet.engine.given_files import disk_bytes
from nodevet.engine.places import Places
from nodevet.engine.writing import write_files
from nodevet.fix.rounds import Change


def save(changes: Sequence[Change], places: Places) -> None:
    for change in changes:
        if not _is_as_read(change, places):
            shown = places.from_working_folder(change.path)
            raise RunError(f"`{shown}` changed during the run, so nothing was fixed; run it again")
    write_files({places.root / change.path: change.new for change in changes}, places)


def _is_as_read(change: Change, places: Places) -> bool:
    try:
        return disk_bytes(places.root / change.path) == change.old
    except UnreadableError:
        return False
