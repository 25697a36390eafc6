"""The findings that are already known: from a baseline, or from an earlier revision."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from nodevet.check.results import Result
from nodevet.core.diagnostics import Skipped
from nodevet.core.groups import grouped
from nodevet.core.source import SourceFile
from nodevet.engine.analysis import Analysis
from nodevet.engine.coverage import Coverage
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.places import Places, existing
from nodevet.suppress.baseline import BASELINE_FILE, read_baseline
from nodevet.suppress.identity import KnownFinding, united
from nodevet.suppress.renames import after_renames


def baseline_location(places: Places, given: str | None) -> Path:
    return Path(given).absolute() if given else places.home / BASELINE_FILE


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
    return united(kept, now.identities.known_findings(filter(coverage.has_result, now.results)))


def known_before(then: Analysis, now: Analysis, places: Places) -> list[KnownFinding]:
    """Return the earlier findings, under their files' present names."""
    return after_renames(
        then.identities.known_findings(then.results),
        now.identities.by_occurrence,
        existed=lambda path: then.scan.project.is_file(_in_project(places, path)),
        exists=lambda path: os.path.lexists(places.home / path),
    )


def on_changed_lines(results: Iterable[Result], then: Analysis) -> set[Result]:
    old_lines: dict[str, set[str]] = {}
    changed = set()
    for result in results:
        span = result.span
        if span.path not in old_lines:
            file = then.scan.project.read(span.path)
            old_lines[span.path] = set(file.content.split("\n") if file else ())
        if span.file.line(span.line) not in old_lines[span.path]:
            changed.add(result)
    return changed


def _in_project(places: Places, from_home: str) -> str:
    return places.in_project(places.home / from_home)


def newly_skipped(now: Iterable[Skipped], before: Iterable[Skipped]) -> list[Skipped]:
    """A skip that only moved to another line is not new."""

    def unplaced(one: Skipped) -> tuple[str, str]:
        return one.path, re.sub(r"(?<=line )\d+", "", one.reason)

    known = Counter(map(unplaced, before))
    return [one for key, same in grouped(now, unplaced).items() for one in same[known[key] :]]
