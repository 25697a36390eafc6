from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity
from nodevet.api.boot import is_bootstrap, windows_bootstrap_calls

RULE = Rule(
    "bootstrap-called-twice",
    Severity.WARNING,
    "User data bootstraps a node that Karpenter bootstraps too",
)


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    if launch.family is OS.AL2:
        calls = [command.text for command in launch.boot.commands if is_bootstrap(command)]
        fault = (
            "`bootstrap.sh` before Karpenter does, so the kubelet starts without Karpenter's "
            "labels and taints"
        )
    elif launch.family is OS.WINDOWS:
        calls = list(windows_bootstrap_calls(launch.boot.parts))
        fault = "`Start-EKSBootstrap.ps1`, which Karpenter then runs a second time"
    else:
        return
    remedy = f"Remove the call, or use `amiFamily: Custom`.{launch.edit_warning}"
    yield from (Finding(call.span(), f"{launch.label} runs {fault}.", remedy) for call in calls)
