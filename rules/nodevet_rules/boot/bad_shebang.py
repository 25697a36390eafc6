from functools import partial

from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity, fixes
from nodevet.api.boot import Format, Part, as_sent, formats, leading_mark

RULE = Rule(
    "bad-shebang", Severity.WARNING, "A boot script does not begin with a shebang, so it never runs"
)

_SCRIPT_TYPES = ("text/x-shellscript", "text/cloud-boothook")
_TOLD_BY_START = (Format.SHELL, Format.CLOUD_CONFIG)
_CLOUD_INIT_MARKS = ("#!", "#cloud-", "## template")


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    for part in launch.boot.parts:
        if part.format is Format.SHELL and _never_runs(part, launch) and not launch.mismatch:
            has_one = part.text.value.lstrip().startswith("#!")
            remedy = "Make `#!/bin/bash` its first line."
            if has_one:
                remedy = "Remove the white space before `#!`."
            fix = partial(fixes.Fix, "Begin with `#!`", [fixes.RemoveSpace(part.text)])
            yield Finding(
                part.first_line.span(),
                f"{launch.label} has a script that does not begin with `#!`, so cloud-init never "
                "runs it.",
                remedy + launch.edit_warning,
                fix=fix if has_one else None,
            )


@RULE.on(LaunchConfig)
def check_encoding(launch: LaunchConfig) -> Findings:
    if launch.os in (OS.WINDOWS, OS.BOTTLEROCKET) or launch.mismatch:
        return
    for payload in launch.boot.payloads:
        for part in payload.parts:
            mark = leading_mark(as_sent(payload, part))
            if (
                mark
                and part.format in _TOLD_BY_START
                and (_needs_start(part, launch) or not mark.is_utf8)
            ):
                yield Finding(
                    mark.line.span(),
                    f"{launch.label} has {part.format} that {mark.described}, so cloud-init "
                    "never runs it.",
                    mark.remedy + launch.edit_warning,
                    Severity.ERROR,
                )
    for script in launch.boot.scripts_with_crlf:
        yield Finding(
            script.partition("\n")[0].span(),
            f"{launch.label} writes a script with CRLF line ends, so its `#!` line is not "
            "understood and it cannot run.",
            f"Save the file with LF line ends.{launch.edit_warning}",
            Severity.ERROR,
        )


def _needs_start(part: Part, launch: LaunchConfig) -> bool:
    """Whether its first characters must tell cloud-init its type, or the kernel its interpreter."""
    is_typed_by_karpenter = part.content_type is None and launch.family is not None
    if part.content_type in (None, "", "text/plain") and not is_typed_by_karpenter:
        return not part.fragment
    return part.format is Format.SHELL and launch.os in (OS.AL2023, OS.UBUNTU)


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
