from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from nodevet.api import Finding, LaunchConfig, Rule, Severity, quoted
from nodevet.api.boot import CONTAINERD, is_false
from nodevet_rules.boot._fixes import setting_added

RULE = Rule(
    "unsafe-runtime-unit",
    Severity.WARNING,
    "containerd's unit lacks a setting that keeps containers safe",
)


class _Guard(NamedTuple):
    key: str
    wanted: str
    is_unsafe: Callable[[str], bool]
    consequence: str
    severity: Severity


_GUARDS = (
    _Guard(
        "KillMode",
        "process",
        lambda value: value != "process",
        "a restart of containerd kills the containers' shims",
        Severity.WARNING,
    ),
    _Guard(
        "Delegate",
        "yes",
        is_false,
        "systemd may rearrange the containers' cgroups",
        Severity.WARNING,
    ),
    _Guard(
        "OOMScoreAdjust",
        "-999",
        lambda value: not value.startswith("-"),
        "the kernel may kill containerd before a pod when memory runs out",
        Severity.NOTE,
    ),
    _Guard(
        "TasksMax",
        "infinity",
        lambda _: False,
        "containerd and its shims share systemd's default cap on tasks",
        Severity.NOTE,
    ),
)


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Iterator[Finding]:
    unit = launch.boot.units[CONTAINERD]
    for key, wanted, is_unsafe, consequence, severity in _GUARDS if unit.files else ():
        setting = unit.last(key)
        if setting and setting.known and is_unsafe(setting.value.value):
            span, fault = setting.line.span(), f"has {quoted(setting.line.value)}"
        elif unit.lacks(key):
            span = unit.deleted[key].span if unit.header is None else unit.header.span()
            fault = f"is left with no `{key}`"
        else:
            continue
        message = f"This {CONTAINERD} {fault}, so {consequence}."
        remedy = f"Set `{key}={wanted}`.{launch.edit_warning}"
        fix = partial(setting_added, launch, unit, key, wanted)
        yield Finding(span, message, remedy, severity, fix=fix)
