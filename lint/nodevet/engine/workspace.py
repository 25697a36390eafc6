"""A project with its settings and the user's flags: the one way to a `Scan`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from datetime import date
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path

from nodevet.check.registry import built_in_rules
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.limits import SCAN_LIMIT
from nodevet.core.records import NamedTuple
from nodevet.core.rules import Rule
from nodevet.core.source import SourceFile
from nodevet.core.versions import Versions
from nodevet.discover.bases import Base, find_base
from nodevet.discover.decoding import decode
from nodevet.discover.index import Index
from nodevet.discover.listing import SETTINGS_NAMES, enclosing_project, is_cached_copy
from nodevet.discover.names import STDIN_PATH, folder_of, folders_above, name_of
from nodevet.discover.revisions import RevisionStore
from nodevet.discover.stores import OverlayStore, Store
from nodevet.discover.work_tree import WorkTreeStore
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.own_rules import own_rules
from nodevet.engine.places import Places, existing, missing
from nodevet.engine.settings_files import SettingsFiles, settings_among
from nodevet.plan.plan import Plan
from nodevet.plan.planner import Given, Planner, Stated
from nodevet.resolve.scan import Scan, ScanOptions
from nodevet.settings.model import Settings
from nodevet.suppress.baseline import BASELINE_FILE

Progress = Callable[[str, int, int], None]  # the activity, steps done, and steps in all

_PARTS = (".env", ".socket", ".timer")  # the hook is passed them for the sake of what reads them
_MOST_OUTSIDE_GIT = 2000  # files and folders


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
    warn: Callable[[str], None] = lambda _: None
    compares: bool = False  # with a revision, so a path need only exist there
    exact: bool = False  # with the revision itself, not with its merge base
    hook: bool = False  # the paths are a commit's files, and may be none


def is_under_runner() -> bool:
    """Whether pre-commit or prek has started nodevet."""
    return os.environ.get("PRE_COMMIT") == "1"


class Workspace:
    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        self.request = request
        # In a hook, a file that was not added must not hide an error in the commit.
        self.is_hook = request.hook or is_under_runner()
        paths = () if request.hook else request.paths or ["."]
        self.places = Places(paths, may_be_gone=request.compares)
        if request.hook:
            self._choose_passed(request.paths)
        self.is_cut_short = self.places.lacks_context and not self.places.is_chosen("")
        self._named = [a for a in self.places.chosen if not (request.hook and a.endswith(_PARTS))]
        self._options = ScanOptions(request.today)
        self._progress = progress
        self._files = GivenFiles(self.places)
        self._in_memory = {} if request.stdin is None else {STDIN_PATH: request.stdin}
        self.revision: RevisionStore | None = None
        self.base_of: Callable[[str], Base] = cache(
            partial(find_base, self.places.root, exact=request.exact)
        )
        self.changed = frozenset[str]()  # of a revision: what the work tree adds, deletes or edits
        self.unseen = Diagnostics()  # what a revision has that cannot be read
        self.former = frozenset[str]()  # what led to nodes before the change that is judged
        self._reusable: tuple[Planner, Collection[str]] | None = None
        self._is_exhaustive = os.environ.get("NODEVET_EXHAUSTIVE") == "1"  # for tests
        # Values files and CRDs that flags name may bear on anything.
        self.needs_everything = bool(self._is_exhaustive or request.values or request.crd)
        self._settings_files = SettingsFiles(
            self.places, request.config, self.store, tracked_only=self.is_hook
        )
        self.settings = self._settings_files.in_work_tree()
        self._warn_of_unused_settings(
            f"{self.places.in_project(one)}/" for one in self.places.folders
        )

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """Every rule that this project can run."""
        return built_in_rules() | own_rules(self.settings)

    @cached_property
    def values_files(self) -> list[SourceFile]:
        return self._values_in(self._files)

    def is_own(self, path: str) -> bool:
        """Whether a path is, or would be, a settings file, or is a file of advisories."""
        return name_of(path) in SETTINGS_NAMES or path in self._own_paths

    def with_files(self, edited: dict[str, bytes]) -> Workspace:
        """Return the same project, as it would be with these contents."""
        other = copy(self)
        other._in_memory = self._in_memory | edited
        other.values_files = [
            decode(file.path, edited[file.path]) if file.path in edited else file
            for file in self.values_files
        ]
        return other

    def choosing(self, paths: Iterable[str]) -> Workspace:
        """Return the same project, with other paths to report on."""
        other = copy(self)
        other.places = self.places.choosing(paths)
        return other

    def comparing(self, day: date, earlier: Callable[[Plan], Scan | None] | None) -> Workspace:
        """Return it as one side of a change, which is judged on a day unless the user names one."""
        other, given = copy(self), self.request.today
        options = ScanOptions(given or day, replayed_on=given, is_base=earlier is None)
        other._options = options._replace(earlier=earlier) if earlier else options
        return other

    def is_unadded(self, location: Path) -> bool:
        """Whether a file of the project is left out of a hook's scan, as Git does not track it."""
        if not (self.is_hook and location.is_relative_to(self.places.root) and location.exists()):
            return False
        return self.places.in_project(location) not in self.store.paths

    def progress(self, activity: str) -> Callable[[int, int], None] | None:
        return partial(self._progress, activity) if self._progress else None

    def at_revision(self, revision: str) -> Workspace:
        """Return the project as `base_of(revision)` has it, with the settings that it had then."""
        store = RevisionStore(self.places.root, self.base_of(revision), self.store)
        for location, argument in self.places.gone.items():
            folder = f"{self.places.in_project(location)}/"
            if not any(f"{path}/".startswith(folder) for path in store.paths):
                raise missing(argument)
        other, files = copy(self), GivenFiles(self.places, store)
        other.revision, other.values_files = store, self._values_in(files)
        other.unseen, other._in_memory = store.unseen, {}
        other.changed = store.changed.union(self._in_memory)
        # A commit answers for its first settings and its policies too, unless `--since` is given.
        lenient = self.request.compares or not self.request.hook
        other.settings = self._settings_files.in_revision(store, self.settings, lenient=lenient)
        store.require(store.changed)  # only settings were asked for so far
        return other

    def without_excludes(self) -> Workspace:
        other = copy(self)
        other.settings = self.settings.without_excludes()
        return other

    def whole(self) -> Workspace:
        """Return it with all that may use its files: excluded, untracked or beside the PATHs."""
        other, root, store = copy(self), self.places.root, self.store
        # Outside Git the root may be anything, such as a home folder.
        is_small = self.is_cut_short and not any(islice(root.rglob("*"), _MOST_OUTSIDE_GIT, None))
        if is_small or (self.is_hook and not self.is_cut_short):
            store, other.is_cut_short = WorkTreeStore(root, [root]), False
        if store.paths != self.store.paths:
            other.store = store
        elif not (self.settings.has_excludes or is_small):
            return self
        other._reusable = None  # it was evaluated with less in sight
        return other.without_excludes()

    def unconditional(self) -> Workspace:
        """Return the project as it is judged when nobody states a version, a day or a CRD."""
        other = copy(self)
        other.request = self.request._replace(
            versions=Versions(), today=None, crd=(), warn=lambda _: None
        )
        other._options, other.settings = ScanOptions(), self.settings.without_versions()
        return other

    def scan(self) -> Scan:
        plan = self.plan()
        plan.expand_nodes()
        return self.scan_of(plan)

    def scan_of(self, plan: Plan) -> Scan:
        crds = self._files.read_crds(self.request.crd)
        if self.is_hook and not self.revision:
            self._warn_of_unused_settings(path for one in plan.deployments for path in one.anchors)
        if not (self.settings.is_uniform or self.revision):
            for sentence in self._settings_files.idle(plan.deployments, self.settings):
                self.request.warn(sentence)
        return Scan(plan, self._options._replace(crd_files=crds, changed=self.changed))

    def plan(self) -> Plan:
        """Return a plan of which nothing is expanded yet."""
        settings, own = self.settings, self._own_paths
        own |= settings_among(self.revision.paths if self.revision else ())

        def is_excluded(path: str) -> bool:
            is_own = path in own or path.endswith(BASELINE_FILE)
            return is_own or (path != STDIN_PATH and settings.excludes(path))

        by_home = {home: self._stated(one) for home, one in settings.by_folder.items()}

        def stated(anchors: Sequence[str]) -> Stated:
            return by_home[settings.home_of(*anchors)]

        store: Store = self.revision or self.store
        name = self.places.root.name
        named, progress = self._named, self.progress("Reading")
        store = OverlayStore(self._in_memory, store) if self._in_memory else store
        index = Index(store, name=name, named=named, excluded=is_excluded, progress=progress)
        SCAN_LIMIT.begin(is_on=not self._is_exhaustive)
        given = Given(stated, self.values_files, self._is_exhaustive, self.former)
        plan = Plan(index, given, None if self.revision else self.store.unlisted)
        if self._reusable:
            plan.planner.reuse(*self._reusable)
        return plan

    def reusing(self, plan: Plan, changed: Collection[str]) -> Workspace:
        """Return the project with the work of another state of it, which differs in some files."""
        other = copy(self)
        other._reusable = None if any(map(self.is_own, changed)) else (plan.planner, changed)
        return other

    def changed_from(self, present: Index, also: Iterable[str] = ()) -> set[str]:
        """Return the files that a revision has otherwise, of those that a scan looked at."""
        assert self.revision
        given = (file.path for file in self.values_files)
        read = self.changed.intersection([*present.loaded, *self._own_paths, *given, *also])
        return {*read, *present.listed.symmetric_difference(self.revision.paths)}

    @property
    def _own_paths(self) -> set[str]:
        advisories = (file.path for one in self.settings for file in one.advisory_files)
        return self._settings_files.paths.union(self._settings_files.linked, advisories)

    def _choose_passed(self, arguments: Sequence[str]) -> None:
        """A tracked file only narrows the report: a link must not lead the scan elsewhere."""
        listed, in_project = set(self.store.paths), self.places.in_project
        locations = {one: Path(os.path.abspath(one)) for one in arguments}
        # Git's own folder is among the copies, and with it the commit message.
        kept = {one: at for one, at in locations.items() if not is_cached_copy(in_project(at))}
        folders = {*map(folder_of, listed)}  # a submodule is passed as one
        listed.update(folders, *map(folders_above, folders))
        if others := [one for one, at in kept.items() if in_project(at) not in listed]:
            self.places = Places(others, may_be_gone=self.request.compares)
            del self.store
        tracked = (self.places.in_project(kept[one]) for one in kept.keys() - others)
        self.places = self.places.choosing([*self.places.chosen, *tracked])

    @cached_property
    def store(self) -> WorkTreeStore:
        places = self.places
        targets = [*places.targets, places.home] if places.gone else places.targets
        targets = targets or [*filter(None, [enclosing_project(places.working_folder)])]
        return WorkTreeStore(places.root, targets, tracked_only=self.is_hook)

    def _stated(self, settings: Settings) -> Stated:
        def versions(paths: Sequence[str]) -> Versions:
            return self.request.versions.falling_back_on(settings.versions_at(paths))

        variables = {**settings.variables, **self.request.variables}
        return Stated(versions, variables, settings.advisory_files)

    def _warn_of_unused_settings(self, paths: Iterable[str]) -> None:
        for sentence in self._settings_files.unused_above(paths, self.settings):
            self.request.warn(sentence)

    def _values_in(self, files: GivenFiles) -> list[SourceFile]:
        return [files.read(existing(argument)) for argument in self.request.values]
