from collections.abc import Iterator

from nodevet.api import OS, Finding, Machine, Rule, Severity, quoted
from nodevet.api.boot import AL2_CONFIG, BOOTSTRAP_SCRIPT, EXTRA_ARGS, KUBELET, Change

RULE = Rule(
    "ineffective-config-edit",
    Severity.WARNING,
    "User data edits a file that is never read, or is replaced later",
)

_UNREAD_ON_AL2023 = (AL2_CONFIG, BOOTSTRAP_SCRIPT)
_KUBELET_UNIT = "/etc/systemd/system/kubelet.service"
_OWN_DROP_IN = "Write a drop-in with a name of your own."
_REPLACED_ON_AL2 = {
    "/etc/containerd/config.toml": "Edit `/etc/eks/containerd/containerd-config.toml` instead.",
    _KUBELET_UNIT: _OWN_DROP_IN,
    f"{_KUBELET_UNIT}.d/10-kubelet-args.conf": _OWN_DROP_IN,
    f"{_KUBELET_UNIT}.d/30-kubelet-extra-args.conf": _OWN_DROP_IN,
}


@RULE.on(Machine)
def check_files(machine: Machine) -> Iterator[Finding]:
    boot = machine.boot
    first_writes = {
        write.path: write for write in reversed(boot.writes) if write.change is not Change.REMOVE
    }
    for path, write in first_writes.items():
        if machine.os is OS.AL2023 and (
            path in _UNREAD_ON_AL2023 or path.startswith("/etc/eks/containerd/")
        ):
            fault, remedy = "AL2023 does not use", "Put the setting in a NodeConfig."
        elif machine.family is OS.AL2 and path in _REPLACED_ON_AL2:
            fault, remedy = "`bootstrap.sh` overwrites afterwards", _REPLACED_ON_AL2[path]
        else:
            continue
        yield Finding(
            write.span,
            f"{machine.label} changes {quoted(path)}, which {fault}, so the change is lost.",
            remedy + machine.edit_warning,
        )


@RULE.on(Machine)
def check_variable(machine: Machine) -> Iterator[Finding]:
    if machine.os is not OS.AL2023 or machine.boot.kubelet.reads_variable(EXTRA_ARGS):
        return
    for setting in machine.boot.units[KUBELET].all("Environment"):
        if f"{EXTRA_ARGS}=" in setting.value.value:
            yield Finding(
                setting.value.span_of(EXTRA_ARGS),
                f"{machine.label} sets `{EXTRA_ARGS}`, which the kubelet unit of AL2023 does not "
                "read, so these flags are lost.",
                f"Put them in a NodeConfig, under `spec.kubelet.flags`.{machine.edit_warning}",
            )
