"""The baseline of a project: where it is, what it accepts, and how it is brought up to date."""

import os
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from nodevet.check.results import Result
from nodevet.check.subjects import name_of, owners_in
from nodevet.core.groups import grouped
from nodevet.core.source import SourceFile
from nodevet.discover.absence import is_gone
from nodevet.discover.names import folders_above
from nodevet.engine.analysis import Analysis
from nodevet.engine.coverage import Coverage
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.places import Places, existing
from nodevet.engine.workspace import Workspace
from nodevet.suppress.baseline import BASELINE_FILE, read_baseline
from nodevet.suppress.identity import (
    KnownFinding,
    context_at,
    digest_of,
    united,
    words_at,
    words_in,
)
from nodevet.suppress.matching import Claim, Record, unaccounted

_SYNTAX = "yaml-syntax"


def baseline_location(places: Places, given: str | None) -> Path:
    return Path(os.path.abspath(given)) if given else places.home / BASELINE_FILE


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
    return read_baseline(SourceFile(places.from_working_folder(file.path), file.content))


def updated_baseline(
    old: Iterable[KnownFinding], now: Analysis, coverage: Coverage, places: Places
) -> list[KnownFinding]:
    """Record the findings in the chosen paths afresh, and keep the entries of all others.

    A file that is out of sight may cause a finding in any other, so while there is one, an entry
    goes only when its lines have changed.
    """
    project, unread = now.scan.project, now.scan.diagnostics.unread_paths
    absent = unread - project.index.listed - project.index.folders.keys()  # such as submodules
    is_whole = not (absent or now.scan.plan.opaque_paths)

    @cache
    def contexts(path: str) -> set[str]:
        file = project.read(path)
        return {context_at(file, n + 1) for n in range(len(file.line_starts))} if file else set()

    def is_kept(entry: KnownFinding) -> bool:
        path = _in_project(places, entry.occurrence.path)
        if not coverage.has_path(path) or path in project.index.opaque:
            return True
        is_absent = not absent.isdisjoint(folders_above(path))
        return is_absent or (not is_whole and entry.context in contexts(path))

    kept = filter(is_kept, old)
    found = filter(coverage.has_result, now.results)
    entries = (
        entry._replace(words=_wording(now, one.span.file)) if one.rule.id == _SYNTAX else entry
        for one in found
        for entry in now.identities.entries(one)
    )
    return united(kept, entries)


def unaccepted_claims(accepted: list[KnownFinding], now: Analysis, places: Places) -> list[Claim]:
    claims = [(one, entry) for one in now.results for entry in now.identities.entries(one)]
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
        path = _in_project(places, old.occurrence.path)
        return new.occurrence.path not in recorded and is_gone(now.scan.project.apart(), path)

    def is_renamed(old: KnownFinding, new: KnownFinding) -> bool:
        was, now = old.occurrence, new.occurrence
        if was.path != now.path or (now.path, now.object) in named:
            return False
        homes = {one.span.path for one in owners[now.object]}
        return homes.isdisjoint(one.span.path for one in owners[was.object])

    return Record(accepted, lambda *_: True, has_moved, is_renamed)


def _in_project(places: Places, from_home: str) -> str:
    return places.in_project(places.home / from_home)
