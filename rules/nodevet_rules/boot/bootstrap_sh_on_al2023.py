from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity
from nodevet.api.boot import Runs, is_bootstrap
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "bootstrap-sh-on-al2023",
    Severity.WARNING,
    "User data runs bootstrap.sh on AL2023, where it only fails",
)


@RULE.on(LaunchConfig)
@minding_other_users()
def check(launch: LaunchConfig) -> Findings:
    boot = launch.boot
    if launch.os is not OS.AL2023:
        return
    is_template = launch.node_class is None or launch.node_class.document.conditional
    if is_template and boot.has_unseen_code:
        return  # the call may stand in an arm that is meant for another OS
    is_stranded = launch.is_custom and not boot.node_configs and not boot.has_unseen_code
    lost = "its arguments are lost, and under `set -e` so is the rest of the script"
    outcome = "nodes never join" if is_stranded else lost
    for command in filter(is_bootstrap, boot.commands):
        if command.runs is not Runs.IN_BRANCH:
            yield Finding(
                command.span,
                f"{launch.label} runs `bootstrap.sh`, which on AL2023 only exits with an error, "
                f"so {outcome}.",
                f"Remove the call, and move its arguments to a NodeConfig.{launch.edit_warning}",
                Severity.ERROR if is_stranded else Severity.WARNING,
            )
