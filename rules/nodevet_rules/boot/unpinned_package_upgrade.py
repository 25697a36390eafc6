from functools import partial

from nodevet.api import (
    Finding,
    Findings,
    LaunchConfig,
    Pinned,
    Rule,
    Severity,
    Text,
    fixes,
    inventory,
    packages,
)
from nodevet.api.boot import Command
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
        if not upgrade.unguarded and not upgrade.is_guarded_in_vain:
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
            fix=partial(_with_excludes, launch, upgrade),
            pinned=Pinned(" ".join(sorted(upgrade.unguarded))),  # whichever command does it
        )


def _with_excludes(launch: LaunchConfig, upgrade: packages.Upgrade) -> fixes.Fix | None:
    command = upgrade.whole_system
    if command is None or not _is_excludable(upgrade):
        return None
    if inventory.Inventory(launch).may_mend_image(upgrade):
        return None
    # In a function or a loop, the same text may also install what the exclusion would bar.
    upgrading = {one.whole_system for one in packages.package_effects(launch).upgrades}
    if any(one.span == command.span and one not in upgrading for one in launch.boot.commands):
        return None
    ends = (
        [command.program] if command.has_argument(["--"]) else [command.args[-1], command.program]
    )
    word = next((one for one in ends if _is_bare(one, command)), None)
    title = f"Keep {_names(upgrade.movable)} out of the upgrade"
    return fixes.Fix(title, [fixes.AddArgument(word, _exclusion(upgrade))]) if word else None


def _is_bare(word: Text, command: Command) -> bool:
    """Whether it stands in the command as it is, with no quotes and through no variable."""
    return any(
        one.span() == word.span() and one.value == word.value for one in command.text.words()
    )


def _is_excludable(upgrade: packages.Upgrade) -> bool:
    """No exclusion helps where the image holds the runtime back, and only the rest moves."""
    return bool(upgrade.movable) and upgrade.step.protection.takes_excludes


def _exclusion(upgrade: packages.Upgrade) -> str:
    names = dict.fromkeys((*_USUAL_EXCLUDES, *upgrade.unguarded))
    return f"--exclude='{','.join(f'{name}*' for name in names)}'"


def _consequence(upgrade: packages.Upgrade) -> str:
    protection = upgrade.step.protection
    locks = protection.by_image.intersection(upgrade.unguarded or upgrade.exposed)
    locked = _names([one for one in packages.MOVABLE if one in locks])
    movable = _names(upgrade.movable)
    if protection.frozen:
        held_back = f"{movable} or another package" if movable else "a package"
        also = locked and f" and the image locks {locked}"
        return (
            f": its AL2023 repository is a fixed snapshot{also}, but the upgrade can still "
            f"replace {held_back} that the AMI held back"
        )
    if not movable:
        return f": the image locks {locked}, but other packages still move, {_DAY}"
    return f", which can replace {movable}{locked and f' (the image locks {locked})'}, {_DAY}"


def _guard(upgrade: packages.Upgrade) -> str:
    if upgrade.is_guarded_in_vain:
        return "; holding the runtime back changes nothing on this image"
    if upgrade.step.uses_apt:
        return f", or first hold {_names(upgrade.unguarded)} with `apt-mark hold`"
    return f", or add `{_exclusion(upgrade)}`" if _is_excludable(upgrade) else ""


def _names(components: list[str]) -> str:
    return listed(f"the {one}" if one in ("kernel", "kubelet") else one for one in components)
