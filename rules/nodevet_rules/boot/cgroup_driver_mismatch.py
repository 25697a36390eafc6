from collections.abc import Iterator

from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity, Span, Value
from nodevet.api.boot import CRI_V2, Role
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "cgroup-driver-mismatch",
    Severity.ERROR,
    "The kubelet and containerd use different cgroup drivers",
)

_FIRST_TO_ASK_THE_RUNTIME = (1, 31)
_REMEDY = "Leave both on the systemd driver."


@RULE.on(LaunchConfig)
@minding_other_users()
def check(launch: LaunchConfig) -> Findings:
    if launch.os not in (OS.AL2, OS.AL2023):
        return
    configs = launch.boot.containerd
    kubelet_off = _kubelet_on_cgroupfs(launch)
    if not (configs or kubelet_off) or not _drivers_must_be_set_alike(launch):
        return
    drivers = [driver for config in configs if (driver := config.systemd_cgroup())]
    if kubelet_off and not _may_be_off(launch, drivers):
        version = launch.kubernetes if launch.os is OS.AL2023 else None
        yield Finding(
            kubelet_off,
            f"{launch.label} puts the kubelet on `cgroupfs` while containerd stays on systemd, "
            "so no pod starts.",
            _REMEDY + launch.edit_warning,
            version.at_most(Severity.ERROR) if version else None,
        )
    elif not kubelet_off and not launch.boot.kubelet.is_uncertain:
        for span, how in _containerd_on_cgroupfs(launch, drivers):
            message = (
                f"{launch.label} {how} while the kubelet stays on systemd, so two managers fight "
                "over the pods' cgroups."
            )
            yield Finding(span, message, _REMEDY + launch.edit_warning, Severity.WARNING)


def _drivers_must_be_set_alike(launch: LaunchConfig) -> bool:
    major, minor = launch.runtime.major, launch.kubernetes_minor
    return major == 1 or (major == 2 and minor is not None and minor < _FIRST_TO_ASK_THE_RUNTIME)


def _kubelet_on_cgroupfs(launch: LaunchConfig) -> Span | None:
    kubelet = launch.boot.kubelet
    if flag := kubelet.flag("cgroup-driver"):
        return flag.text.span() if flag.value and flag.value.value == "cgroupfs" else None
    setting = kubelet.setting("cgroupDriver")
    # On AL2, bootstrap.sh puts `systemd` back into the file, unless it has already run.
    is_overwritten = launch.family is OS.AL2
    is_cgroupfs = setting and setting.value.string == "cgroupfs"
    return setting.key.span if setting and is_cgroupfs and not is_overwritten else None


def _may_be_off(launch: LaunchConfig, drivers: list[Value]) -> bool:
    boot = launch.boot
    is_edited = any("containerd" in path and path.endswith(".toml") for path in boot.files)
    if drivers:
        return drivers[-1].boolean is not True
    is_unknown = boot.has_unseen_code or not all(one.toml.root.known for one in boot.containerd)
    return is_edited or is_unknown


def _containerd_on_cgroupfs(
    launch: LaunchConfig, drivers: list[Value]
) -> Iterator[tuple[Span, str]]:
    if drivers and drivers[-1].boolean is False:
        yield drivers[-1].key_span, "turns off containerd's `SystemdCgroup`"
    for config in launch.boot.containerd if launch.os is OS.AL2 else ():
        table = config.plugins.get(CRI_V2)
        is_imported = config.role is Role.IMPORTED and table.present and table.known
        if is_imported and not config.systemd_cgroup():
            how = "imports a CRI section that replaces containerd's own, `SystemdCgroup` included,"
            yield table.key_span, how
