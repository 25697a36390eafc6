"""One entry of `patches`, `patchesStrategicMerge` or `patchesJson6902`, as a step."""

import json
from functools import cached_property, reduce

from nodevet.catalogue import POOLS_AND_CLASSES
from nodevet.core.source import Related
from nodevet.core.text import HOLE, Text
from nodevet.core.trees import located, merged
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import closest, quoted
from nodevet.discover.index import Index
from nodevet.expand.gitops.build import Moment
from nodevet.expand.gitops.flaws import Flaw, StepError
from nodevet.expand.gitops.gathering import nameless, without_twins
from nodevet.expand.gitops.inputs import Input
from nodevet.expand.gitops.json_patch import patched, sketched
from nodevet.expand.gitops.resources import Resource, literal, with_text_in
from nodevet.expand.gitops.scalars import as_read, from_json, printed, with_shares_changed
from nodevet.expand.gitops.selectors import Selector, is_named_by
from nodevet.expand.gitops.strategic import StrategicMerge
from nodevet.expand.manifests import objects_in
from nodevet.expand.model import Document
from nodevet.read.placeholders import has_placeholder

MERGE_FIELD = "patchesStrategicMerge"
JSON_FIELD = "patchesJson6902"

_Chosen = dict[Resource, bool | None]  # None: it cannot be told whether the target selects it


class Patch:
    def __init__(self, content: Input, entry: Value, field: str = "patches") -> None:
        """`entry` may hold a `target` and `options`. `field` is that of the kustomization."""
        self._content = content
        self._entry = entry
        self._field = field
        self._target = Selector(entry.get("target")) if entry.get("target").present else None

    def __call__(self, resources: list[Resource], moment: Moment) -> list[Resource]:
        chosen = self._chosen(resources)
        if not (chosen or moment.has_everything or self._may_stand_alone(moment)):
            return resources
        roots = self._content.documents
        flaw = None if moment.want.rendered else self._flaw
        if flaw and not flaw.missing:  # the loader has noted that
            moment.refuse(flaw)
        if flaw and (roots is None or None in chosen.values()):
            return [one.in_doubt() if one in chosen else one for one in resources]
        if roots is None:
            return [self._doubted(one, moment) if one in chosen else one for one in resources]
        if roots and isinstance(roots[0], Sequence):
            return self._apply_operations(roots[0], resources, chosen, moment)
        for patch in self._merge_patches:
            if self._target is None:
                chosen = {one: True for one in resources if is_named_by(one, patch)}
                if len(chosen) != 1 and not flaw and moment.want.accepts(patch.document):
                    _refuse_for_want_of_one(patch, list(chosen), moment)
            if chosen:
                resources = self._apply_merge(patch.root, resources, chosen, moment)
            elif self._may_stand_alone(moment) and moment.want.accepts(patch.document):
                resources = [*resources, patch]
        return resources

    @cached_property
    def _flaw(self) -> Flaw | None:
        """What is wrong with it, whichever objects there are."""
        content, target = self._content, self._target
        if flaw := content.flaw("patch") or (target.flaw if target else None):
            return flaw
        if not content.documents or content.text is None or self._entry.open:
            return None
        first = content.documents[0]
        if isinstance(first, Sequence):
            return self._flaw_of_operations(first, content.text)
        if self._field == JSON_FIELD and isinstance(first, Mapping):
            cause = f"`{JSON_FIELD}` takes only lists of operations"
            return Flaw(first.span, cause, "Move the patch to `patches`.")
        if target and len(self._merge_patches) > 1:
            cause = "a patch with a `target` has several documents"
            return Flaw(self._entry.get("target").key_span, cause, "Give each an entry of its own.")
        return nameless(content.documents, "a merge patch")

    def _flaw_of_operations(self, operations: Value, text: Text) -> Flaw | None:
        if self._field == MERGE_FIELD or self._target is None:
            cause = "a JSON patch has no `target`"
            return Flaw(self._entry.span, cause, "List it under `patches`, with a `target`.")
        is_inline = self._content.path is None and self._field != JSON_FIELD
        written = text.value.strip() if is_inline else text.value
        if written.startswith("[") and not has_placeholder(written) and not _is_json(written):
            cause = "a patch that begins with `[` is read as JSON, which this is not"
            return Flaw(operations.span, cause, "Begin each operation with `- `, or write JSON.")
        return None

    @cached_property
    def _merge_patches(self) -> list[Resource]:
        roots = map(as_read, objects_in(self._content.documents or ()))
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
        allowed = [one for one in ("name", "kind") if self._may_change(one)]
        is_copied = self._target or self._field == MERGE_FIELD
        rewritten = ("labels", "annotations") if is_copied else ("annotations",) * bool(allowed)
        try:
            patch = reduce(with_text_in, rewritten, patch)
        except StepError as error:
            failed = {one: moment.failed(one, patch, "the patch", error) for one in chosen}
            return [failed.get(one, one) for one in resources]
        body, results = _without_identity(patch, allowed), []
        for one in resources:
            if one not in chosen or not chosen[one]:
                results.append(self._doubted(one, moment) if one in chosen else one)
                continue
            merge = StrategicMerge(one.document.group, custom_schema=moment.build.custom_schema)
            one = one.remembered() if allowed else one
            one = one.forgotten() if _replaces_annotations(body) else one
            try:
                if root := merge.merged(one.root, body):
                    results.append(
                        one.becomes(with_shares_changed(root), Related(patch.span, "patched here"))
                    )
            except StepError as error:
                results.append(moment.failed(one, patch, "the patch", error))
        return without_twins(results, moment) if allowed and is_copied else results

    def _may_change(self, field: str) -> bool:
        options = self._entry.get("options").pairs()
        return any(one.boolean for name, one in options if name.lower() == f"allow{field}change")

    def _apply_operations(
        self, operations: Value, resources: list[Resource], chosen: _Chosen, moment: Moment
    ) -> list[Resource]:
        if not chosen:
            sketches = self._sketch(operations) if self._may_stand_alone(moment) else []
            return resources + [one for one in sketches if moment.want.accepts(one.document)]
        results = {
            one: self._operated(one, operations, moment) if is_sure else self._doubted(one, moment)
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

    def _operated(self, resource: Resource, operations: Value, moment: Moment) -> Resource:
        failure = None
        try:
            resource = resource.becomes(moment.build.files.index.once(_through_json, resource.root))
        except StepError as error:
            failure = moment.failed(resource, operations, "the patch", error)
        resource = resource if self._field == JSON_FIELD else resource.remembered()
        root = resource.root
        for operation in operations.items:
            try:
                root = patched(root, operation, has_notes=bool(resource.earlier))
            except StepError as error:  # later operations may rest on this one
                failure = failure or moment.failed(resource, operation, "the patch", error)
        try:
            root = with_text_in(root, "annotations")
        except StepError as error:
            failure = failure or moment.failed(resource, operations, "the patch", error)
        result = resource.becomes(root, Related(operations.span, "patched here")).annotated()
        return result.in_doubt() if failure else result


def _through_json(_: Index, root: Value) -> Value:
    return from_json(printed(root))


def _replaces_annotations(patch: Value) -> bool:
    metadata, notes = patch.get("metadata"), patch.get("metadata", "annotations")
    is_null = isinstance(notes, Scalar) and notes.absent
    return is_null or any(
        one.get("$patch").string in ("replace", "delete") for one in (metadata, notes)
    )


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _without_identity(patch: Value, allowed: list[str]) -> Value:
    """A patch names its object, but renames it only where that is allowed."""
    if not isinstance(patch, Mapping):
        return patch
    fixed = {"apiVersion", "namespace", "name", "kind"}.difference(allowed)
    entries = {name: value for name, value in patch.entries.items() if name not in fixed}
    if isinstance(metadata := entries.get("metadata"), Mapping):
        kept = {name: value for name, value in metadata.entries.items() if name not in fixed}
        entries["metadata"] = metadata.with_entries(kept)
    # Kustomize ignores a patch that would replace a whole object.
    return patch.with_entries({} if patch.get("$patch").string == "replace" else entries)


def _refuse_for_want_of_one(patch: Resource, found: list[Resource], moment: Moment) -> None:
    root, name = patch.root, patch.root.get("metadata", "name")
    if found:
        if all(one.is_certain for one in found):
            cause = f"the patch for {patch.label} fits {len(found)} objects"
            remedy = "Give it a `target`, or the present name of one."
            moment.refuse(Flaw(name.span, cause, remedy, tuple(one.mention for one in found)))
        return
    fields = (root.get("apiVersion"), root.get("kind"), name, root.get("metadata", "namespace"))
    if not moment.is_sure_to_lack(patch.kind, *fields):
        return
    alike = moment.of_kind(patch.kind)
    namesake = next((one for one in alike if one.was_named(literal(name))), None)
    if namesake is None:
        meant = closest(literal(name), (one.identities[-1].name for one in alike))
        remedy = f"Write {quoted(meant)}." if meant else "Mend its kind and name, or remove it."
    elif namesake.api_version != patch.api_version:
        remedy = f"Give it the object's `apiVersion`, {quoted(namesake.api_version)}."
    else:
        remedy = f"Give it the object's namespace, {quoted(namesake.identities[-1].namespace)}."
    cause = f"the patch for {patch.label} fits no object"
    moment.refuse(Flaw(name.span, cause, remedy, moment.sources(patch.kind)))
