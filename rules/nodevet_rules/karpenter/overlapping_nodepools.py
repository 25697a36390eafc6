from collections import defaultdict
from collections.abc import Hashable

from nodevet.api import Deployment, Finding, Findings, Pool, Rule, Severity
from nodevet.api.capacity import overlaps

RULE = Rule("overlapping-nodepools", Severity.NOTE, "Nothing decides between two pools")


@RULE.on(Deployment)
def check(deployment: Deployment) -> Findings:
    by_file = defaultdict(list)
    for pool in deployment.pools:
        by_file[pool.span.path].append(pool)
    for pools in by_file.values():
        if len(pools) > 1:
            yield from _ties(pools)


def _ties(pools: list[Pool]) -> Findings:
    rivals: dict[Hashable, dict[str | None, Pool]] = defaultdict(dict)
    for pool in filter(_is_comparable, pools):
        rivals[_standing(pool)][pool.name] = pool  # a later pool of one name replaces the earlier
    for named in rivals.values():
        tied = list(named.values())
        for earlier, later in overlaps([pool.capacity for pool in tied]):
            yield _finding(tied[earlier], tied[later])


def _is_comparable(pool: Pool) -> bool:
    if pool.name is None or pool.document.conditional or not pool.spec.get("replicas").absent:
        return False
    parts = (
        *(pool.node_spec.get("requirements"), pool.node_spec.get("taints")),
        *(pool.node_metadata.get("labels"), pool.spec.get("weight")),
    )
    return all(part.known for part in parts) and pool.capacity.exact and not pool.capacity.conflict


def _standing(pool: Pool) -> Hashable:
    """Return all that can tell it from another pool, apart from its requirements."""
    taints = frozenset(
        tuple(str(taint.get(field).plain() or "") for field in ("key", "value", "effect"))
        for taint in pool.node_spec.get("taints").items
    )
    labels = frozenset(one.term for one in pool.capacity.requirements if one.is_label)
    return pool.kind, pool.provider, pool.spec.get("weight").integer or 0, taints, labels


def _finding(earlier: Pool, later: Pool) -> Finding:
    first = max(earlier.name or "", later.name or "")
    by_name = f"`{first}` is tried first only because its name sorts last"
    order = "nothing says which is tried first" if later.is_provisioner else by_name
    return Finding(
        later.span,
        f"{later.label} and {earlier.label} can launch the same nodes for the same pods, "
        f"and {order}.",
        "Give the preferred pool a higher `weight`. That replaces no node.",
        related=[*earlier.places("the other pool"), *later.document.shaped_by],
    )
