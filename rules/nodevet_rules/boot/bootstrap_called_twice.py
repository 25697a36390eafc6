from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity
from nodevet.api.boot import is_bootstrap, windows_bootstrap_calls
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "bootstrap-called-twice",
    Severity.WARNING,
    "User data bootstraps a node that Karpenter bootstraps too",
)


@RULE.on(LaunchConfig)
@minding_other_users()
def check(launch: LaunchConfig) -> Findings:
    if launch.family is OS.AL2:
        commands = list(filter(is_bootstrap, launch.boot.commands))
        calls = [command.text for command in commands]
        fault = (
            "`bootstrap.sh` before Karpenter does, so the kubelet starts without Karpenter's "
            "labels and taints"
        )
        if all(map(launch.boot.follows_launcher, commands)):
            fault = "`bootstrap.sh` after Karpenter has, which replaces the kubelet's flags"
    elif launch.family is OS.WINDOWS:
        calls = list(windows_bootstrap_calls(launch.boot.parts))
        fault = "`Start-EKSBootstrap.ps1`, which Karpenter then runs a second time"
    else:
        return
    for call in calls:
        remedy = _remedy(launch, call.span().path) + launch.edit_warning
        yield Finding(call.span(), f"{launch.label} runs {fault}.", remedy)


def _remedy(launch: LaunchConfig, path: str) -> str:
    """A family that is passed in may be `Custom` for another caller, whose nodes need the call."""
    family = launch.node_class.spec.get("amiFamily") if launch.node_class else None
    if family and family.present and family.span.path != path:
        return "Make the call only where `amiFamily` is `Custom`."
    return "Remove the call, or use `amiFamily: Custom`."
