"""One kustomization as a list of steps, which run only for the objects that someone asks for.

Nearly every step treats each object by itself, so the pools of an overlay can be built without
reading its workloads. A step that needs another object asks for that kind, as it stands by then.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from nodevet.catalogue import EVERY_OBJECT, NODE_OBJECTS, NODES, Kind
from nodevet.core.diagnostics import Skipped
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, Span
from nodevet.core.values import Value
from nodevet.expand.gitops.flaws import Flaw, StepError, UnsureError
from nodevet.expand.gitops.resources import Resource, ResourceFilter
from nodevet.expand.model import Document
from nodevet.expand.targets import Files
from nodevet.read.stand_ins import is_stand_in

_FEW_FILES = 20
_FEW_BYTES = 32 * 1024


class ResourceFilters:
    """The same question has to be the same object, or no answer could be reused."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._made: dict[str, ResourceFilter] = {}
        self.everything = self.of_kind("")
        self.nodes = ResourceFilter(
            lambda path: files.may_hold(path, NODE_OBJECTS.words),
            lambda document: document.configures_nodes,
        )

    def of_kind(self, kind: str) -> ResourceFilter:
        """An empty kind stands for all."""
        if kind not in self._made:
            self._made[kind] = ResourceFilter(
                lambda path: self._files.may_hold(path, [kind]),
                lambda document: kind in ("", document.kind),
                generated=kind in ("", "ConfigMap", "Secret"),
            )
        return self._made[kind]


class Moment(NamedTuple):
    """What a step can see."""

    build: Build
    want: ResourceFilter
    step: int

    @property
    def has_everything(self) -> bool:
        return self.want is self.build.wants.everything

    def of_kind(self, kind: str) -> list[Resource]:
        want = self.want if self.has_everything else self.build.wants.of_kind(kind)
        found = self.build.objects(want, self.step)
        return [one for one in found if kind in ("", one.kind) and not one.document.patch]

    def skip(self, about: Resource, where: Value, reason: str) -> None:
        """Say what could not be done to an object, if that bears on nodes."""
        if about.document.configures_nodes:
            self.build.files.diagnostics.skip_at(where.span, reason)

    def refuse(self, flaw: Flaw) -> None:
        self.build.failures.setdefault(self.want, []).append(flaw)

    def failed(self, about: Resource, where: Value, doing: str, error: StepError) -> Resource:
        """Record that a step fails on an object, and return what is known of that."""
        is_sure = about.is_certain and not (isinstance(error, UnsureError) or self.want.rendered)
        if error.span and is_sure:
            self.refuse(Flaw(error.span, str(error), error.remedy, _origins(about)))
        elif is_sure:
            cause = f"{doing} cannot be applied to {about.label}, as {error}"
            self.refuse(Flaw(where.span, cause, error.remedy, _origins(about)))
        else:
            self.skip(about, where, f"{doing} cannot be applied: {error}")
        return about.in_doubt()

    def sources(self, kind: str) -> tuple[Related, ...]:
        """Return where an edit may have taken an object away, so that a check there shows it."""
        objects = [one.mention for one in self.of_kind(kind)[:_FEW_FILES]]
        bases = self.build.tree[1:_FEW_FILES]
        return (*objects, *(Related(one.entry, "it builds on this") for one in bases))

    def is_sure_to_lack(self, kind: str, *names: Value) -> bool:
        """Whether a search that finds no object of a kind here finds none in the real build."""
        build = self.build
        if self.want.rendered or build.is_component or any(map(_may_change, names)):
            return False
        if build.custom_schema or any(one.is_partial or one.hides for one in build.tree):
            return False
        streams = (build.files.stream(path) for one in build.tree for path in one.resources)
        if not all(one and not (one.failures or one.conditional) for one in streams):
            return False
        objects = build.objects(build.wants.everything, self.step)
        return not any(_may_be_another(one, kind) for one in objects if not one.document.patch)


def _origins(resource: Resource) -> tuple[Related, ...]:
    return (resource.mention, *resource.document.shaped_by)


def _may_change(name: Value) -> bool:
    return name.unknown or is_stand_in(name.string or "")


def _may_be_another(resource: Resource, kind: str) -> bool:
    root = resource.root
    fields = (root.get("apiVersion"), *(root.get("metadata", one) for one in ("name", "namespace")))
    is_vague = root.open or any(map(_may_change, fields))
    return not resource.kind or (kind in ("", resource.kind) and is_vague)


Step = Callable[[list[Resource], Moment], list[Resource]]


class Build:
    def __init__(self, files: Files, wants: ResourceFilters, entry: Span) -> None:
        self.files = files
        self.wants = wants
        self.entry = entry
        self.steps: list[Step] = []
        self.bases: list[Build] = []
        self.resources: list[str] = []  # the files of its own
        self.inputs: list[str] = []  # its kustomization files, patches and other instructions
        self.data_files: list[str] = []  # of its generators
        self.gaps: list[Skipped] = []  # resources that are out of sight
        self.flaws: list[Flaw] = []  # those that show before any object is built
        self.slips: list[Flaw] = []  # in its own fields, which Flux rewrites before it builds
        self.failures: dict[ResourceFilter, list[Flaw]] = {}  # of its steps
        self.is_partial = False  # a resource is lost to a gap or a flaw
        self.hides = False  # a chart or plugin may make any object
        self.is_guessed = False  # a placeholder or template decides what its steps do
        self.may_lose_files = False  # Flux gathers them, and may be told to ignore some
        self.is_kustomized = False  # Argo CD applies a plain folder without Kustomize
        self.is_misread = False  # its kustomization is malformed, and may have listed more
        self.is_template = False
        self.is_foreign = False  # its applier may mean a folder of another repository or revision
        self.has_plugin = False  # of Argo CD, which may change any file first
        self.rewritten: Build | None = None  # the base that Flux applies
        self.charts: list[tuple[Value, Value, str]] = []  # kustomization, entry and folder
        self.configurations: dict[Value, None] = {}  # with those of its bases
        self.variables: list[Value] = []  # its `vars`, which are not filled in
        self.custom_schema = False  # `openapi` may give lists merge keys
        self.is_component = False
        self._states: dict[ResourceFilter, list[list[Resource]]] = {}

    def objects(self, want: ResourceFilter, steps: int | None = None) -> list[Resource]:
        """Return the wanted objects after some of the steps, by default all."""
        steps = len(self.steps) if steps is None else steps
        states = self._states.setdefault(want, [[]])
        while (done := len(states) - 1) < steps:
            states.append(self.steps[done](states[-1], Moment(self, want, done)))
        return states[steps]

    def documents(self, query: Kind) -> list[Document]:
        """Return objects of some kinds: at least those that hold its words once they are built."""
        if query is NODES:
            built = self.objects(self.judged)
            return [one.document for one in built if one.document.configures_nodes]
        if query is EVERY_OBJECT:
            built = self.objects(self.wants.everything)
            read = {a.get("objref", "kind").string for one in self.tree for a in one.variables}
            self.files.untraced += (one.root for one in built if one.kind in read)
            return [one.document for one in built]
        files = self.files
        may_be_added = files.holding(query.words, self.instructions)

        def may_be_in(path: str) -> bool:
            is_of_kind = files.may_hold(path, query.names)
            return is_of_kind and bool(may_be_added or files.may_hold(path, query.words))

        want = ResourceFilter(may_be_in, lambda document: document.is_of(query))
        return [one.document for one in self.objects(want)]

    def named(self, kind: str, name: str) -> list[Document]:
        """Return the objects of a kind that have a name, or had it in a base."""
        of_kind = self.objects(self.wants.of_kind(kind))
        return [one.document for one in of_kind if not one.document.patch and one.was_named(name)]

    def with_output(self, chart: Value, rendered: list[Document]) -> list[Document]:
        """Return what becomes of the objects that an entry of `helmCharts` renders."""
        want = ResourceFilter(lambda _: False, lambda _: False, rendered=(chart, rendered))
        return [one.document for one in self.objects(want)]

    def note_gap(self, where: Value, reason: str) -> None:
        self.gaps.append(Skipped.at(where.span, reason))
        self.is_partial = True

    def note_loss(self, flaw: Flaw) -> None:
        self.flaws.append(flaw)
        self.is_partial = True

    def build_on(self, base: Build) -> None:
        self.bases.append(base)
        self.configurations |= base.configurations
        self.custom_schema |= base.custom_schema
        self.may_lose_files |= base.may_lose_files
        self.is_kustomized |= base.is_kustomized

    def configured(self, section: str) -> list[Value]:
        return [item for one in self.configurations for item in one.get(section).items]

    @cached_property
    def tree(self) -> list[Build]:
        """Itself and all that it builds on, each once."""
        found, pending = {self: None}, [self]
        while pending:
            for base in pending.pop().bases:
                if base not in found:
                    found[base] = None
                    pending.append(base)
        return list(found)

    @cached_property
    def judged(self) -> ResourceFilter:
        """A fault in any object stops the nodes too, so all are built if there are few others."""
        files, paths = self.files, {path for one in self.tree for path in one.resources}
        others = paths.difference(files.holding(NODE_OBJECTS.words, paths))
        is_worth_it = (
            self.is_kustomized
            and len(others) <= _FEW_FILES
            and sum(len(files.searchable(one)) for one in others) <= _FEW_BYTES
            and files.holding(NODES.words, paths)
            and all(map(files.apart().read, others))
        )
        return self.wants.everything if is_worth_it else self.wants.nodes

    @cached_property
    def instructions(self) -> list[str]:
        """The files that say what happens to its objects, in its bases too."""
        return sorted({self.entry.path, *(path for one in self.tree for path in one.inputs)})

    @cached_property
    def patches(self) -> list[str]:
        """Its instructions, without the file of its applier if that patches nothing."""
        inputs = [path for one in self.tree for path in one.inputs]
        return inputs + self.files.holding(["patches"], [self.entry.path])

    @cached_property
    def sees_everything(self) -> bool:
        """Whether a target that selects nothing here selects nothing in the real build."""
        if self.is_component or not any(one.resources for one in self.tree):
            return False
        return not any(one.is_partial or one.charts for one in self.tree)
