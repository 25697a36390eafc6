"""`nameReference` configurations. Kustomize knows no other reference from a pool to its class."""

from nodevet.core.values import Mapping, Sequence, Unknown, Value
from nodevet.expand.gitops.build import Moment
from nodevet.expand.gitops.fields import FieldSpec, at_field_specs
from nodevet.expand.gitops.flaws import StepError
from nodevet.expand.gitops.metadata import POD_ACCOUNT, for_each
from nodevet.expand.gitops.resources import CLUSTER_SCOPED, Resource, literal
from nodevet.read.placeholders import string_node


def follow_renames(resources: list[Resource], moment: Moment) -> list[Resource]:
    rules: dict[FieldSpec, list[FieldSpec]] = {}
    places: dict[FieldSpec, Value] = {}
    resources = for_each(_with_a_pod)(resources, moment) if moment.has_everything else resources
    for rule in moment.build.configured("nameReference"):
        places.setdefault(named := FieldSpec.read(rule), rule)
        rules.setdefault(named, []).extend(map(FieldSpec.read, rule.get("fieldSpecs").items))
    # Kustomize sorts its rules, and puts those that give no group or version last.
    for named in sorted(rules, key=lambda one: (one.group or "~", one.version or "~")):
        specs = rules[named]
        resources = [_updated(one, named, specs, places[named], moment) for one in resources]
    return resources


def _with_a_pod(resource: Resource, _: Moment) -> Resource:
    """The built-in references lead into the pod of each workload, which has to be a map."""
    at_field_specs(resource, [POD_ACCOUNT], lambda old: old, resource.root.source)
    return resource


def _updated(
    referrer: Resource, named: FieldSpec, specs: list[FieldSpec], rule: Value, moment: Moment
) -> Resource:
    def change(old: Value) -> Value:
        if isinstance(old, Sequence):
            return old.with_items(list(map(change, old.items)))
        name = old.get("name") if isinstance(old, Mapping) else old
        if name.absent or name.text is None:
            return old
        of_kind = filter(named.covers, moment.of_kind("".join(named.kinds)))
        found = _meant(referrer, literal(name), list(of_kind))
        names = {one.identities[-1].name for one in found}
        if len(names) > 1 and all(one.is_certain for one in found):
            remedy = "Give the objects different names in their bases."
            raise StepError(f"its reference fits {len(found)} objects", remedy)
        new = name
        if not names <= {literal(name)}:
            new = (
                string_node(name.text.becomes(min(names)))
                if len(names) == 1
                else Unknown(name.text)
            )
        if not isinstance(old, Mapping) or not found:
            return new if name is old else old
        fields = {
            "name": new.under(name.key),
            "namespace": found[0].root.get("metadata", "namespace"),
        }
        return old.with_entries(
            old.entries | {key: one for key, one in fields.items() if one.present}
        )

    try:
        return referrer.becomes(at_field_specs(referrer, specs, change, rule.place))
    except StepError as error:
        return moment.failed(referrer, rule, "`nameReference`", error)


def _meant(referrer: Resource, name: str, candidates: list[Resource]) -> list[Resource]:
    namespace = referrer.identities[-1].namespace
    found = [
        one
        for one in candidates
        if any(earlier.name == name for earlier in one.earlier)
        and (
            one.identities[-1].namespace == namespace or {one.kind, referrer.kind} & CLUSTER_SCOPED
        )
    ]
    for is_lenient in (True, False):
        if len(found) > 1:
            found = [one for one in found if _has_same_affixes(one, referrer, is_lenient)]
    return found


def _has_same_affixes(one: Resource, other: Resource, is_lenient: bool) -> bool:
    """Whether their outermost prefixes and suffixes agree. Leniently, having none is enough."""
    for in_front in (True, False):
        sides = (
            [each for each in side.affixes if each.in_front is in_front] for side in (one, other)
        )
        shorter, longer = sorted(sides, key=len)
        if longer[-len(shorter) :] != shorter and (shorter or not is_lenient):
            return False
    return True
