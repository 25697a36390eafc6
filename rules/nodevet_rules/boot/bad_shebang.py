from functools import partial

from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity, fixes
from nodevet.api.boot import Format, Part, formats
from nodevet_rules.boot._fixes import boot_fix

RULE = Rule(
    "bad-shebang", Severity.WARNING, "A boot script does not begin with a shebang, so it never runs"
)

_SCRIPT_TYPES = ("text/x-shellscript", "text/cloud-boothook")
_CLOUD_INIT_MARKS = ("#!", "#cloud-", "## template")


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    for part in launch.boot.parts:
        if part.format is Format.SHELL and _never_runs(part, launch) and not launch.mismatch:
            has_one = part.text.value.lstrip().startswith("#!")
            remedy = "Make `#!/bin/bash` its first line."
            if has_one:
                remedy = "Remove the white space before `#!`."
            fix = partial(boot_fix, launch, "Begin with `#!`", fixes.RemoveSpace(part.text))
            yield Finding(
                part.first_line.span(),
                f"{launch.label} has a script that does not begin with `#!`, so cloud-init never "
                "runs it.",
                remedy + launch.edit_warning,
                fix=fix if has_one else None,
            )


def _never_runs(part: Part, launch: LaunchConfig) -> bool:
    script = part.script.value
    if part.fragment or not script.strip() or formats.starts_with_placeholder(script):
        return False
    code = formats.first_code_line(script) if part.content_type is None else None
    if code and formats.starts_with_placeholder(code[1]):
        return False  # it may be a NodeConfig
    if launch.os is OS.AL2023:
        is_bare = part.content_type is None and launch.node_class is not None
        is_script = is_bare or part.content_type in _SCRIPT_TYPES
        return is_script and not script.startswith(_CLOUD_INIT_MARKS)
    is_bare = part.content_type is None and launch.is_custom
    return is_bare and not part.text.value.lstrip().startswith(_CLOUD_INIT_MARKS)
