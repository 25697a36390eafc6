"""Fixes that several rules about boot code offer."""

from nodevet.api import LaunchConfig, Launcher, fixes
from nodevet.api.boot import Unit


def boot_fix(launch: LaunchConfig, title: str, edit: fixes.Edit) -> fixes.Fix:
    """Any edit to user data replaces nodes, also where what launches them is out of sight."""
    is_baked = launch.launcher is Launcher.IMAGE_BUILD
    is_loose_unit = launch.launcher is Launcher.UNSEEN and not launch.user_data
    return fixes.Fix(title, [edit], safe=is_baked or is_loose_unit)


def setting_added(launch: LaunchConfig, unit: Unit, key: str, value: str) -> fixes.Fix | None:
    """Only if the unit has no trace of the key: a faulty or disabled line needs a decision."""
    header = unit.full and unit.full.text.main_header
    contents = (launch.boot.files[file.path].content for file in unit.files)
    is_named = any(content and key.lower() in content.value.lower() for content in contents)
    is_meant = any(one.intended == key for file in unit.files for one in file.text.skipped)
    if not header or is_named or is_meant:
        return None
    line = f"{key}={value}"
    return boot_fix(launch, f"Add `{line}`", fixes.AddLine(header, line, below=True))
