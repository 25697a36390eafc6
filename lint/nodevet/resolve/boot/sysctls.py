"""Kernel parameters, by whichever way they are set."""

import re
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Scalar
from nodevet.resolve.boot.code import BootCode

_SYSCTL_FILE = regex(r".*/(?:sysctl\.conf|sysctl\.d/[^/]+\.conf)")
_PROC = "/proc/sys/"


class Sysctl(NamedTuple):
    name: str
    value: str | None  # None: unknown
    text: Text

    @property
    def span(self) -> Span:
        return self.text.span()

    @property
    def integer(self) -> int | None:
        return int(self.value) if self.value and re.fullmatch("[0-9]{1,20}", self.value) else None


def resolve_sysctls(boot: BootCode) -> dict[str, Sysctl]:
    """Return the last value that each is given."""
    in_order = sorted(_assignments(boot), key=lambda assignment: assignment[0])
    return {sysctl.name: sysctl for _, sysctl in in_order if sysctl}


def _assignments(boot: BootCode) -> Iterator[tuple[int, Sysctl | None]]:
    for command in boot.called("sysctl"):
        yield from ((command.order, _assignment(word)) for word in command.split().operands)
    for path, file in boot.files.items():
        if path.startswith(_PROC):
            value = file.content.value.strip() if file.content and file.content.known else None
            name = path.removeprefix(_PROC).replace("/", ".")
            yield file.write.order, Sysctl(name, value, file.write.text)
        elif file.content and _SYSCTL_FILE.fullmatch(path):
            yield from ((file.write.order, _assignment(line)) for line in file.content.split("\n"))
    for settings in boot.bottlerocket:
        for name, node in settings.root.get("settings", "kernel", "sysctl").pairs():
            value = str(node.value) if isinstance(node, Scalar) else None
            yield 0, Sysctl(name, value, (node.key or node).source)


def _assignment(line: Text) -> Sysctl | None:
    name, value = line.partition("=")
    if value is None or name.value.lstrip().startswith(("#", ";")):
        return None
    key = name.value.strip().removeprefix("-").replace("/", ".")
    return Sysctl(key, value.value.strip() if value.known else None, line.strip())
