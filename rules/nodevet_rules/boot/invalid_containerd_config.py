from collections.abc import Iterator
from typing import NamedTuple

from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity, Span
from nodevet.api.boot import CRI_V2, CRI_V3, ContainerdConfig, Role

RULE = Rule("invalid-containerd-config", Severity.ERROR, "containerd cannot load its configuration")

_REMOVED_IN_2 = ("io.containerd.runtime.v1.linux", "io.containerd.runc.v1")
_USE_VERSION_2 = "Use the version 2 syntax, which works on both."


class _Fault(NamedTuple):
    span: Span
    what: str
    remedy: str
    major: int | None = None  # the only containerd that refuses it


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    for config in launch.boot.containerd:
        is_unread = config.role is Role.NODE_CONFIG and launch.os is not OS.AL2023
        if is_unread or config.role is Role.IMPORTED:
            continue
        for span, what, remedy, major in _faults(config):
            if major and major != launch.containerd_major:
                continue
            version = launch.kubernetes if major and launch.os is OS.AL2023 else None
            runs = f" of Kubernetes {version.described}" if version else ""
            which = f"{'the ' if runs else ''}containerd {major}.x{runs}" if major else "containerd"
            yield Finding(
                span,
                f"This containerd configuration {what}, so {which} cannot run pods with it.",
                remedy + launch.edit_warning,
                version.at_most(Severity.ERROR) if version else None,
            )


def _faults(config: ContainerdConfig) -> Iterator[_Fault]:
    toml = config.toml
    if toml.error_at is not None:
        yield _Fault(toml.error_at.span(), f"is not valid TOML ({toml.error})", "Mend this line.")
    newer = [table.key_span for name, table in config.plugins.pairs() if name in CRI_V3]
    version = toml.root.get("version")
    for span in ([version.key_span] if (version.integer or 0) > 2 else newer)[:1]:
        yield _Fault(span, "is written for containerd 2", _USE_VERSION_2, major=1)
    if (old := config.plugins.get(CRI_V2, "systemd_cgroup")).boolean:
        remedy = "Set `SystemdCgroup = true` in runc's `options` instead."
        what = "sets `systemd_cgroup`, which runc's shim does not take"
        yield _Fault(old.key_span, what, remedy, major=1)
    for _, runtime in config.runtimes():
        if (kind := runtime.get("runtime_type")).string in _REMOVED_IN_2:
            what = f"names the removed runtime `{kind.string}`"
            yield _Fault(kind.span, what, "Use `io.containerd.runc.v2`.", major=2)
    for table in config.cri_tables():
        mirrors, path = table.get("registry", "mirrors"), table.get("registry", "config_path")
        is_nodeadms = path.absent and config.role is Role.NODE_CONFIG
        if any(mirrors.pairs()) and (path.string or is_nodeadms):
            beside = "the `config_path` that nodeadm sets" if is_nodeadms else "a `config_path`"
            remedy = "Put each mirror in `/etc/containerd/certs.d/<host>/hosts.toml`."
            yield _Fault(mirrors.key_span, f"has `registry.mirrors` beside {beside}", remedy)
