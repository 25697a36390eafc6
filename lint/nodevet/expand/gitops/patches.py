"""One entry of `patches`, `patchesStrategicMerge` or `patchesJson6902`, as a step."""

from functools import cached_property

from nodevet.catalogue import POOLS_AND_CLASSES
from nodevet.core.source import Related
from nodevet.core.text import HOLE
from nodevet.core.trees import located, merged
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.expand.gitops.build import Moment
from nodevet.expand.gitops.inputs import Input
from nodevet.expand.gitops.json_patch import PatchError, patched, sketched
from nodevet.expand.gitops.resources import Resource
from nodevet.expand.gitops.selectors import Selector, is_named_by
from nodevet.expand.gitops.strategic import StrategicMerge
from nodevet.expand.manifests import objects_in
from nodevet.expand.model import Document

_Chosen = dict[Resource, bool | None]  # None: it cannot be told whether the target selects it


class Patch:
    def __init__(self, content: Input, entry: Value) -> None:
        """`entry` may hold a `target` and `options`."""
        self._content = content
        self._entry = entry
        self._target = Selector(entry.get("target")) if entry.get("target").present else None

    def __call__(self, resources: list[Resource], moment: Moment) -> list[Resource]:
        chosen = self._chosen(resources)
        if not chosen and not self._may_stand_alone(moment):
            return resources
        roots = self._content.documents
        if roots is None:
            return [self._doubted(one, moment) if one in chosen else one for one in resources]
        if roots and isinstance(roots[0], Sequence):
            return self._apply_operations(roots[0], resources, chosen, moment)
        for patch in self._merge_patches:
            if self._target is None:
                chosen = {one: True for one in resources if is_named_by(one, patch)}
            if chosen:
                resources = self._apply_merge(patch.root, resources, chosen, moment)
            elif self._may_stand_alone(moment) and moment.want.accepts(patch.document):
                resources = [*resources, patch]
        return resources

    @cached_property
    def _merge_patches(self) -> list[Resource]:
        roots = objects_in(self._content.documents or ())
        return [Resource(Document(root, patch=True)) for root in roots]

    def _chosen(self, resources: list[Resource]) -> _Chosen:
        target = self._target
        answers = {one: target.selects(one) if target else None for one in resources}
        return {one: answer for one, answer in answers.items() if answer is not False}

    def _may_stand_alone(self, moment: Moment) -> bool:
        """Whether it is checked by itself if nothing in sight takes it."""
        if self._target and moment.build.sees_everything:
            return False
        if self._target and self._target.kind in POOLS_AND_CLASSES:
            return True
        files = (self._content.path, self._entry.span.path)
        return any(moment.want.may_be_in(path) for path in files if path)

    def _doubted(self, resource: Resource, moment: Moment) -> Resource:
        fault = self._content.fault or "has a target that cannot be evaluated"
        moment.skip(resource, self._entry, f"the patch {fault}")
        return resource.in_doubt()

    def _apply_merge(
        self, patch: Value, resources: list[Resource], chosen: _Chosen, moment: Moment
    ) -> list[Resource]:
        body, results = self._without_identity(patch), []
        for one in resources:
            if one not in chosen or not chosen[one]:
                results.append(self._doubted(one, moment) if one in chosen else one)
                continue
            merge = StrategicMerge(one.document.group, custom_schema=moment.build.custom_schema)
            if root := merge.merged(one.root, body):
                results.append(one.becomes(root, Related(patch.span, "patched here")))
        return results

    def _without_identity(self, patch: Value) -> Value:
        """A patch names its object, but renames it only where that is allowed."""
        if not isinstance(patch, Mapping):
            return patch
        options = self._entry.get("options")
        fixed = {"apiVersion", "namespace"}
        fixed |= {f for f in ("name", "kind") if not options.get(f"allow{f.title()}Change").boolean}
        entries = {name: value for name, value in patch.entries.items() if name not in fixed}
        if isinstance(metadata := entries.get("metadata"), Mapping):
            kept = {name: value for name, value in metadata.entries.items() if name not in fixed}
            entries["metadata"] = metadata.with_entries(kept)
        # Kustomize ignores a patch that would replace a whole object.
        return patch.with_entries({} if patch.get("$patch").string == "replace" else entries)

    def _apply_operations(
        self, operations: Value, resources: list[Resource], chosen: _Chosen, moment: Moment
    ) -> list[Resource]:
        if not chosen:
            sketches = self._sketch(operations)
            return resources + [one for one in sketches if moment.want.accepts(one.document)]
        results = {
            one: _operated_on(one, operations, moment) if is_sure else self._doubted(one, moment)
            for one, is_sure in chosen.items()
        }
        return [results.get(one, one) for one in resources]

    def _sketch(self, operations: Value) -> list[Resource]:
        """Piece together what the operations set in a pool or class that is out of sight."""
        target, where = self._target, self._entry.get("target", "kind").text
        if not target or where is None or target.kind not in POOLS_AND_CLASSES:
            return []
        group = POOLS_AND_CLASSES[target.kind]
        if target.group not in ("", group):
            return []
        version = Scalar(f"{group}/{target.version or HOLE}", where)
        root = located({"kind": target.kind, "metadata": {"name": target.name or None}}, where)
        known = version if target.version else Unknown.holding(version)
        root = merged(root, Mapping({"apiVersion": known}, where))
        for part in filter(None, map(sketched, operations.items)):
            root = merged(root, part)
        return [Resource(Document(root, patch=True, inferred=True))]


def _operated_on(resource: Resource, operations: Value, moment: Moment) -> Resource:
    root, has_failed = resource.root, False
    for operation in operations.items:
        try:
            root = patched(root, operation)
        except PatchError as error:
            moment.skip(resource, operation, f"the patch cannot be applied: {error}")
            has_failed = True
    result = resource.becomes(root, Related(operations.span, "patched here"))
    return result.in_doubt() if has_failed else result
