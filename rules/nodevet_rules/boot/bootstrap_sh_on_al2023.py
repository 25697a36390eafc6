from collections.abc import Iterator

from nodevet.api import OS, Finding, Machine, Rule, Severity
from nodevet.api.boot import Runs, is_bootstrap

RULE = Rule(
    "bootstrap-sh-on-al2023",
    Severity.WARNING,
    "User data runs bootstrap.sh on AL2023, where it only fails",
)


@RULE.on(Machine)
def check(machine: Machine) -> Iterator[Finding]:
    boot = machine.boot
    if machine.os is not OS.AL2023:
        return
    is_template = machine.node_class is None or machine.node_class.document.conditional
    if is_template and boot.has_unseen_code:
        return  # the call may stand in an arm that is meant for another OS
    is_stranded = machine.is_custom and not boot.node_configs and not boot.has_unseen_code
    outcome = (
        "nodes never join"
        if is_stranded
        else "its arguments are lost, and under `set -e` so is the rest of the script"
    )
    for command in filter(is_bootstrap, boot.commands):
        if command.runs is not Runs.IN_BRANCH:
            yield Finding(
                command.span,
                f"{machine.label} runs `bootstrap.sh`, which on AL2023 only exits with an error, "
                f"so {outcome}.",
                f"Remove the call, and move its arguments to a NodeConfig.{machine.edit_warning}",
                Severity.ERROR if is_stranded else Severity.WARNING,
            )
