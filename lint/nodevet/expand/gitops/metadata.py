"""The transformers for names, namespaces, labels, annotations and replicas."""

from collections.abc import Callable, Sequence

from nodevet.core.text import Text
from nodevet.core.values import Mapping, Unknown, Value
from nodevet.expand.gitops.build import Moment, Step
from nodevet.expand.gitops.fields import FieldSpec, at_field_specs
from nodevet.expand.gitops.resources import Resource, literal
from nodevet.read.placeholders import string_node

_SCALED = ("Deployment", "StatefulSet", "ReplicaSet")
_CONTROLLERS = (*_SCALED, "DaemonSet")
_NEVER_RENAMED = ("Namespace", "CustomResourceDefinition", "APIService")

NAME = (FieldSpec("metadata/name"),)
LABELS = (FieldSpec("metadata/labels", True),)
TEMPLATE_LABELS = (
    FieldSpec("spec/template/metadata/labels", True, (*_CONTROLLERS, "Job")),
    FieldSpec("spec/jobTemplate/metadata/labels", True, ("CronJob",)),
    FieldSpec("spec/jobTemplate/spec/template/metadata/labels", True, ("CronJob",)),
)
SELECTORS = (
    FieldSpec("spec/selector/matchLabels", True, _CONTROLLERS),
    FieldSpec("spec/selector/matchLabels", False, ("Job", "PodDisruptionBudget")),
)
ANNOTATIONS = tuple(
    spec._replace(path=spec.path.replace("labels", "annotations"))
    for spec in (*LABELS, *TEMPLATE_LABELS)
)


def for_each(change: Callable[[Resource, Moment], Resource]) -> Step:
    return lambda resources, moment: [
        one if one.document.patch else change(one, moment) for one in resources
    ]


def set_namespace(namespace: Value, *, unset_only: bool = False) -> Step:
    """Kustomize does not know that pools and classes have no namespace, so they get one too."""
    specs = [FieldSpec("metadata/namespace", True)]

    def change(old: Value) -> Value:
        return old if unset_only and old.present else namespace

    return for_each(lambda one, _: one.becomes(at_field_specs(one, specs, change, _at(namespace))))


def add_affix(affix: Value, specs: Sequence[FieldSpec], *, in_front: bool) -> Step:
    text = _at(affix)

    def change(old: Value) -> Value:
        if old.absent or old.text is None:
            return old
        return string_node(text + old.text if in_front else old.text + text)

    def renamed(one: Resource, _: Moment) -> Resource:
        if one.kind in _NEVER_RENAMED:
            return one
        document = one.document._replace(root=at_field_specs(one, specs, change, text))
        return Resource(document, one.identities, (*one.affixes, text.value))

    return for_each(renamed)


def add_pairs(pairs: Value, specs: Sequence[FieldSpec]) -> Step:
    """Add labels or annotations."""

    def change(old: Value) -> Value:
        if not isinstance(pairs, Mapping) or not pairs.entries:
            return old
        if isinstance(old, Mapping):
            return old.with_entries(old.entries | pairs.entries, open=pairs.open)
        return pairs.with_entries(pairs.entries, open=old.unknown)

    return for_each(lambda one, _: one.becomes(at_field_specs(one, specs, change, _at(pairs))))


def set_replicas(entry: Value) -> Step:
    specs, name = [FieldSpec("spec/replicas", True, _SCALED)], literal(entry.get("name"))

    def scaled(one: Resource, _: Moment) -> Resource:
        if not one.was_named(name):
            return one
        return one.becomes(at_field_specs(one, specs, lambda _: entry.get("count"), _at(entry)))

    return for_each(scaled)


def follow_renames(resources: list[Resource], moment: Moment) -> list[Resource]:
    """Update the references that `nameReference` configurations name. Kustomize knows no others."""
    for rule in moment.build.configured("nameReference"):
        specs = [FieldSpec.read(one) for one in rule.get("fieldSpecs").items]
        resources = [_with_references(one, rule, specs, moment) for one in resources]
    return resources


def _with_references(
    referrer: Resource, rule: Value, specs: list[FieldSpec], moment: Moment
) -> Resource:
    def change(old: Value) -> Value:
        if isinstance(old, Mapping) and "name" in old.entries:
            name = old.entries["name"]
            return old.with_entries(old.entries | {"name": change(name).under(name.key)})
        wanted = literal(old)
        of_kind = moment.of_kind(literal(rule.get("kind")))
        found = [one for one in of_kind if one.was_named(wanted)]
        if len(found) > 1:
            found = [one for one in found if one.affixes == referrer.affixes] or found
        if not found or (new := found[0].identities[-1].name) == wanted:
            return old
        return string_node(_at(old).becomes(new)) if len(found) == 1 else Unknown(_at(old))

    return referrer.becomes(at_field_specs(referrer, specs, change, _at(rule)))


def _at(node: Value) -> Text:
    text = node.text
    return node.place if text is None else text
