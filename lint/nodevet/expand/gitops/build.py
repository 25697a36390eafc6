"""One kustomization as a list of steps, which run only for the objects that someone asks for.

Nearly every step treats each object by itself, so the pools of an overlay can be built without
reading its workloads. A step that needs another object asks for that kind, as it stands by then.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from nodevet.catalogue import NODE_OBJECTS, NODES, Kind
from nodevet.core.diagnostics import Skipped
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.values import Value
from nodevet.expand.gitops.resources import Resource, ResourceFilter
from nodevet.expand.model import Document
from nodevet.expand.targets import Files


class ResourceFilters:
    """The same question has to be the same object, or no answer could be reused."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._made: dict[str, ResourceFilter] = {}

    def of_kind(self, kind: str) -> ResourceFilter:
        """An empty kind stands for all."""
        if kind not in self._made:
            self._made[kind] = ResourceFilter(
                lambda path: self._files.may_hold(path, [kind]),
                lambda document: kind in ("", document.kind),
                config_maps=kind in ("", "ConfigMap"),
            )
        return self._made[kind]


class Moment(NamedTuple):
    """What a step can see."""

    build: Build
    want: ResourceFilter
    step: int

    def of_kind(self, kind: str) -> list[Resource]:
        return self.build.objects(self.build.wants.of_kind(kind), self.step)

    def skip(self, about: Resource, where: Value, reason: str) -> None:
        """Say what could not be done to an object, if that bears on nodes."""
        if about.document.configures_nodes:
            self.build.files.diagnostics.skip_at(where.span, reason)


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
        self.gaps: list[Skipped] = []  # resources that are out of sight
        self.charts: list[tuple[Value, Value, str]] = []  # kustomization, entry and folder
        self.configurations: dict[Value, None] = {}  # with those of its bases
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
        files, wanted = self.files, NODE_OBJECTS if query is NODES else query
        may_be_added = query is not NODES and files.holding(wanted.words, self.instructions)

        def may_be_in(path: str) -> bool:
            is_of_kind = query is NODES or files.may_hold(path, wanted.names)
            return is_of_kind and bool(may_be_added or files.may_hold(path, wanted.words))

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

    def build_on(self, base: Build) -> None:
        self.bases.append(base)
        self.configurations |= base.configurations
        self.custom_schema |= base.custom_schema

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
        return not any(one.gaps or one.charts for one in self.tree)
