"""The transformers for names, namespaces, labels, annotations and replicas."""

from collections.abc import Callable, Sequence

from nodevet.core.text import Text
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.build import Moment, Step
from nodevet.expand.gitops.fields import FieldSpec, at_field_specs, checked_map
from nodevet.expand.gitops.flaws import Flaw, StepError
from nodevet.expand.gitops.gathering import without_twins
from nodevet.expand.gitops.resources import CLUSTER_SCOPED, Affix, Resource, literal
from nodevet.expand.gitops.scalars import (
    as_setting,
    characters_of,
    set_over,
    shared,
    under_bare_key,
    with_shares_changed,
)
from nodevet.read.placeholders import string_node

_SCALED = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
_CONTROLLERS = (*_SCALED, "DaemonSet")
_NEVER_RENAMED = ("Namespace", "CustomResourceDefinition", "APIService")

NAME = (FieldSpec("metadata/name"),)
_NAMESPACE = (FieldSpec("metadata/namespace", True),)
LABELS = (FieldSpec("metadata/labels", True),)
TEMPLATE_LABELS = (
    FieldSpec("spec/template/metadata/labels", True, (*_CONTROLLERS, "Job")),
    FieldSpec("spec/jobTemplate/metadata/labels", True, ("CronJob",)),
    FieldSpec("spec/jobTemplate/spec/template/metadata/labels", True, ("CronJob",)),
)
POD_ACCOUNT = FieldSpec("spec/template/spec/serviceAccountName", False, _CONTROLLERS)
SELECTORS = (
    FieldSpec("spec/selector/matchLabels", True, _CONTROLLERS),
    FieldSpec("spec/selector/matchLabels", False, ("Job", "PodDisruptionBudget")),
)
ANNOTATIONS = tuple(
    spec._replace(path=spec.path.replace("labels", "annotations"))
    for spec in (*LABELS, *TEMPLATE_LABELS)
)


def for_each(change: Callable[[Resource, Moment], Resource]) -> Step:
    def changed(one: Resource, moment: Moment) -> Resource:
        try:
            return one if one.document.patch else change(one, moment)
        except StepError as error:
            return moment.failed(one, one.root, "a transformer", error)

    return lambda resources, moment: [changed(one, moment) for one in resources]


def set_namespace(namespace: Value, *, unset_only: bool = False) -> Step:
    """Kustomize does not know that pools and classes have no namespace, so they get one too."""

    def change(old: Value) -> Value:
        return old if unset_only and old.present else as_setting(namespace)

    def moved(one: Resource, _: Moment) -> Resource:
        one = one.remembered()
        own = NAME if one.kind == "Namespace" else ()
        specs = own if one.kind in CLUSTER_SCOPED else _NAMESPACE
        return one.becomes(at_field_specs(one, specs, change, _at(namespace)))

    return lambda resources, moment: without_twins(for_each(moved)(resources, moment), moment)


def add_affix(affix: Value, specs: Sequence[FieldSpec], *, in_front: bool) -> Step:
    text = _at(affix)

    def change(old: Value) -> Value:
        own = characters_of(old)
        if old.absent or own is None:
            return old
        return string_node(text + own if in_front else own + text)

    def renamed(one: Resource, _: Moment) -> Resource:
        if one.kind in _NEVER_RENAMED:
            return one
        if any(spec.path == NAME[0].path and spec.covers(one) for spec in specs):
            one = one.remembered()
            one = Resource(one.document, one.earlier, (*one.affixes, Affix(text.value, in_front)))
        return one.becomes(at_field_specs(one, specs, change, text))

    return for_each(renamed)


def add_pairs(pairs: Value, specs: Sequence[FieldSpec]) -> Step:
    """Add labels or annotations."""
    entries = pairs.entries if isinstance(pairs, Mapping) else {}
    texts = {name: under_bare_key(name, as_setting(one)) for name, one in entries.items()}

    def labelled(resource: Resource, _: Moment) -> Resource:
        is_shared = len({one.path for one in specs if one.covers(resource)}) > 1
        fresh = {name: shared(one) for name, one in texts.items()} if is_shared else texts

        def change(old: Value) -> Value:
            if not isinstance(pairs, Mapping) or not pairs.entries:
                return old
            if not isinstance(old, Mapping):
                return pairs.with_entries(fresh, open=checked_map(old).unknown)
            again = {
                name: set_over(one, texts[name])
                for name, one in old.entries.items()
                if name in texts
            }
            return old.with_entries(old.entries | fresh | again, open=pairs.open)

        root = at_field_specs(resource, specs, change, _at(pairs))
        return resource.becomes(with_shares_changed(root))

    return for_each(labelled)


def set_replicas(entry: Value, more: Sequence[FieldSpec] = ()) -> Step:
    specs, name = [FieldSpec("spec/replicas", True, _SCALED), *more], entry.get("name")

    def is_meant(one: Resource) -> bool:
        return one.was_named(literal(name)) and any(spec.covers(one) for spec in specs)

    def scaled(one: Resource, _: Moment) -> Resource:
        if not is_meant(one):
            return one
        return one.becomes(at_field_specs(one, specs, lambda _: entry.get("count"), _at(entry)))

    def step(resources: list[Resource], moment: Moment) -> list[Resource]:
        is_idle = moment.has_everything and not any(map(is_meant, resources))
        if is_idle and moment.is_sure_to_lack("", name):
            cause = f"`replicas` names {quoted(literal(name))}, which is no workload here"
            remedy = "Mend the name, or remove the entry."
            moment.refuse(Flaw(name.span, cause, remedy, moment.sources("")))
        return for_each(scaled)(resources, moment)

    return step


def _at(node: Value) -> Text:
    text = node.text
    return node.place if text is None else text
