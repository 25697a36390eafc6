from functools import partial

from nodevet.api import Finding, Findings, LaunchConfig, Pinned, Rule, Severity, fixes, packages
from nodevet.api.wording import listed

RULE = Rule("unpinned-package-upgrade", Severity.WARNING, "User data upgrades packages at boot")

_DAY = "so what a node runs depends on the day it boots"
_REMEDY = "Delete it and move to a newer AMI to get fixes"
_USUAL_EXCLUDES = ("containerd", "runc", "docker", "kernel")


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    if not launch.user_data:
        return
    effects = packages.package_effects(launch)
    for upgrade in effects.upgrades:
        step = upgrade.step
        if not upgrade.unguarded:
            continue
        if step.ignored:
            yield Finding(
                step.text.span(),
                f"{launch.label} sets `{step.key}`, which does nothing on this image, and on one "
                "that acts on it would change the container runtime at boot.",
                f"{_REMEDY}.{launch.edit_warning}",
                Severity.NOTE,
            )
            continue
        took_care = step.protection.dated or upgrade.exposed & step.protection.by_user
        idle = [] if effects.reboots_after(step) else ["kernel"]
        is_tame = took_care and step.key is None and upgrade.movable in ([], idle)
        yield Finding(
            step.text.span(),
            f"{launch.label} upgrades packages at boot{_consequence(upgrade)}.",
            f"{_REMEDY}{_guard(upgrade)}.{launch.edit_warning}",
            Severity.NOTE if is_tame else Severity.WARNING,
            fix=partial(_with_excludes, upgrade),
            pinned=Pinned(" ".join(sorted(upgrade.unguarded))),  # whichever command does it
        )


def _with_excludes(upgrade: packages.Upgrade) -> fixes.Fix | None:
    command = upgrade.whole_system
    if command is None or upgrade.step.uses_apt or not command.args:
        return None
    written, last = command.text, command.args[-1].value
    end = written.value.rfind(f" {last}")
    if end < 0:
        return None
    edit = fixes.AddArgument(written[: end + 1 + len(last)], _exclusion(upgrade))
    return fixes.Fix("Keep the container runtime and the kernel out of the upgrade", [edit])


def _exclusion(upgrade: packages.Upgrade) -> str:
    names = dict.fromkeys((*_USUAL_EXCLUDES, *upgrade.unguarded))
    return f"--exclude='{','.join(f'{name}*' for name in names)}'"


def _consequence(upgrade: packages.Upgrade) -> str:
    protection = upgrade.step.protection
    locked = _names([one for one in upgrade.unguarded if one in protection.by_image])
    movable = _names(upgrade.movable)
    if protection.frozen:
        held_back = f"{movable} or another package" if movable else "a package"
        locks = locked and f" and the image locks {locked}"
        return (
            f": its AL2023 repository is a fixed snapshot{locks}, but the upgrade can still "
            f"replace {held_back} that the AMI held back"
        )
    if not movable:
        return f": the image locks {locked}, but other packages still move, {_DAY}"
    return f", which can replace {movable}{locked and f' (the image locks {locked})'}, {_DAY}"


def _guard(upgrade: packages.Upgrade) -> str:
    if upgrade.step.key or not upgrade.movable:  # the image holds them back already
        return ""
    if upgrade.step.uses_apt:
        return f", or first hold {_names(upgrade.unguarded)} with `apt-mark hold`"
    return f", or add `{_exclusion(upgrade)}`"


def _names(components: list[str]) -> str:
    return listed(f"the {one}" if one in ("kernel", "kubelet") else one for one in components)
