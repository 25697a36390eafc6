from nodevet.api import Finding, Findings, Pool, Provider, Rule, Severity
from nodevet.api.capacity import Capacity, Requirement, is_label_value, labels
from nodevet.api.wording import listed, quoted
from nodevet_rules.karpenter._remedies import REPLACES_EXCLUDED_NODES

RULE = Rule(
    "ineffective-requirement", Severity.WARNING, "A requirement's key or value selects nothing"
)

_NODE_GROUP_CAPACITY = "eks.amazonaws.com/capacityType"
_WRONG_PREFIXES = ("node.kubernetes.io/instance-", labels.EC2_PREFIX, labels.AUTO_MODE_PREFIX)


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    if pool.provider not in (Provider.EC2, Provider.AUTO_MODE):
        return
    capacity = pool.capacity
    for requirement in capacity.listed:
        findings = [*_misnamed_key(pool, requirement), *_malformed_values(pool, requirement)]
        if findings and not _has_an_error(pool, requirement):
            yield from findings


def _has_an_error(pool: Pool, requirement: Requirement) -> bool:
    conflict = pool.capacity.conflict
    if conflict and requirement in conflict.requirements:
        return True
    return not pool.is_provisioner and not all(map(is_label_value, requirement.term.values))


def _misnamed_key(pool: Pool, requirement: Requirement) -> Findings:
    capacity, key, place = pool.capacity, requirement.term.key, requirement.key
    if place is None:
        return
    if key == _NODE_GROUP_CAPACITY:
        if capacity.all_keys_known and not capacity.on(labels.CAPACITY_TYPE):
            yield Finding(
                place.span,
                f"{pool.label} launches spot instances where it can, whatever `{key}` says: "
                "to Karpenter that is only a label to put on the node.",
                f"Use `{labels.CAPACITY_TYPE}`, with `on-demand` or `spot`. "
                + REPLACES_EXCLUDED_NODES,
            )
    elif (label := _instance_label_meant(key, capacity)) is not None:
        right = labels.INSTANCE_TYPE if label == "type" else f"{capacity.prefix}{label}"
        is_real = label == "type" or label in labels.INSTANCE_LABELS
        hint = f"Instance labels start with `{capacity.prefix}`."
        remedy = f"Use `{right}`." if is_real else hint
        yield Finding(
            place.span,
            f"In {pool.label}, {quoted(key)} rules out no instance type: to "
            f"{'EKS Auto Mode' if pool.provider is Provider.AUTO_MODE else 'Karpenter'} "
            "it is a custom label.",
            f"{remedy} {REPLACES_EXCLUDED_NODES}",
        )


def _instance_label_meant(key: str, capacity: Capacity) -> str | None:
    """Return `family` for a key that looks like this provider's `instance-family`, and is not."""
    if key == labels.INSTANCE_TYPE or key.startswith(capacity.prefix or ""):
        return None
    label = key.partition("instance-")[2]
    is_bare = key.startswith("instance-") and label in ("type", *labels.INSTANCE_LABELS)
    return label if is_bare or key.startswith(_WRONG_PREFIXES) else None


def _malformed_values(pool: Pool, requirement: Requirement) -> Findings:
    key, operator, _, _ = requirement.term
    valid, column = labels.VALID_VALUES.get(key), pool.capacity.column_of(requirement) or ""
    if operator not in ("In", "NotIn"):
        return
    for value, node in requirement.pairs():
        if valid and value not in valid:
            hint = f"A value is {listed(map(quoted, valid), 'or')}."
        elif column in labels.NAME_SHAPES and not labels.is_well_formed(column, value):
            hint = f"A value is {labels.NAME_SHAPES[column][1]}."
        elif key in labels.PLACEMENT and (what := labels.mistaken_for(key, value)):
            hint = f"It is {what}, which has a key of its own."
        else:
            continue
        cost = "" if operator == "In" else f" {REPLACES_EXCLUDED_NODES}"
        yield Finding(
            node.span,
            f"In {pool.label}, {quoted(value)} {'allows' if operator == 'In' else 'excludes'} "
            f"nothing: no node has that value for {quoted(key)}.",
            hint + cost,
        )
