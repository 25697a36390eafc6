"""The baseline of a project: where it is, and what it accepts."""

import os
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from nodevet.check.results import Result
from nodevet.check.subjects import name_of, owners_in
from nodevet.core.errors import RunError
from nodevet.core.groups import grouped
from nodevet.core.source import SourceFile
from nodevet.discover import names
from nodevet.discover.absence import is_gone
from nodevet.engine.analysis import Analysis
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.places import Places, existing
from nodevet.engine.workspace import Workspace
from nodevet.suppress.baseline import BASELINE_FILE, read_baseline
from nodevet.suppress.identity import (
    KnownFinding,
    digest_of,
    words_at,
    words_in,
)
from nodevet.suppress.matching import Claim, Record, unaccounted

OUTSIDE = "<outside>/"

_SYNTAX = "yaml-syntax"
_STREAMS = ("-", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2")  # be they sent to a file


def baseline_location(places: Places, given: str | None) -> Path:
    if not given:
        return places.home / BASELINE_FILE
    is_other = given.endswith("/") or (os.path.exists(given) and not os.path.isfile(given))
    if is_other or given in _STREAMS:
        raise RunError(f"--baseline takes a file, such as `{BASELINE_FILE}`; `{given}` is not one")
    return Path(os.path.abspath(given))


def load_baseline(workspace: Workspace, given: str | None) -> list[KnownFinding]:
    """Read the file that the user names, else the project's, if it has one."""
    places, store = workspace.places, workspace.store
    location = baseline_location(places, given)
    if places.in_project(location) in store.borrowed:
        file = GivenFiles(places, store).read(location)
    elif given:
        file = GivenFiles(places).read(existing(given))
    elif os.path.lexists(location):
        file = GivenFiles(places).read_own(location)
    else:
        return []
    entries = read_baseline(SourceFile(places.from_working_folder(file.path), file.content))
    return [_portable(one, places) for one in entries]


def entries_of(result: Result, now: Analysis, places: Places) -> Iterator[KnownFinding]:
    for entry in now.identities.entries(result):
        words = _wording(now, result.span.file) if result.rule.id == _SYNTAX else ""
        yield _portable(entry, places)._replace(words=words)


def recorded_path(places: Places, path: str) -> str:
    """Where a file outside the project lies is a matter of one machine."""
    is_outside = path.startswith("../") or os.path.isabs(path)
    return OUTSIDE + names.name_of(path) if is_outside else places.from_home(path)


def scanned_path(places: Places, recorded: str) -> str:
    is_own = recorded.startswith((OUTSIDE, names.STDIN_PATH))
    return recorded if is_own else places.in_project(places.home / recorded)


def _portable(entry: KnownFinding, places: Places) -> KnownFinding:
    path = entry.occurrence.path
    if not (path.startswith("../") or os.path.isabs(path)):
        return entry
    path = recorded_path(places, scanned_path(places, path))
    return entry._replace(occurrence=entry.occurrence._replace(path=path))


def unaccepted_claims(accepted: list[KnownFinding], now: Analysis, places: Places) -> list[Claim]:
    entries = now.identities.entries
    claims = [(one, _portable(entry, places)) for one in now.results for entry in entries(one)]
    claims = unaccounted(claims, _record([*_with_pins(accepted, claims)], now, places))
    broken = {(one.occurrence.path, one.words) for one in accepted if one.words}
    paths, wording = dict(broken), cache(partial(_wording, now))

    def is_uncovered(result: Result, entry: KnownFinding) -> bool:
        """Whether it lay behind an accepted syntax error, which was mended without a new word."""
        path, span = entry.occurrence.path, result.span
        if path not in paths or entry.field or result.rule.id == _SYNTAX:
            return False
        is_own = entry.pinned or all(one.span.path == span.path for one in result.related)
        return bool(is_own) and (path, wording(span.file)) in broken

    return [claim for claim in claims if not is_uncovered(*claim)]


def _wording(now: Analysis, file: SourceFile) -> str:
    """With the versions that are stated for it, as others bring other findings."""
    versions = now.scan.stated([file.path]).versions([file.path])
    return digest_of([*words_in(file.content), str(versions.kubernetes), str(versions.karpenter)])


def _with_pins(accepted: list[KnownFinding], claims: list[Claim]) -> Iterator[KnownFinding]:
    """The first baselines have only a digest of an image's pin."""
    images = (claim for claim in claims if claim[1].pinned and claim[1].pinned.name == "image")
    present = {claim[1].occurrence._replace(digest=""): claim for claim in images}
    for entry in accepted:
        claim = None if entry.pinned else present.get(entry.occurrence._replace(digest=""))
        has_changed = claim and claim[1].occurrence != entry.occurrence
        yield _pinned_anew(entry, *claim) if claim and has_changed else entry


def _pinned_anew(entry: KnownFinding, result: Result, new: KnownFinding) -> KnownFinding:
    """Try each release in the present words."""
    from nodevet.resolve.inventory.pins import Pin

    assert new.pinned
    pin, words = Pin().as_recorded(new.pinned.version), words_at(result.finding.span)
    digits = (pin.release or "").removeprefix("v")
    for release in pin.table.releases if digits else ():
        tried = sorted(one.replace(digits, release.removeprefix("v")) for one in words)
        if digest_of(tried) == entry.occurrence.digest:
            return entry._replace(pinned=pin._replace(release=release).recorded)
    return entry


def _record(accepted: list[KnownFinding], now: Analysis, places: Places) -> Record:
    """With no revision at hand, an entry follows only what is gone, to what has no entry."""
    recorded = {one.occurrence.path for one in accepted}
    named = {(one.occurrence.path, one.occurrence.object) for one in accepted}
    owners = grouped(owners_in(now.scan), name_of)

    def has_moved(old: KnownFinding, new: KnownFinding) -> bool:
        path = scanned_path(places, old.occurrence.path)
        files = now.scan.project.apart()
        return new.occurrence.path not in recorded and is_gone(files, path, was_file=True)

    def is_renamed(old: KnownFinding, new: KnownFinding) -> bool:
        was, now = old.occurrence, new.occurrence
        if was.path != now.path or (now.path, now.object) in named:
            return False
        homes = {one.span.path for one in owners[now.object]}
        return homes.isdisjoint(one.span.path for one in owners[was.object])

    return Record(accepted, lambda *_: True, has_moved, is_renamed)
