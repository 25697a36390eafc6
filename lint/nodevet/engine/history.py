"""The baseline of a project: where it is, what it accepts, and how it is brought up to date."""

import os
from collections.abc import Iterable
from pathlib import Path

from nodevet.core.source import SourceFile
from nodevet.discover.absence import is_gone
from nodevet.engine.analysis import Analysis
from nodevet.engine.coverage import Coverage
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.places import Places, existing
from nodevet.suppress.baseline import BASELINE_FILE, read_baseline
from nodevet.suppress.identity import KnownFinding, united
from nodevet.suppress.matching import Record


def baseline_location(places: Places, given: str | None) -> Path:
    return Path(os.path.abspath(given)) if given else places.home / BASELINE_FILE


def load_baseline(places: Places, given: str | None) -> list[KnownFinding]:
    """Read the file that the user names, else the project's, if it has one."""
    location, files = baseline_location(places, given), GivenFiles(places)
    if not given and not os.path.lexists(location):
        return []
    file = files.read(existing(given)) if given else files.read_own(location)
    return read_baseline(SourceFile(places.from_working_folder(file.path), file.content))


def updated_baseline(
    old: Iterable[KnownFinding], now: Analysis, coverage: Coverage, places: Places
) -> list[KnownFinding]:
    """Record the findings in the chosen paths afresh, and keep the entries of all others."""
    kept = [one for one in old if not coverage.has_path(_in_project(places, one.occurrence.path))]
    found = filter(coverage.has_result, now.results)
    return united(kept, (entry for one in found for entry in now.identities.entries(one)))


def baseline_record(accepted: list[KnownFinding], now: Analysis, places: Places) -> Record:
    """With no revision at hand, an entry follows only a file that is gone to one that has none."""
    recorded = {one.occurrence.path for one in accepted}

    def has_moved(old: KnownFinding, new: KnownFinding) -> bool:
        path = _in_project(places, old.occurrence.path)
        return new.occurrence.path not in recorded and is_gone(now.scan.project.apart(), path)

    return Record(accepted, lambda *_: True, has_moved)


def _in_project(places: Places, from_home: str) -> str:
    return places.in_project(places.home / from_home)
