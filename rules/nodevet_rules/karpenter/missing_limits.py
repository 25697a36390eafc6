from nodevet.api import Finding, Findings, Mapping, Pool, Rule, Severity

RULE = Rule("missing-limits", Severity.NOTE, "Nothing bounds a pool's growth")


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    limits = pool.limits
    is_blank = isinstance(limits, Mapping) and all(value.absent for _, value in limits.pairs())
    if (limits.absent or (is_blank and limits.known)) and pool.spec.get("replicas").absent:
        field = "limits.resources.cpu" if pool.is_provisioner else "limits.cpu"
        yield Finding(
            limits.key_span,
            f"{pool.label} has no limits, so only the account's quota stops a runaway scale-up.",
            f"Set `spec.{field}` well above the pool's usual peak.",
        )
