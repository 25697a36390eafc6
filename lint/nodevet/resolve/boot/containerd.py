"""The containerd configuration that boot code supplies, and which containerd reads it."""

from collections.abc import Iterator
from enum import Enum, auto

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.values import Value
from nodevet.read.toml import Toml
from nodevet.resolve.boot.code import BootCode

CRI_V2 = "io.containerd.grpc.v1.cri"
CRI_V3 = ("io.containerd.cri.v1.runtime", "io.containerd.cri.v1.images")

_WHOLE = regex(r".*/(?:containerd/config|containerd-config)\.toml")
_IMPORTED = regex(r"/etc/containerd/config\.d/[^/]+\.toml")
_INSTALLERS = ("yum", "dnf", "apt", "apt-get", "rpm", "tar", "curl", "wget")


class Role(Enum):
    NODE_CONFIG = auto()  # merged over nodeadm's
    WHOLE = auto()
    IMPORTED = auto()


class ContainerdConfig(NamedTuple):
    toml: Toml
    role: Role

    @property
    def plugins(self) -> Value:
        return self.toml.root.get("plugins")

    def cri_tables(self) -> list[Value]:
        return [table for name, table in self.plugins.pairs() if name in (CRI_V2, *CRI_V3)]

    def runtimes(self) -> list[tuple[str, Value]]:
        tables = self.cri_tables()
        return [pair for table in tables for pair in table.get("containerd", "runtimes").pairs()]

    def systemd_cgroup(self) -> Value | None:
        """runc's `SystemdCgroup`, if it is written."""
        runc = (runtime for name, runtime in self.runtimes() if name == "runc")
        values = (runtime.get("options", "SystemdCgroup") for runtime in runc)
        return next((value for value in values if value.present), None)


def resolve_containerd(boot: BootCode) -> Iterator[ContainerdConfig]:
    for config in boot.node_configs:
        written = config.spec.get("containerd", "config")
        if written.text and (written.unknown or written.string):
            yield ContainerdConfig(boot.toml(written.text), Role.NODE_CONFIG)
    for path, file in boot.files.items():
        role = Role.WHOLE if _WHOLE.fullmatch(path) else Role.IMPORTED
        if file.content and file.is_whole and (role is Role.WHOLE or _IMPORTED.fullmatch(path)):
            yield ContainerdConfig(boot.toml(file.content), role)


def major_version(boot: BootCode, release: str | None, minor: tuple[int, ...] | None) -> int | None:
    """Return 1 or 2 where the image settles it, and the boot code brings no other."""
    arguments = (arg.value for one in boot.called(*_INSTALLERS) for arg in one.args)
    if any("containerd" in argument and "exclude" not in argument for argument in arguments):
        return None
    if boot.os is not OS.AL2023:
        return 1 if boot.os is OS.AL2 else None
    facts = bundled_json("facts/containerd.json")
    if release and release < facts["only_1_before"]:
        return 1
    if minor is None:
        return None
    since = facts["version_2_since"].get(f"1.{minor[1]}")
    if since is None:
        return 2 if minor[1] >= facts["only_2_from_minor"] else 1
    if release is None:
        return None
    return 2 if release >= since else 1
