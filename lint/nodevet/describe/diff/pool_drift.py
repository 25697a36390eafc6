"""Which changes to a pool's own fields make Karpenter replace its nodes."""

from collections.abc import Iterator

from nodevet.check.secrecy import safe_text
from nodevet.core.wording import quoted
from nodevet.describe.diff.causes import cause_of, doubt, hash_causes, label_of
from nodevet.describe.diff.model import Cause
from nodevet.describe.diff.stored import Stored
from nodevet.describe.diff.values import StoredValue, defaulted, differences, effective
from nodevet.resolve.capacity.changes import Extent, excluded_nodes
from nodevet.resolve.disruption.lifetime import Origin, drain_deadline_of, lifetime_of
from nodevet.resolve.pools import Pool, Provider

_PROVISIONER_HASH = ("labels", "annotations", "taints", "startupTaints", "kubeletConfiguration")
_NODE_SPEC = ("template", "spec")
_TIME_LIMITS = {"expireAfter": lifetime_of, "terminationGracePeriod": drain_deadline_of}


def pool_causes(old: Stored[Pool], new: Stored[Pool]) -> list[Cause]:
    causes = _provisioner(old, new) if new.object.is_provisioner else _node_pool(old, new)
    return [*causes, *_requirements(old.object, new.object), *_expiry(old.object, new.object)]


def _provisioner(old: Stored[Pool], new: Stored[Pool]) -> Iterator[Cause]:
    for name in _PROVISIONER_HASH:
        yield from hash_causes(new.object, old.spec.get(name), new.spec.get(name), "spec", name)
    inline = (one.spec.get("provider") for one in (old, new))
    for cause in hash_causes(new.object, next(inline), next(inline), "spec", "provider"):
        yield cause.at_most(Extent.UNKNOWN, "in an inline provider")


def _node_pool(old: Stored[Pool], new: Stored[Pool]) -> Iterator[Cause]:
    was, now = (one.spec.get("template") for one in (old, new))
    yield from hash_causes(new.object, was.without("spec"), now.without("spec"), "spec", "template")
    is_migration = old.object.version != new.object.version
    was, now = (_hashed_node_spec(one, is_migration) for one in (old, new))
    yield from hash_causes(new.object, was, now, "spec", *_NODE_SPEC)


def _hashed_node_spec(pool: Stored[Pool], is_migration: bool) -> StoredValue:
    spec = pool.spec.get(*_NODE_SPEC).without("requirements")
    if is_migration:  # the conversion moves and fills in these
        spec = spec.without("expireAfter", "kubelet")
        reference = spec.get("nodeClassRef")
        spec.fields["nodeClassRef"] = reference.without("apiVersion", "group", "kind")
    elif pool.object.provider is Provider.AUTO_MODE:
        for name, limit_of in _TIME_LIMITS.items():
            if (limit := limit_of(pool.object)).origin is Origin.DEFAULT:
                spec.fields[name] = defaulted(limit.node, str(limit), (name,))
    return spec


def _requirements(old: Pool, new: Pool) -> Iterator[Cause]:
    extent, culprits = excluded_nodes(old.capacity, new.capacity)
    field = "spec.requirements" if new.is_provisioner else "spec.template.spec.requirements"
    if extent is Extent.UNKNOWN and not culprits:
        place = new.node_spec.get("requirements").key_span
        yield doubt(new, "has a changed entry that is not known", place, field)
    before = {one.term for one in old.capacity.requirements}
    outcome = {
        Extent.ALL: "which no running node meets",
        Extent.SOME: "which some running nodes may not meet",
    }.get(extent, "and which nodes meet that cannot be told")
    for one in culprits:
        if not one.is_label and one.term not in before:  # a label is in the hash
            asked = one.described if one.term.allowed is not None else quoted(one.term.key)
            verb = "now asks for" if one.term.allowed is not None else "changes a placeholder for"
            span = one.values[0].span if one.values else one.span
            yield Cause(
                extent,
                label_of(new),
                field,
                safe_text(f"{verb} {asked}, {outcome}", [span.file]),
                span,
            )


def _expiry(old: Pool, new: Pool) -> Iterator[Cause]:
    """Before v1 the lifetime is not hashed, and applies at once to the nodes that run."""
    if not old.has_own_kubelet:
        return
    was, now = lifetime_of(old), lifetime_of(new)
    field = "ttlSecondsUntilExpired" if new.is_provisioner else "expireAfter"
    if was.seconds is None or now.seconds is None:
        for one in differences(effective(was.node), effective(now.node), (field,)):
            yield cause_of(new, one, Extent.UNKNOWN)
    elif now.seconds < was.seconds:
        change = f"falls from `{was}` to `{now}`, so older nodes expire"
        yield Cause(Extent.SOME, label_of(new), field, change, now.node.span)
