"""Turns the transforming fields of a kustomization into steps, in Kustomize's order."""

from collections.abc import Iterator

from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops import metadata
from nodevet.expand.gitops.build import Build, Moment, Step
from nodevet.expand.gitops.fields import FieldSpec
from nodevet.expand.gitops.flaws import Flaw
from nodevet.expand.gitops.forms import FormReader
from nodevet.expand.gitops.inputs import Input
from nodevet.expand.gitops.patches import JSON_FIELD, MERGE_FIELD, Patch
from nodevet.expand.gitops.replacements import Replacement
from nodevet.expand.gitops.resources import Resource, literal

_HARMLESS_PLUGINS = ("ImageTagTransformer", "HashTransformer")


class Transformers:
    def __init__(self, build: Build, folder: str) -> None:
        self._build = build
        self._folder = folder

    def read(self, written: Value, noun: str) -> Input:
        """Read what may be a path, YAML in a string, or YAML in place."""
        found = Input(self._build.files, written, None if is_inline(written) else self._folder)
        if found.path is not None:
            self._build.inputs.append(found.path)
        elif flaw := found.missing(noun):
            self._build.flaws.append(flaw)
        return found

    def of_kustomization(self, spec: Value) -> Iterator[Step]:
        yield from map(self._merge_patch, spec.get(MERGE_FIELD).items)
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
        yield from (self._patch(one, JSON_FIELD) for one in spec.get(JSON_FIELD).items)
        for entry in spec.get("replicas").items:
            yield metadata.set_replicas(entry, self._configured("replicas"))
        yield from self._replacements(spec)

    def of_plugin(self, plugin: Value) -> Iterator[Step]:
        """Read the configuration of a transformer. Only built-in ones can be understood."""
        kind = literal(plugin.get("kind")) if plugin.get("apiVersion").string == "builtin" else ""
        specs = [FieldSpec.read(one) for one in plugin.get("fieldSpecs").items]
        if kind in ("PatchTransformer", "PatchJson6902Transformer"):
            yield self._patch(plugin, "patches" if kind == "PatchTransformer" else JSON_FIELD)
        elif kind == "PatchStrategicMergeTransformer":
            written = [*plugin.get("paths").items, plugin.get("patches")]
            yield from (self._merge_patch(one) for one in written if one.present)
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
            yield metadata.set_replicas(plugin.get("replica"), specs)
        elif kind not in _HARMLESS_PLUGINS:
            self._build.hides = True
            name = quoted(literal(plugin.get("kind")))
            yield unknown_step(plugin, f"the transformer {name} is not run")

    def _merge_patch(self, written: Value) -> Step:
        return Patch(self.read(written, "patch"), written, MERGE_FIELD)

    def _patch(self, entry: Value, field: str = "patches") -> Step:
        if not isinstance(entry, Mapping):  # the form of the oldest kustomizations
            return self._merge_patch(entry)
        path, target = entry.get("path"), entry.get("target")
        inline = entry.get("jsonOp" if entry.get("jsonOp").present else "patch")
        self._build.is_guessed |= not target.known
        given = [one for one in (path, inline) if one.present and one.string != ""]
        if len(given) != 1 and not entry.open:
            cause = "a patch has " + ("both `path` and" if given else "neither `path` nor")
            self._build.flaws.append(Flaw(entry.span, f"{cause} `patch`", "Give it one of them."))
        elif field == JSON_FIELD and target.get("name").absent:
            cause = f"an entry of `{JSON_FIELD}` has no `target` with a `name`"
            self._build.flaws.append(Flaw(entry.span, cause, "Name it, or move it to `patches`."))
        content = self.read(path, "patch") if path in given else Input(self._build.files, inline)
        return Patch(content, entry, field)

    def _labels(self, spec: Value) -> Iterator[Step]:
        everywhere = [*metadata.LABELS, *metadata.TEMPLATE_LABELS, *metadata.SELECTORS]
        for entry in spec.get("labels").items:
            own = [*map(FieldSpec.read, entry.get("fields").items)]
            usual = [*self._configured("labels"), *metadata.LABELS]
            if entry.get("includeSelectors").boolean:
                usual += [*everywhere, *self._configured("commonLabels")]
            elif entry.get("includeTemplates").boolean:
                usual += [*metadata.TEMPLATE_LABELS, *self._configured("templateLabels")]
            kept = (one for one in usual if not any(first.shadows(one) for first in own))
            yield metadata.add_pairs(entry.get("pairs"), [*own, *kept])
        if spec.get("commonLabels").present:
            specs = [*everywhere, *self._configured("commonLabels")]
            yield metadata.add_pairs(spec.get("commonLabels"), specs)

    def _replacements(self, holder: Value) -> Iterator[Step]:
        for entry in holder.get("replacements").items:
            roots = [entry]
            if entry.get("path").present:
                file = self.read(entry.get("path"), "replacement")
                if flaw := file.flaw("replacement"):
                    self._build.flaws.append(flaw)
                    yield doubting_all
                elif file.documents is None:
                    yield unknown_step(entry, f"the replacement {file.fault}")
                first = (file.documents or [])[:1]
                roots = [one for root in first for one in root.items or [root] if one.children]
            for root in roots:
                self._build.is_guessed |= any(not one.known for one in root.get("targets").items)
                reader = FormReader()
                yield Replacement(reader.read(root, "replacement", "a replacement"))
                self._build.flaws += (one for one in reader.flaws if one not in self._build.flaws)

    def _configured(self, section: str) -> list[FieldSpec]:
        return [FieldSpec.read(one) for one in self._build.configured(section)]


def is_inline(written: Value) -> bool:
    text = literal(written)
    return not text or "\n" in text.strip() or text.lstrip().startswith(("{", "["))


def doubting_all(resources: list[Resource], _: Moment) -> list[Resource]:
    return [one.in_doubt() for one in resources]


def unknown_step(where: Value, reason: str) -> Step:
    def doubted(resource: Resource, moment: Moment) -> Resource:
        moment.skip(resource, where, reason)
        return resource.in_doubt()

    return metadata.for_each(doubted)
