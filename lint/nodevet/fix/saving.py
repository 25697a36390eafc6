"""Writes all the fixed files or none, as a moved block is half in one and half in another."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from nodevet.core.errors import RunError
from nodevet.core.limits import UnreadableError
from nodevet.engine.destinations import destination
from nodevet.engine.given_files import disk_bytes
from nodevet.engine.outcome import Outcome
from nodevet.engine.places import Places
from nodevet.engine.writing import write_files
from nodevet.fix.rounds import Change


def save(changes: Sequence[Change], places: Places) -> None:
    contents = {places.root / change.path: change.new for change in changes}
    write_files(contents, places, partial(_require_as_read, changes, places))


def refuse_links_out(changes: Sequence[Change], outcome: Outcome) -> None:
    """A scan follows a link that the user names, as with `*.yaml`. A fix must not."""
    locations = [Path(os.path.realpath(outcome.places.root / one.path)) for one in changes]
    edited = {up for location in locations for up in (location, *location.parents)}
    for argument in (*outcome.request.paths, *outcome.request.values):
        if Path(os.path.realpath(argument)) in edited:
            destination(Path(argument), outcome.places)


def _require_as_read(changes: Sequence[Change], places: Places) -> None:
    for change in changes:
        if not _is_as_read(change, places):
            shown = places.from_working_folder(change.path)
            raise RunError(f"`{shown}` changed during the run, so nothing was fixed; run it again")


def _is_as_read(change: Change, places: Places) -> bool:
    try:
        return disk_bytes(places.root / change.path) == change.old
    except UnreadableError:
        return False
