from collections.abc import Iterator

from nodevet.api import Finding, Pool, Provider, Rule, Severity, closest, listed, quoted

RULE = Rule("dangling-nodeclass-ref", Severity.WARNING, "A pool refers to no existing node class")

_EC2_GROUP = "karpenter.k8s.aws"
_EC2_KIND = "EC2NodeClass"


@RULE.on(Pool)
def check(pool: Pool) -> Iterator[Finding]:
    if mismatch := _mismatch(pool):
        yield mismatch
    elif pool.provider is Provider.EC2 and pool.deployment.lacks_class_of(pool):
        yield _missing(pool)


def _mismatch(pool: Pool) -> Finding | None:
    group, kind = pool.class_ref.get("group"), pool.class_ref.get("kind")
    if pool.version != "v1" or group.string is None or kind.string is None:
        return None
    remedy = f"Write group `{_EC2_GROUP}` and kind `{_EC2_KIND}`"
    if kind.string == "NodeClass" and group.string in (_EC2_GROUP, "karpenter.sh"):
        remedy += ", or for EKS Auto Mode group `eks.amazonaws.com`"
    elif (group.string == _EC2_GROUP) == (kind.string == _EC2_KIND):
        return None
    return Finding(
        (kind if group.string == _EC2_GROUP else group).span,
        f"{pool.label} launches no node: group {quoted(group.string)} has no kind "
        f"{quoted(kind.string)}.",
        f"{remedy}. Both are immutable, so a pool that is already applied must be recreated.",
        Severity.ERROR,
    )


def _missing(pool: Pool) -> Finding:
    name, kind = pool.class_ref.get("name"), pool.class_kind
    classes = {
        one.name: one
        for one in pool.deployment.classes
        if one.name and one.kind == kind and not one.patch
    }
    near = closest(name.string or "", classes)
    choices = listed(map(quoted, sorted(classes)), "or", most=5)
    return Finding(
        name.span,
        f"{pool.label} cannot launch nodes: no {kind} that is deployed with it is named "
        f"{quoted(name.string)}.",
        f"Change the name to {quoted(near)}." if near else f"Add that {kind}, or use {choices}.",
        related=[
            place
            for other in sorted(classes, key=lambda other: other != near)
            for place in classes[other].places("similar name" if other == near else "another name")
        ],
    )
