"""How package managers spell the components of a node."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from nodevet.core.facts import bundled_json
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE
from nodevet.resolve.inventory.ordering import Build, Packager, parse_build

RUNTIME = ("containerd", "runc", "docker", "kubelet")
MOVABLE = (*RUNTIME, "kernel")

_COMPONENTS: dict[str, str] = bundled_json("facts/packages.json")["components"]  # by package
_NAMES = "|".join(map(re.escape, sorted(_COMPONENTS, key=len, reverse=True)))
_SPEC = (
    rf"(?P<name>kernel[0-9]+\.[0-9]+|{_NAMES})(?::amd64|:arm64)?"
    rf"(?:[-=_](?P<version>[0-9*{HOLE}].*)|(?P<glued>{HOLE}.*)|\*|/[a-z-]+)?"
)
_ARCHITECTURE = rf"[._](?:x86_64|aarch64|amd64|arm64|noarch)$|(?<=amzn2)\.{HOLE}$"


class Package(NamedTuple):
    name: str
    component: str
    build: Build | None
    floats: bool  # the repository chooses its version; false if that is only unknown to us


@lru_cache(maxsize=1024)
def package_of(spec: str, *, is_rpm: bool) -> Package | None:
    """Read `containerd-1.7.*`, `kubelet=1.33.4-1.1` or a path to a package's file."""
    is_file = spec.endswith((".rpm", ".deb"))
    bare = spec.rpartition("/")[2][: -len(".rpm")] if is_file else spec
    match = re.fullmatch(_SPEC, re.sub(_ARCHITECTURE, "", bare))
    if match is None:
        return None
    name, version = match["name"], match["version"] or match["glued"] or ""
    # Docker's and Red Hat's packages have release numbers of their own.
    is_amazons = is_rpm and name != "containerd.io" and not re.search(r"\.(?:el|fc)[0-9]", version)
    line = name.removeprefix("kernel") if name.startswith("kernel") else ""
    build = parse_build(version or line, Packager.AMAZON if is_amazons else Packager.OTHER)
    floats = not (is_file or HOLE in version or (build and build.is_whole))
    return Package(name, _COMPONENTS.get(name, "kernel"), build, floats)


@lru_cache(maxsize=1024)
def components_matching(pattern: str) -> frozenset[str]:
    """Return those that a name or glob matches, with or without a version."""
    package = package_of(pattern, is_rpm=True)
    globbed = {one for name, one in _COMPONENTS.items() if fnmatchcase(name, pattern)}
    return frozenset(globbed | {package.component} if package else globbed)


def components_held_by(pattern: str) -> set[str]:
    """Return those that a lock or an exclusion may cover. A placeholder may stand for any."""
    held = {*components_matching(pattern), *components_matching(pattern.replace(HOLE, "*"))}
    if pattern.startswith(("kernel", "linux-")):
        held.add("kernel")
    if pattern.startswith("containerd.io"):  # Docker's package holds runc too
        held.add("runc")
    return held
