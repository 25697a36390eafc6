"""The containerd configuration that boot code supplies."""

from collections.abc import Iterator
from enum import Enum, auto

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.values import Value
from nodevet.read.toml import Toml
from nodevet.resolve.boot.code import BootCode

CRI_V2 = "io.containerd.grpc.v1.cri"
CRI_V3 = ("io.containerd.cri.v1.runtime", "io.containerd.cri.v1.images")

_WHOLE = regex(r".*/(?:containerd/config|containerd-config)\.toml")
_IMPORTED = regex(r"/etc/containerd/config\.d/[^/]+\.toml")


class Role(Enum):
    NODE_CONFIG = auto()  # merged over nodeadm's
    WHOLE = auto()
    IMPORTED = auto()


class ContainerdConfig(NamedTuple):
    toml: Toml
    role: Role
    path: str | None = None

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
            yield ContainerdConfig(boot.toml(file.content), role, path)
