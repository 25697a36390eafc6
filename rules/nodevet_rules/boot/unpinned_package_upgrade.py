from __future__ import annotations

from collections.abc import Iterator

from nodevet.api import Finding, Machine, Rule, Severity, inventory, listed

RULE = Rule("unpinned-package-upgrade", Severity.WARNING, "User data upgrades packages at boot")

_DAY = "so what a node runs depends on the day it boots"
_REMEDY = "Delete it and move to a newer AMI to get fixes"
_ON_THE_COMMAND = "`--exclude='containerd*,runc*,docker*,kernel*'`"


@RULE.on(Machine)
def check(machine: Machine) -> Iterator[Finding]:
    if not machine.user_data:
        return
    effects = inventory.package_effects(machine)
    for upgrade in effects.upgrades:
        step = upgrade.step
        if not upgrade.unguarded:
            continue
        if step.ignored:
            yield Finding(
                step.text.span(),
                f"{machine.label} sets `{step.key}`, which does nothing on this image, and on one "
                "that acts on it would change the container runtime at boot.",
                f"{_REMEDY}.{machine.edit_warning}",
                Severity.NOTE,
            )
            continue
        took_care = step.protection.dated or upgrade.exposed & step.protection.by_user
        idle = [] if effects.reboots_after(step) else ["kernel"]
        is_tame = took_care and step.key is None and upgrade.movable in ([], idle)
        yield Finding(
            step.text.span(),
            f"{machine.label} upgrades packages at boot{_consequence(upgrade)}.",
            f"{_REMEDY}{_guard(upgrade)}.{machine.edit_warning}",
            Severity.NOTE if is_tame else Severity.WARNING,
        )


def _consequence(upgrade: inventory.Upgrade) -> str:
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


def _guard(upgrade: inventory.Upgrade) -> str:
    if upgrade.step.key:
        return ""
    if upgrade.step.uses_apt:
        return f", or first hold {_names(upgrade.unguarded)} with `apt-mark hold`"
    return f", or add {_ON_THE_COMMAND}"


def _names(components: list[str]) -> str:
    return listed(f"the {one}" if one in ("kernel", "kubelet") else one for one in components)
