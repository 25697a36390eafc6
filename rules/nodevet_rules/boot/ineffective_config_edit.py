from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity
from nodevet.api.boot import AL2_CONFIG, BOOTSTRAP_SCRIPT, EXTRA_ARGS, KUBELET, Change
from nodevet.api.wording import quoted
from nodevet_rules.boot._sharing import minding_other_users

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


@RULE.on(LaunchConfig)
@minding_other_users()
def check_files(launch: LaunchConfig) -> Findings:
    boot = launch.boot
    first_writes = {w.path: w for w in reversed(boot.writes) if w.change is not Change.REMOVE}
    for path, write in first_writes.items():
        is_al2s = path in _UNREAD_ON_AL2023 or path.startswith("/etc/eks/containerd/")
        if launch.os is OS.AL2023 and is_al2s:
            fault, remedy = "AL2023 does not use", "Put the setting in a NodeConfig."
        elif launch.family is OS.AL2 and path in _REPLACED_ON_AL2 and not _is_redone(launch, path):
            fault, remedy = "`bootstrap.sh` overwrites afterwards", _REPLACED_ON_AL2[path]
        else:
            continue
        yield Finding(
            write.span,
            f"{launch.label} changes {quoted(path)}, which {fault}, so the change is lost.",
            remedy + launch.edit_warning,
        )


def _is_redone(launch: LaunchConfig, path: str) -> bool:
    boot = launch.boot
    return any(write.path == path and boot.follows_launcher(write) for write in boot.writes)


@RULE.on(LaunchConfig)
@minding_other_users()
def check_variable(launch: LaunchConfig) -> Findings:
    if launch.os is not OS.AL2023 or launch.boot.kubelet.reads_variable(EXTRA_ARGS):
        return
    for setting in launch.boot.units[KUBELET].all("Environment"):
        if f"{EXTRA_ARGS}=" in setting.value.value:
            yield Finding(
                setting.value.span_of(EXTRA_ARGS),
                f"{launch.label} sets `{EXTRA_ARGS}`, which the kubelet unit of AL2023 does not "
                "read, so these flags are lost.",
                f"Put them in a NodeConfig, under `spec.kubelet.flags`.{launch.edit_warning}",
            )
