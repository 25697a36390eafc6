"""The process and open-file limits that boot code sets, by whichever way."""

import math
from collections.abc import Iterator
from enum import Enum, auto

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.read.systemd import soft_limit
from nodevet.resolve.boot.code import BootCode
from nodevet.resolve.boot.units import MANAGER

_UNIT_KEYS = {"LimitNPROC": "nproc", "LimitNOFILE": "nofile", "LimitMEMLOCK": "memlock"}
_UNIT_KEYS["TasksMax"] = "tasks"
_BOTTLEROCKET_KEYS = {"max-processes": "nproc", "max-open-files": "nofile"}
_ULIMIT_OPTIONS = {"-n": "nofile", "-u": "nproc", "-l": "memlock"}
_LOGIN_FILE = regex(r"/etc/security/limits\.(?:conf|d/[^/]+)")


class Scope(Enum):
    UNIT = auto()
    MANAGER = auto()  # the default of every unit
    PODS = auto()


class Limit(NamedTuple):
    resource: str  # `nproc`, `nofile`, `memlock` or `tasks`
    name: str  # as the user knows it: `LimitNPROC`
    soft: float | None  # None: unknown, or a percentage
    scope: Scope
    unit: str | None
    written: Text | Value

    @property
    def span(self) -> Span:
        return self.written.span() if isinstance(self.written, Text) else self.written.span

    @property
    def described(self) -> str:
        return f"`{self.name}` of {self.unit}" if self.unit else f"`{self.name}`"


def resolve_limits(boot: BootCode) -> Iterator[Limit]:
    """Yield the last value of each."""
    for unit in boot.units.values():
        is_manager = unit.name == MANAGER
        for key, resource in _UNIT_KEYS.items() if unit.files else ():
            if setting := unit.last(f"Default{key}" if is_manager else key):
                soft, name = soft_limit(setting.value.value), setting.key.value
                scope, owner = (Scope.MANAGER, None) if is_manager else (Scope.UNIT, unit.name)
                yield Limit(resource, name, soft, scope, owner, setting.line)
    specs = [one.spec.get("containerd", "baseRuntimeSpec") for one in boot.node_configs]
    lists = [limits for spec in specs if (limits := spec.get("process", "rlimits")).present]
    for entry in lists[-1].items if lists else ():
        kind = entry.get("type").text  # `RLIMIT_NOFILE` looks like a placeholder
        name = kind.value if kind else ""
        yield _of_pods(name.removeprefix("RLIMIT_").lower(), name, entry.get("soft"))
    for toml in boot.bottlerocket:
        for name, entry in toml.root.get("settings", "oci-defaults", "resource-limits").pairs():
            yield _of_pods(_BOTTLEROCKET_KEYS.get(name, name), name, entry.get("soft-limit"))


def login_limits(boot: BootCode) -> Iterator[tuple[str, Text]]:
    """Yield the limits that reach only logins or the script itself, each with its resource."""
    for command in boot.called("ulimit"):
        arguments = command.split()
        if arguments.operands:
            names = [option.name for option in arguments.options]
            yield from ((_ULIMIT_OPTIONS[n], command.text) for n in names if n in _ULIMIT_OPTIONS)
    for path, file in boot.files.items():
        for line in (
            file.content.split("\n") if file.content and _LOGIN_FILE.fullmatch(path) else ()
        ):
            who, _, resource, value, *_ = [*line.value.split(), "", "", "", ""]
            if who in ("*", "root") and value and resource in _ULIMIT_OPTIONS.values():
                yield resource, line.strip()


def _of_pods(resource: str, name: str, soft: Value) -> Limit:
    number = soft.integer
    is_unlimited = soft.string == "unlimited" or number == -1
    return Limit(resource, name, math.inf if is_unlimited else number, Scope.PODS, None, soft)
