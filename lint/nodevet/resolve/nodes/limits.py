"""The process and open-file limits in force, whether user data or the image sets them."""

import math

from nodevet.core.facts import bundled_json
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.read.systemd import soft_limit
from nodevet.resolve.boot.limits import Scope
from nodevet.resolve.boot.units import CONTAINERD, KUBELET
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.nodes.changes import is_all_in_sight
from nodevet.resolve.nodes.facts import Fact, Source
from nodevet.resolve.nodes.software import floats, has_stock_image, system_of

_AS_CONTAINERD = "as containerd"
_NEWEST = "v99999999"
_UNLISTED = "no data on this image"
_UNSEEN = "user data is partly out of sight"


class ProcessLimits(NamedTuple):
    """Soft limits."""

    nproc: Fact
    nofile: Fact
    tasks: Fact  # `TasksMax` of a unit; `podPidsLimit` of a pod


class Limits(NamedTuple):
    containerd: ProcessLimits
    kubelet: ProcessLimits
    pods: ProcessLimits
    pid_max: Fact


def limits_of(launch: LaunchConfig) -> Limits:
    resolver = _Resolver(launch)
    containerd = resolver.of_unit(CONTAINERD)
    pods = ProcessLimits(
        resolver.of_pods("nproc", containerd.nproc),
        resolver.of_pods("nofile", containerd.nofile),
        resolver.pod_pids(),
    )
    return Limits(containerd, resolver.of_unit(KUBELET), pods, resolver.pid_max())


class _Resolver:
    def __init__(self, launch: LaunchConfig) -> None:
        self._launch = launch
        self._boot = launch.boot
        self._os = system_of(launch)
        self._facts = bundled_json("facts/image-limits.json").get(self._os, {})
        self._doubt = "" if is_all_in_sight(launch) else _UNSEEN
        if not has_stock_image(launch):
            self._doubt = "the image may not be AWS's"

    def of_unit(self, name: str) -> ProcessLimits:
        keys = ("LimitNPROC", "LimitNOFILE", "TasksMax")
        return ProcessLimits(*(self._of_setting(name, key) for key in keys))

    def of_pods(self, resource: str, inherited: Fact) -> Fact:
        own = [one for one in self._boot.limits if one.scope is Scope.PODS]
        for limit in reversed(own):
            if limit.resource == resource:
                return _number(limit.soft, limit.span)
        fact = self._of_image(f"pods {resource}")
        # A NodeConfig's `rlimits` replace the image's whole list.
        is_replaced = bool(own) and self._os is OS.AL2023
        return inherited if is_replaced or fact.text == _AS_CONTAINERD else fact

    def pod_pids(self) -> Fact:
        kubelet = self._boot.kubelet
        if (flag := kubelet.flag("pod-max-pids")) and flag.value:
            written = flag.value.value
            is_number = written.removeprefix("-").isdecimal() and len(written) < 20
            return _pids(int(written) if is_number else None, flag.text.span())
        if setting := kubelet.setting("podPidsLimit", "pod-pids-limit"):
            return _pids(setting.value.integer, setting.key.span)
        fact = self._of_image("pods tasks")
        return fact.doubted(_UNSEEN) if kubelet.is_uncertain else fact

    def pid_max(self) -> Fact:
        sysctl = self._boot.sysctls.get("kernel.pid_max")
        return _number(sysctl.integer, sysctl.span) if sysctl else self._of_image("pid_max")

    def _of_setting(self, unit: str, key: str) -> Fact:
        value, setting, is_vendors = self._boot.units[unit].effective(key)
        if setting:
            span = setting.line.span()
            return _limit(value, Source.FILE, span) if value else _number(None, span)
        if self._os not in (OS.AL2, OS.AL2023):
            return Fact.unknown(_UNLISTED)
        if self._boot.units[unit].is_uncertain or (value is None and key != "LimitNPROC"):
            return Fact.unknown(_UNSEEN)
        if is_vendors and f"{unit} {key}" in self._facts:
            return self._of_image(f"{unit} {key}")
        source = Source.IMAGE if is_vendors else Source.DEFAULT
        fact = _limit(value, source) if value else Fact(None, source, text="scales with memory")
        return fact.doubted(self._doubt) if self._doubt else fact

    def _of_image(self, name: str) -> Fact:
        by_first_release: dict[str, str] = self._facts.get(name, {})
        release = _NEWEST if floats(self._launch) else self._launch.release
        values = [one for first, one in by_first_release.items() if first <= (release or _NEWEST)]
        if not values:
            return Fact.unknown(_UNLISTED)
        fact = _limit(values[-1], Source.IMAGE)
        if self._doubt or (release is None and len(values) > 1):
            return fact.doubted(self._doubt or "it depends on the release")
        return fact


def _limit(written: str, source: Source, span: Span | None = None) -> Fact:
    return Fact(_whole(soft_limit(written)), source, span, written)


def _number(value: float | None, span: Span) -> Fact:
    if value is None:
        return Fact.unknown("not a plain number", span)
    return Fact(_whole(value), Source.FILE, span)


def _pids(value: int | None, span: Span) -> Fact:
    return _number(math.inf if value is not None and value <= 0 else value, span)


def _whole(value: float | None) -> float | None:
    return value if value is None or value == math.inf else int(value)
