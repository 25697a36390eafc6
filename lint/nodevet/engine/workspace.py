"""A project with its settings and the user's flags: the one way to a `Scan`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from datetime import date
from functools import cache, cached_property, partial
from pathlib import Path

from nodevet.check.registry import built_in_rules
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.errors import RunError
from nodevet.core.limits import SCAN_LIMIT
from nodevet.core.records import NamedTuple
from nodevet.core.rules import Rule
from nodevet.core.source import SourceFile
from nodevet.core.values import Value
from nodevet.core.versions import Versions
from nodevet.discover.bases import Base, find_base
from nodevet.discover.decoding import decode
from nodevet.discover.index import Index
from nodevet.discover.listing import SETTINGS_NAMES, enclosing_project, list_files
from nodevet.discover.names import STDIN_PATH, name_of
from nodevet.discover.revisions import RevisionStore
from nodevet.discover.stores import DiskStore, OverlayStore, Store
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.places import Places, existing, missing
from nodevet.plan.plan import Plan
from nodevet.plan.planner import Given, Planner
from nodevet.resolve.scan import Scan, ScanOptions
from nodevet.settings.model import Settings
from nodevet.settings.reading import read_settings
from nodevet.suppress.baseline import BASELINE_FILE

Progress = Callable[[str, int, int], None]  # the activity, steps done, and steps in all


class Request(NamedTuple):
    """What the command line says about a scan. Paths count from the working folder."""

    paths: Sequence[str] = ()
    config: str | None = None
    versions: Versions = Versions()
    today: date | None = None
    crd: Sequence[str] = ()
    values: Sequence[str] = ()
    variables: Mapping[str, str] = {}
    stdin: bytes | None = None
    compares: bool = False  # with a revision, so a path need only exist there
    exact: bool = False  # with the revision itself, not with its merge base


class Workspace:
    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        self.places = Places(request.paths, may_be_gone=request.compares)
        self._request = request
        self._progress = progress
        self._files = GivenFiles(self.places)
        self._in_memory = {} if request.stdin is None else {STDIN_PATH: request.stdin}
        self._revision: RevisionStore | None = None
        self.base_of: Callable[[str], Base] = cache(
            partial(find_base, self.places.root, exact=request.exact)
        )
        self.unseen = Diagnostics()  # what a revision has that cannot be read
        self._reusable: tuple[Planner, Collection[str]] | None = None
        self._is_exhaustive = os.environ.get("NODEVET_EXHAUSTIVE") == "1"  # for tests
        # Values files and CRDs that flags name may bear on anything.
        self.needs_everything = bool(self._is_exhaustive or request.values or request.crd)
        found = None if request.config else self.places.found_settings()
        self._settings_file = existing(request.config) if request.config else found
        # The paths in settings count from their own folder; with `--config`, from the project's.
        self._base = found.parent if found else self.places.home
        self.settings_path = (
            self.places.in_project(self._settings_file) if self._settings_file else None
        )
        self.settings, self._advisories = self._settings_in(self._files)

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """Every rule that this project can run."""
        if not self.settings.policies:
            return built_in_rules()
        from nodevet.policy.rules import rule_of

        return built_in_rules() | {rule.id: rule for rule in map(rule_of, self.settings.policies)}

    @property
    def rule_ids(self) -> list[str]:
        return list(self.rules)

    @cached_property
    def values_files(self) -> list[SourceFile]:
        return self._values_in(self._files)

    def is_own(self, path: str) -> bool:
        """Whether a path is, or would be, a settings file, or is a file of advisories."""
        return path in self._own_paths or name_of(path) in SETTINGS_NAMES

    def with_files(self, edited: dict[str, bytes]) -> Workspace:
        """Return the same project, as it would be with these contents."""
        other = copy(self)
        other._in_memory = self._in_memory | edited
        other.values_files = [
            decode(file.path, edited[file.path]) if file.path in edited else file
            for file in self.values_files
        ]
        return other

    def progress(self, activity: str) -> Callable[[int, int], None] | None:
        return partial(self._progress, activity) if self._progress else None

    def at_revision(self, revision: str) -> Workspace:
        """Return the project as `base_of(revision)` has it, with the settings that it had then."""
        store = RevisionStore(self.places.root, self.base_of(revision), self._listing[0])
        for location, argument in self.places.gone.items():
            folder = f"{self.places.in_project(location)}/"
            if not any(f"{path}/".startswith(folder) for path in store.paths):
                raise missing(argument)
        other, files = copy(self), GivenFiles(self.places, store)
        other._revision, other.values_files = store, self._values_in(files)
        other.unseen = store.unseen
        with suppress(RunError):  # the change may be what mends the settings
            other.settings, other._advisories = self._settings_in(files)
        return other

    def without_excludes(self) -> Workspace:
        other = copy(self)
        other.settings = self.settings._replace(exclude=None)
        return other

    def scan(self) -> Scan:
        plan = self.plan()
        plan.expand_nodes()
        return self.scan_of(plan)

    def scan_of(self, plan: Plan) -> Scan:
        crds = self._files.read_crds(self._request.crd)
        return Scan(plan, ScanOptions(self._request.today, crds, self._advisories))

    def plan(self) -> Plan:
        """Return a plan of which nothing is expanded yet."""
        settings, own, unlisted = self.settings, self._own_paths, Diagnostics()

        def is_excluded(path: str) -> bool:
            is_own = path in own or path.endswith(BASELINE_FILE)
            return is_own or (path != STDIN_PATH and settings.excludes(path))

        def versions(paths: Sequence[str]) -> Versions:
            return self._request.versions.falling_back_on(settings.versions_at(paths))

        store, name = self._revision or self._work_tree(unlisted), self.places.root.name
        named, progress = map(self.places.in_project, self.places.targets), self.progress("Reading")
        index = Index(
            store,
            name=name,
            named=named,
            excluded=is_excluded,
            progress=progress,
            variables={**settings.variables, **self._request.variables},
        )
        SCAN_LIMIT.begin(is_on=not self._is_exhaustive)
        plan = Plan(index, Given(versions, self.values_files, self._is_exhaustive), unlisted)
        if self._reusable:
            plan.planner.reuse(*self._reusable)
        return plan

    def reusing(self, plan: Plan, changed: Collection[str]) -> Workspace:
        """Return the project with the work of another state of it, which differs in some files."""
        other = copy(self)
        other._reusable = (plan.planner, changed) if self._own_paths.isdisjoint(changed) else None
        return other

    def changed_from(self, present: Index, also: Iterable[str] = ()) -> set[str]:
        """Return the files that a revision has otherwise, of those that a scan looked at."""
        assert self._revision
        given = (file.path for file in self.values_files)
        read = self.changed.intersection([*present.loaded, *self._own_paths, *given, *also])
        return {*read, *present.listed.symmetric_difference(self._revision.paths)}

    @property
    def changed(self) -> frozenset[str]:
        """Of a revision: every file that the work tree adds, deletes or edits."""
        assert self._revision
        return self._revision.changed.union(self._in_memory)

    @property
    def _own_paths(self) -> set[str]:
        return {*filter(None, [self.settings_path]), *(file.path for file in self._advisories)}

    def _work_tree(self, diagnostics: Diagnostics) -> Store:
        store, unlisted = self._listing
        diagnostics.add(unlisted)
        return OverlayStore(self._in_memory, store) if self._in_memory else store

    @cached_property
    def _listing(self) -> tuple[Store, Diagnostics]:
        places, diagnostics = self.places, Diagnostics()
        targets = [*places.targets, places.home] if places.gone else places.targets
        targets = targets or [*filter(None, [enclosing_project(places.working_folder)])]
        # In a hook, a file that was not added must not hide an error in the commit.
        tracked_only = os.environ.get("PRE_COMMIT") == "1"
        paths = list_files(places.root, targets, diagnostics, tracked_only=tracked_only)
        return DiskStore(places.root, paths), diagnostics

    def _settings_in(self, files: GivenFiles) -> tuple[Settings, list[SourceFile]]:
        if self._settings_file is None:
            return Settings(), []
        file = (files.read if self._request.config else files.read_own)(self._settings_file)
        shown = SourceFile(self.places.from_working_folder(file.path), file.content)
        settings = read_settings(shown, self.places.in_project(self._base))
        advisories = [self._advisory_file(files, entry) for entry in settings.advisories]
        if advisories:
            from nodevet.resolve.inventory.advisories import load_advisories

            load_advisories(advisories)  # a fault in them ends the run here, not in a rule
        return settings, advisories

    def _advisory_file(self, files: GivenFiles, entry: Value) -> SourceFile:
        try:
            return files.read_own(Path(os.path.normpath(self._base / (entry.string or ""))))
        except (RunError, ValueError) as error:
            raise RunError(f"{entry.span}: {error}") from None

    def _values_in(self, files: GivenFiles) -> list[SourceFile]:
        return [files.read(existing(argument)) for argument in self._request.values]
