from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity

RULE = Rule(
    "missing-pod-pids-limit",
    Severity.NOTE,
    "User data tunes the kubelet but lets one pod take every process id",
)


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    boot = launch.boot
    if not boot.payloads or launch.os is OS.WINDOWS:
        return
    is_tuned = boot.kubelet.is_tuned or "kernel.pid_max" in boot.sysctls
    if not is_tuned or boot.kubelet.is_uncertain or _may_be_capped(launch):
        return
    where = {
        OS.BOTTLEROCKET: "`pod-pids-limit = 4096` under `[settings.kubernetes]`",
        OS.AL2023: "`podPidsLimit: 4096` under `spec.kubelet.config` of a NodeConfig",
    }.get(launch.os or OS.AL2, "`podPidsLimit` in the kubelet's configuration, to 4096 for example")
    yield Finding(
        launch.user_data_span,
        f"{launch.label} sets no limit on a pod's process ids, so one pod that leaks threads can "
        "make the node NotReady.",
        f"Set {where}.{launch.edit_warning}",
    )


def _may_be_capped(launch: LaunchConfig) -> bool:
    kubelet = launch.boot.kubelet
    if launch.node_class and launch.node_class.kubelet.get("podPidsLimit").present:
        return True
    if flag := kubelet.flag("pod-max-pids"):
        return flag.value is None or flag.value.value not in ("0", "-1")
    setting = kubelet.setting("podPidsLimit", "pod-pids-limit")
    return setting is not None and setting.value.integer not in (0, -1)
