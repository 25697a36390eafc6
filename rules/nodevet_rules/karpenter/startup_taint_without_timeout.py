from nodevet.api import Finding, Findings, Pool, Rule, Severity
from nodevet.api.lifecycle import HOUR, lifetime_of

RULE = Rule(
    "startup-taint-without-timeout",
    Severity.WARNING,
    "A node whose startup taint sticks stays for long, or for ever",
)

_TOLERABLE_WAIT = 24 * HOUR
_ALERT = "Keep the taint, and alert on nodes that stay uninitialised"


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    taints = pool.node_spec.get("startupTaints")
    if not taints.items:
        return
    stuck = "so pods wait for a node on which such a taint sticks"
    if pool.is_provisioner or pool.version == "v1beta1":
        yield Finding(
            taints.key_span,
            f"{pool.label} has startup taints on an API that never expires an uninitialised "
            f"node, {stuck} until someone deletes it.",
            f"{_ALERT}, or move to `karpenter.sh/v1` and set a short `expireAfter`.",
        )
        return
    lifetime = lifetime_of(pool)
    if pool.version != "v1" or (lifetime.seconds or 0) <= _TOLERABLE_WAIT:
        return
    never = lifetime.node.string == "Never"
    expiry = "`expireAfter: Never`" if never else f"a lifetime of {lifetime}"
    until = "until someone deletes it" if lifetime.endless else f"for up to {lifetime}"
    yield Finding(
        taints.key_span,
        f"{pool.label} has startup taints and {expiry}, {stuck} {until}.",
        f"{_ALERT} (a NodeClaim's `Initialized` condition), or shorten `expireAfter`, which "
        "replaces the pool's nodes.",
        Severity.WARNING if never else Severity.NOTE,
    )
