"""What keeps a component from moving: the user's locks and exclusions, and the image's."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from nodevet.core.facts import bundled_json
from nodevet.core.platforms import OS, Launcher
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE
from nodevet.evaluate.userdata.effects import Change, Write
from nodevet.read.shell.options import Arguments
from nodevet.resolve.images import Image
from nodevet.resolve.inventory.packages.managers import Request, Tool, Verb
from nodevet.resolve.inventory.packages.specs import components_held_by, package_of
from nodevet.resolve.inventory.pins import Pin
from nodevet.resolve.launch_configs import LaunchConfig

_EXCLUSION = r"""(?<![\w#-])(?<!# )exclude(?:pkgs)?[ \t]*=[ \t]*([^\n/'"|\\]*)"""


class Protection(NamedTuple):
    """What holds for one command."""

    by_user: frozenset[str]
    by_image: frozenset[str]  # its version locks
    frozen: bool  # AL2023 reads one snapshot of its repository
    dated: bool  # the command names that snapshot
    takes_excludes: bool = False  # an `--exclude` on the command would count

    @property
    def may_cover_all(self) -> bool:
        """Whether the user's guard is `*`, or a placeholder that may stand for it."""
        return self.by_user >= components_held_by("*")

    def lets_move(self, component: str) -> bool:
        return not (self.frozen or component in self.by_user or component in self.by_image)


class Guards:
    """Follows boot code in order."""

    def __init__(self, launch: LaunchConfig) -> None:
        features = _features_of_image(launch)
        self.ignores_package_keys = "ignores_package_keys" in features
        self._image_locks = {one[len("locks_") :] for one in features if one.startswith("locks_")}
        self._is_al2023 = launch.os is OS.AL2023
        self._locks: set[str] = set()
        self._excluded: set[str] = set()
        self._releasever = ""

    def follow_request(self, request: Request) -> None:
        held = _held_by(spec.value for spec in request.specs)
        if request.verb is Verb.LOCK:
            self._locks |= held
        elif request.verb is Verb.UNLOCK:
            self._locks -= held
            self._image_locks -= held
        elif request.verb is Verb.CONFIGURE:
            self._excluded |= _excluded_by(request.arguments)

    def follow_write(self, write: Write) -> None:
        if write.change is Change.REMOVE:
            return
        content = HOLE if write.content is None else write.content.value
        if write.path.endswith(("/dnf/vars/releasever", "/yum/vars/releasever")):
            self._releasever = content.strip()
        elif write.path.endswith("/versionlock.list"):
            self._follow_lock_list(write, content)
        elif write.path.endswith(("/yum.conf", "/dnf.conf")):
            self._excluded |= _excluded_in(write)
        elif write.path.endswith(".repo") and write.content:  # only the kubelet has one source
            self._excluded |= _excluded_in(write) & {"kubelet"}
        elif "/apt/preferences" in write.path:
            lines = re.findall(r"^Package:(.*)", content, re.MULTILINE)
            self._locks |= _held_by(name for line in lines for name in line.split() if name != "*")

    def _follow_lock_list(self, write: Write, content: str) -> None:
        if write.change is Change.EDIT:
            for locks in (self._locks, self._image_locks):
                lines = write.text.becomes("".join(f"{one}-0:1-1.*\n" for one in locks))
                if write.sed and (edited := write.sed.applied_to(lines)) is not None:
                    locks.intersection_update(_locked_by(edited.value))
            return
        if write.change is Change.REPLACE:
            self._locks, self._image_locks = set(), set()
        queried = [
            one.split("--qf", "--queryformat").operands
            for one in write.producers
            if one.name == "rpm"
        ]
        if write.content is None and queried and all(queried):
            content = "\n".join(name.value for names in queried for name in names)
        self._locks |= _locked_by(content)

    def protection(self, request: Request | None = None) -> Protection:
        """Without a request, for what cloud-init installs by itself."""
        arguments = request.arguments if request else Arguments([], [])
        plugins = _split(" ".join(one.value for one in arguments.values("--disableplugin")))
        is_disabled = any(fnmatchcase("versionlock", name) for name in plugins)
        unlocked = is_disabled or arguments.has("--noplugins", "--ignore-hold")
        by_user = set() if unlocked else set(self._locks)
        heeds_excludes = not arguments.has("--disableexcludes", "--disableexcludepkgs")
        if heeds_excludes:
            by_user |= self._excluded | _excluded_by(arguments)
        given = [one.value for one in arguments.values("--releasever")]
        is_latest = [self._releasever, *given][-1] == "latest"
        uses_yum = request is None or request.tool is Tool.YUM
        return Protection(
            frozenset(by_user),
            frozenset(self._image_locks if uses_yum and not unlocked else ()),
            frozen=self._is_al2023 and uses_yum and not is_latest,
            dated=bool(given) and not is_latest,
            takes_excludes=heeds_excludes and request is not None and request.has_exclude_option,
        )


def _features_of_image(launch: LaunchConfig) -> set[str]:
    """An AL2023 image is taken to be built as AWS's are; an AL2 image only if it is AWS's."""
    images = launch.images
    by_launcher = launch.launcher is Launcher.EKS or launch.node_class is not None
    is_stock = all(one.os and not one.own for one in images) if images else by_launcher
    if launch.os is not OS.AL2023 and not (launch.os is OS.AL2 and is_stock):
        return set()
    since = bundled_json("facts/image-features.json")[launch.os]
    releases = list(filter(None, (_latest_possible(launch, one) for one in images)))
    return {name for name, first in since.items() if all(one >= first for one in releases)}


def _latest_possible(launch: LaunchConfig, image: Image) -> str | None:
    """The images for a Kubernetes version end with its support."""
    if image.release or not image.minor:
        return image.release
    return Pin.of(launch, image).newest_release()


def _split(names: str) -> list[str]:
    return names.replace(",", " ").split()


def _held_by(patterns: Iterable[str]) -> set[str]:
    return {component for pattern in patterns for component in components_held_by(pattern)}


def _locked_by(lock_list: str) -> set[str]:
    """A line is `name-0:1.2-3.*`, or yum's `0:name-1.2-3.*`. After `!` it bars that version."""
    return _held_by(re.findall(r"(?m)^[ \t]*(?:\d+:)?([^#!\s]\S*?)(?:-\d\S*)?[ \t]*$", lock_list))


def _excluding(lists: Iterable[str]) -> set[str]:
    """Excluding one version holds nothing back from the others."""
    patterns = (pattern for names in lists for pattern in _split(names))
    return _held_by(one for one in patterns if not _names_one_version(one))


def _names_one_version(pattern: str) -> bool:
    package = package_of(pattern, is_rpm=True)
    return bool(package and package.build and package.build.is_whole)


def _excluded_by(arguments: Arguments) -> set[str]:
    lists = [one.value for one in arguments.values("-x", "--exclude", "--excludepkgs")]
    for setting in arguments.values("--setopt"):
        lists += re.findall(_EXCLUSION, setting.value)
    return _excluding(lists)


def _excluded_in(write: Write) -> set[str]:
    if write.change is Change.EDIT:
        scripts = write.sed.scripts if write.sed else []
        return _excluding(names for one in scripts for names in re.findall(_EXCLUSION, one.value))
    if write.content is None:
        return _held_by(["*"])
    return _excluding(re.findall(_EXCLUSION, write.content.value))
