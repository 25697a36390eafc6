from nodevet.api import Finding, Findings, Related, Rule, Scan, Severity
from nodevet.api.lifecycle import PodBudget, blockers_of, drain_deadline_of
from nodevet.api.wording import counted

RULE = Rule("pdb-blocks-drain", Severity.WARNING, "A PodDisruptionBudget never allows an eviction")

_EFFECT = "so Karpenter can never consolidate or drain a node that runs one of its pods"


@RULE.on(Scan)
def check(scan: Scan) -> Findings:
    pools = [pool for pool in scan.pools if not pool.patch]
    if not pools or not (budgets := blockers_of(scan).pod_budgets):
        return
    endless = next((pool for pool in pools if drain_deadline_of(pool).endless), None)
    grounds = endless.places("its drains have no deadline") if endless else []
    for budget in budgets:
        finding = _total_block(budget, endless=bool(endless)) or _too_few_replicas(budget, scan)
        if finding:
            related = [*(finding.related or grounds), *budget.document.shaped_by]
            yield finding._replace(related=related)


def _total_block(budget: PodBudget, *, endless: bool) -> Finding | None:
    if (value := budget.total_block) is None:
        return None
    deadline = "so its pods block consolidation, and a drain until the pool's deadline"
    setting = f"{(value.key or value).plain()}: {value.plain()}"
    return Finding(
        value.span,
        f"{budget.label} has `{setting}`, {_EFFECT if endless else deadline}.",
        "Allow one eviction at a time, with `maxUnavailable: 1`.",
        Severity.WARNING if endless else Severity.NOTE,
    )


def _too_few_replicas(budget: PodBudget, scan: Scan) -> Finding | None:
    least = budget.root.get("spec", "minAvailable")
    workload = least.integer and blockers_of(scan).short_of_replicas(budget, least.integer)
    if not workload:
        return None
    replicas = workload.root.get("spec", "replicas")
    return Finding(
        least.span,
        f"{budget.label} has `minAvailable: {least.integer}` and {workload.label} only "
        f"{counted(replicas.integer or 0, 'replica')}, so Karpenter can evict none of its pods.",
        "Use `maxUnavailable: 1`, or run more replicas.",
        Severity.NOTE,
        [Related(replicas.span, "the number of replicas"), *workload.document.shaped_by],
    )
