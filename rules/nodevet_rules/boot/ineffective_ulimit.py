from nodevet.api import Finding, Findings, LaunchConfig, Rule, Severity
from nodevet.api.boot import login_limits

RULE = Rule(
    "ineffective-ulimit", Severity.NOTE, "User data sets a limit that neither services nor pods get"
)


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    boot = launch.boot
    for resource, text in login_limits(boot):
        is_also_set = any(limit.resource == resource for limit in boot.limits)
        if not is_also_set and not any(unit.is_uncertain for unit in boot.units.values()):
            yield Finding(
                text.span(),
                f"{launch.label} sets `{resource}` only for logins or its own shell, so "
                "containerd, the kubelet and pods keep their old limit.",
                f"Set `Limit{resource.upper()}` in a drop-in for containerd.service, or the limit "
                f"in a NodeConfig's `baseRuntimeSpec`.{launch.edit_warning}",
            )
