from nodevet.api import Finding, Findings, Pool, Provider, Rule, Severity
from nodevet.api.capacity import Capacity, InstanceSet, labels
from nodevet.api.wording import quoted
from nodevet_rules.karpenter._remedies import REPLACES_EXCLUDED_NODES

RULE = Rule(
    "tiny-instances",
    Severity.WARNING,
    "A pool allows instances too small or old to work",
    joint=True,
)


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    capacity = pool.capacity
    if pool.provider is not Provider.EC2 or not capacity.exact or capacity.conflict:
        return
    tiny = capacity.launchable.having("size", *labels.TINY_SIZES)
    if finding := _named(pool, tiny) or _unintended(pool, tiny):
        yield finding


def _named(pool: Pool, tiny: InstanceSet) -> Finding | None:
    for column in ("name", "size") if tiny else ():
        for requirement in pool.capacity.naming(column):
            for value, node in requirement.pairs():
                if one := tiny.having(column, value).smallest:
                    return Finding(
                        node.span,
                        f"{pool.label} allows `{one.name}`, whose {one.memory_mib:,} MiB and "
                        f"{one.eni_limit} pod addresses DaemonSets alone can use up.",
                        f"Remove {quoted(value)}: Karpenter takes the cheapest type that seems to "
                        f"fit. {REPLACES_EXCLUDED_NODES}",
                    )
    return None


def _unintended(pool: Pool, tiny: InstanceSet) -> Finding | None:
    types = pool.capacity.launchable
    burstable = types.having("category", "t")
    example = (burstable or types.having("category", "c", "m").having("generation", "1")).smallest
    if example is None or (not tiny and _asks_for_burstable(pool.capacity)):
        return None
    return Finding(
        pool.node_spec.get("requirements").key_span,
        f"{pool.label} allows {'burstable' if burstable else 'first-generation'} types such as "
        f"`{example.name}`, and Karpenter takes the cheapest type that seems to fit.",
        f"Require `{labels.EC2_PREFIX}category In [c, m, r]` and `{labels.EC2_PREFIX}generation "
        f"Gt 2`, or name the `t` types that you want, without `nano` and `micro`. "
        + REPLACES_EXCLUDED_NODES,
        Severity.NOTE,
    )


def _asks_for_burstable(capacity: Capacity) -> bool:
    burstable = InstanceSet.everything().having("category", "t")
    return any(
        burstable.having(column, *requirement.term.values)
        for column in ("category", "family", "name")
        for requirement in capacity.naming(column)
    )
