from nodevet.api import Finding, Findings, Pool, Related, Rule, Severity
from nodevet.api.lifecycle import blockers_of, drain_deadline_of, lifetime_of

RULE = Rule("missing-termination-grace-period", Severity.NOTE, "A node's drain has no deadline")

_HELP = (
    "Set `terminationGracePeriod` above the longest grace period of its pods. This replaces the "
    "pool's nodes, and lets drift override PodDisruptionBudgets."
)


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    deadline = drain_deadline_of(pool)
    if pool.version != "v1" or pool.is_provisioner or not deadline.endless:
        return
    lifetime = lifetime_of(pool)
    expires = lifetime.seconds is not None and not lifetime.endless
    opening = f"{pool.label} has no `terminationGracePeriod`"
    if expires and (workloads := blockers_of(pool.deployment.scan).protected_on(pool)):
        yield Finding(
            deadline.node.key_span,
            f"{opening}, so a node that expires after {lifetime} with a `do-not-disrupt` pod of "
            f"{workloads[0].label} stays half drained for ever.",
            _HELP,
            Severity.WARNING,
            [Related(one.span, "pinned to this pool, and never evicted") for one in workloads]
            + [place for one in workloads for place in one.document.shaped_by],
        )
    else:
        message = f"{opening}, so one pod that cannot be evicted keeps a node draining for ever."
        yield Finding(deadline.node.key_span, message, _HELP)
