"""One object, as the API server would store it."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, Generic, TypeVar

from nodevet.core.text import HOLE, Text
from nodevet.describe.diff.texts import placeholders, spelling
from nodevet.describe.diff.values import StoredValue, effective
from nodevet.expand.model import Maker, Release, TargetKind
from nodevet.read.placeholders import with_holes
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.validation.bundled import bundled_schemas

Object = TypeVar("Object", bound=KarpenterObject, covariant=True)


class Stored(Generic[Object]):
    def __init__(self, source: Object) -> None:
        self.object = source
        written = source.written.get("metadata", "name").text
        self.name = source.document.label or (spelling(written) if written else "")
        self.file = source.written.get("kind").key_span.path  # for a chart, the template

    @cached_property
    def spec(self) -> StoredValue:
        return effective(self.object.written.get("spec"), self._schema(), ("spec",))

    @cached_property
    def key(self) -> Hashable:
        one = self.object
        unseen = self.release and (self.release_values.key, effective(self.release.version).key)
        return one.kind, one.version, self.spec.key, self.undecided, unseen

    @cached_property
    def inputs(self) -> frozenset[str]:
        """The other files that take part in it."""
        deployment = self.object.deployment
        paths = {one.span.path for one in self.object.document.shaped_by}
        if deployment.kind is not TargetKind.FOLDER:
            paths.add(deployment.span.path)
        return frozenset(paths)

    @property
    def paths(self) -> frozenset[str]:
        return self.inputs | {self.file, self.object.span.path}

    @cached_property
    def release(self) -> Release | None:
        """The release whose values it is pieced together from, if its chart is out of sight."""
        if not self.object.document.inferred:
            return None
        place = self.object.written.get("kind").span
        deployments = self.object.deployment.scan.deployments
        near = (self.object.deployment.expansion, self.object.deployment.expansion.parent)
        expansions = filter(None, (*near, *(one.expansion for one in deployments)))
        releases = (release for expansion in expansions for release in expansion.releases)
        holders = (one for one in releases if any(n.key_span == place for n in one.values.walk()))
        return next(holders, None)

    @cached_property
    def release_values(self) -> StoredValue:
        return effective(self.release.values) if self.release else self.spec

    @cached_property
    def undecided(self) -> Hashable:
        """What bears on it, and yet leaves no trace in its values."""
        is_terraform = self.object.document.made_by is Maker.TERRAFORM
        return self._computed_from() if is_terraform else self._template_lines()

    def _computed_from(self) -> Hashable:
        unknowns = [node for node in self.object.written.get("spec").walk() if node.unknown]
        if not unknowns:
            return ()
        from nodevet.describe.diff.computed import definitions  # loads the HCL parser

        written = (one for node in unknowns if node.text for one in placeholders(node.text))
        return tuple(sorted(definitions(written, self.paths, self.object.deployment.scan.project)))

    def _template_lines(self) -> Hashable:
        """The undecided conditions, and the placeholders for whole lines."""
        if not (self.object.document.conditional or self.spec.has_gaps):
            return ()
        file, start, _ = self.object.written.get("kind").key_span
        content = file.content
        end = content.find("\n---", start)
        own = Text.of(file)[content.rfind("\n---", 0, start) + 1 : end if end >= 0 else None]
        lines = (line.strip() for line in own.split("\n") if "/*" not in line.value)
        return tuple(spelling(one) for one in lines if set(with_holes(one).value) == {HOLE})

    def _schema(self) -> dict[str, Any] | None:
        one = self.object
        if one.document.inferred:
            return None
        schema = next(bundled_schemas(f"{one.group}/{one.version}", one.kind), None)
        if schema is None:
            return None
        spec: dict[str, Any] = schema.tree["properties"]["spec"]
        return _admitting_more(spec) if one.deployment.scan.options.crd_files else spec


def _admitting_more(schema: dict[str, Any]) -> dict[str, Any]:
    """A team's own CRDs may have fields that ours lack."""
    inner = {name: _admitting_more(part) for name, part in schema.get("properties", {}).items()}
    items = {"items": _admitting_more(schema["items"])} if "items" in schema else {}
    return schema | items | {"properties": inner, "additionalProperties": True}
