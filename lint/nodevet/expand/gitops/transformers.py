"""Turns the transforming fields of a kustomization into steps, in Kustomize's order."""

from collections.abc import Iterator

from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops import metadata
from nodevet.expand.gitops.build import Build, Moment, Step
from nodevet.expand.gitops.fields import FieldSpec
from nodevet.expand.gitops.inputs import Input
from nodevet.expand.gitops.patches import Patch
from nodevet.expand.gitops.replacements import Replacement
from nodevet.expand.gitops.resources import Resource, literal

_HARMLESS_PLUGINS = ("ImageTagTransformer", "HashTransformer")


class Transformers:
    def __init__(self, build: Build, folder: str) -> None:
        self._build = build
        self._folder = folder

    def read(self, written: Value) -> Input:
        """Read what may be a path, YAML in a string, or YAML in place."""
        text = literal(written)
        is_inline = not text or "\n" in text.strip() or text.lstrip().startswith(("{", "["))
        found = Input(self._build.files, written, None if is_inline else self._folder)
        if found.path is not None:
            self._build.inputs.append(found.path)
        return found

    def of_kustomization(self, spec: Value) -> Iterator[Step]:
        yield from (Patch(self.read(one), one) for one in spec.get("patchesStrategicMerge").items)
        yield from map(self._patch, spec.get("patches").items)
        if literal(spec.get("namespace")):
            yield metadata.set_namespace(spec.get("namespace"))
        for field in ("namePrefix", "nameSuffix"):
            if literal(spec.get(field)):
                specs = [*metadata.NAME, *self._configured(field)]
                yield metadata.add_affix(spec.get(field), specs, in_front=field == "namePrefix")
        yield from self._labels(spec)
        if spec.get("commonAnnotations").present:
            specs = [*metadata.ANNOTATIONS, *self._configured("commonAnnotations")]
            yield metadata.add_pairs(spec.get("commonAnnotations"), specs)
        yield from map(self._patch, spec.get("patchesJson6902").items)
        yield from map(metadata.set_replicas, spec.get("replicas").items)
        yield from self._replacements(spec)

    def of_plugin(self, plugin: Value) -> Iterator[Step]:
        """Read the configuration of a transformer. Only built-in ones can be understood."""
        kind = literal(plugin.get("kind")) if plugin.get("apiVersion").string == "builtin" else ""
        specs = [FieldSpec.read(one) for one in plugin.get("fieldSpecs").items]
        if kind in ("PatchTransformer", "PatchJson6902Transformer"):
            yield self._patch(plugin)
        elif kind == "PatchStrategicMergeTransformer":
            written = [*plugin.get("paths").items, plugin.get("patches")]
            yield from (Patch(self.read(one), one) for one in written if one.present)
        elif kind == "ReplacementTransformer":
            yield from self._replacements(plugin)
        elif kind in ("LabelTransformer", "AnnotationsTransformer"):
            field = "labels" if kind == "LabelTransformer" else "annotations"
            yield metadata.add_pairs(plugin.get(field), specs)
        elif kind in ("PrefixSuffixTransformer", "PrefixTransformer", "SuffixTransformer"):
            for field in ("prefix", "suffix"):
                if literal(plugin.get(field)):
                    yield metadata.add_affix(plugin.get(field), specs, in_front=field == "prefix")
        elif kind == "NamespaceTransformer":
            unset_only = plugin.get("unsetOnly").boolean is True
            yield metadata.set_namespace(plugin.get("metadata", "namespace"), unset_only=unset_only)
        elif kind == "ReplicaCountTransformer":
            yield metadata.set_replicas(plugin.get("replica"))
        elif kind not in _HARMLESS_PLUGINS:
            name = quoted(literal(plugin.get("kind")))
            yield unknown_step(plugin, f"the transformer {name} is not run")

    def _patch(self, entry: Value) -> Step:
        if not isinstance(entry, Mapping):  # the form of the oldest kustomizations
            return Patch(self.read(entry), entry)
        if entry.get("path").present:
            return Patch(self.read(entry.get("path")), entry)
        inline = entry.get("jsonOp" if entry.get("jsonOp").present else "patch")
        return Patch(Input(self._build.files, inline), entry)

    def _labels(self, spec: Value) -> Iterator[Step]:
        everywhere = [*metadata.LABELS, *metadata.TEMPLATE_LABELS, *metadata.SELECTORS]
        for entry in spec.get("labels").items:
            specs = [*metadata.LABELS, *map(FieldSpec.read, entry.get("fields").items)]
            if entry.get("includeSelectors").boolean:
                specs += [*everywhere, *self._configured("commonLabels")]
            elif entry.get("includeTemplates").boolean:
                specs += [*metadata.TEMPLATE_LABELS, *self._configured("templateLabels")]
            yield metadata.add_pairs(entry.get("pairs"), specs)
        if spec.get("commonLabels").present:
            specs = [*everywhere, *self._configured("commonLabels")]
            yield metadata.add_pairs(spec.get("commonLabels"), specs)

    def _replacements(self, holder: Value) -> Iterator[Step]:
        for entry in holder.get("replacements").items:
            if entry.get("path").absent:
                yield Replacement(entry)
                continue
            file = self.read(entry.get("path"))
            if file.documents is None:
                yield unknown_step(entry, f"the replacement {file.fault}")
            for root in file.documents or ():
                yield from map(Replacement, root.items if isinstance(root, Sequence) else [root])

    def _configured(self, section: str) -> list[FieldSpec]:
        return [FieldSpec.read(one) for one in self._build.configured(section)]


def unknown_step(where: Value, reason: str) -> Step:
    def doubted(resource: Resource, moment: Moment) -> Resource:
        moment.skip(resource, where, reason)
        return resource.in_doubt()

    return metadata.for_each(doubted)
