from nodevet.api import Finding, Findings, Pool, Rule, Severity
from nodevet.api.capacity import labels
from nodevet.api.wording import counted, listed, quoted

RULE = Rule(
    "narrow-spot-pool", Severity.NOTE, "A spot-only pool has few instance types", joint=True
)

_ENOUGH_TYPES = 5


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    capacity = pool.capacity
    types = capacity.candidates
    if not capacity.bounded or capacity.conflict or len(types) >= _ENOUGH_TYPES:
        return
    if capacity.capacity_types == ["spot"] and types != types.accelerated:
        yield Finding(
            capacity.on(labels.CAPACITY_TYPE)[0].span,
            f"{pool.label} allows only spot capacity of {'' if capacity.exact else 'at most '}"
            f"{counted(len(types), 'instance type')} ({listed(map(quoted, types.names))}), so a "
            "shortage there leaves its pods pending.",
            f"Allow at least {_ENOUGH_TYPES} types (spot-to-spot consolidation needs 15), or "
            "`on-demand` as well. Widening a pool replaces no node.",
        )
