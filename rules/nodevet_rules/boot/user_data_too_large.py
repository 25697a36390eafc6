from nodevet.api import HOLE, OS, Finding, Findings, LaunchConfig, Rule, Severity

RULE = Rule("user-data-too-large", Severity.ERROR, "User data is over EC2's limit of 16 KiB")

_LIMIT = 16384
_ROOM_FOR_KARPENTER = 2048


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    if launch.node_class is None or not launch.user_data:
        return
    sent = launch.user_data[0].text.value.replace(HOLE, "")
    lines = (sent.replace("\r", "") if launch.family else sent).splitlines(keepends=True)
    if launch.family is OS.BOTTLEROCKET:  # Karpenter writes the TOML anew
        lines = [line for line in lines if not line.lstrip().startswith("#")]
    size = len("".join(lines).encode(errors="replace"))
    if size > _LIMIT:
        outcome, severity = f"over EC2's limit of {_LIMIT:,}, so no node launches", Severity.ERROR
    elif launch.family and size > _LIMIT - _ROOM_FOR_KARPENTER:
        outcome = f"so what Karpenter adds may take it over EC2's limit of {_LIMIT:,}"
        severity = Severity.WARNING
    else:
        return
    yield Finding(
        launch.user_data_span,
        f"The user data of {launch.label} has {size:,} bytes, {outcome}.",
        f"Bake the bulk into the image, or download it at boot.{launch.edit_warning}",
        severity,
    )
