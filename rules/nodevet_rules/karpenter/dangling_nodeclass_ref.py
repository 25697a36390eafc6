from nodevet.api import (
    POOLS_AND_CLASSES,
    Finding,
    Findings,
    Pool,
    Provider,
    Related,
    Rule,
    Severity,
)
from nodevet.api.wording import closest, listed, quoted

RULE = Rule("dangling-nodeclass-ref", Severity.WARNING, "A pool refers to no existing node class")

_EC2_KIND = "EC2NodeClass"
_EC2_GROUP = POOLS_AND_CLASSES[_EC2_KIND]


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    if mismatch := _mismatch(pool):
        yield mismatch
    elif pool.provider is Provider.EC2 and pool.deployment.lacks_class_of(pool):
        yield _missing(pool)
    elif pool.provider is Provider.EC2 and (lost := pool.deployment.class_lost_by(pool)):
        yield Finding(
            pool.class_ref.get("name").span,
            f"{pool.label} cannot launch nodes: this change removes its class, {lost.label}.",
            "Restore the class, give the pool another, or remove the pool too.",
            related=[Related(lost.span, "the class stood here before the change")],
        )


def _mismatch(pool: Pool) -> Finding | None:
    group, kind = pool.class_ref.get("group"), pool.class_ref.get("kind")
    if pool.version != "v1" or group.string is None or kind.string is None:
        return None
    remedy = f"Write group `{_EC2_GROUP}` and kind `{_EC2_KIND}`"
    if kind.string == "NodeClass" and group.string in POOLS_AND_CLASSES.values():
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
    whole = (one for one in pool.deployment.classes if one.kind == kind and not one.patch)
    classes = {one.name: one for one in whole if one.name}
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
