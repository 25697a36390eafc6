from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity
from nodevet.api.boot import Format, FormatMismatch, Payload, leading_mark
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "user-data-wrong-format",
    Severity.ERROR,
    "User data is in a format that the AMI family does not take",
)

_WRAP = "Wrap it in MIME multipart, as a part of type"


@RULE.on(LaunchConfig)
@minding_other_users()
def check(launch: LaunchConfig) -> Findings:
    mismatch = launch.mismatch
    if mismatch is None:
        return
    payload = launch.boot.payloads[0]
    what = _described(payload)
    severity = Severity.ERROR
    if mismatch is FormatMismatch.TAKEN_FOR_NODE_CONFIG:
        is_cloud_config = payload.format is Format.CLOUD_CONFIG
        fault = (
            "parses as YAML, so Karpenter labels it a NodeConfig, nodeadm fails and nodes never "
            "join"
        )
        remedy = f"{_WRAP} `{'text/cloud-config' if is_cloud_config else 'text/x-shellscript'}`."
    elif mismatch is FormatMismatch.NOT_TOML:
        fault = f"is {what}, but Bottlerocket takes only TOML, so no node launches"
        remedy = "Write Bottlerocket settings as plain TOML. Scripts go in a bootstrap container."
    elif mismatch is FormatMismatch.NOT_POWERSHELL:
        fault = f"is {what}, which Karpenter pastes inside its own `<powershell>` block"
        remedy, severity = "Give bare PowerShell, with no tags around it.", Severity.WARNING
    else:
        fault = f"holds {what}, which {launch.family} does not read here, so its settings are lost"
        remedy, severity = _remedy_on_linux(payload), Severity.WARNING
    message = f"The user data of {launch.label} {fault}."
    yield Finding(payload.first_line.span(), message, remedy + launch.edit_warning, severity)


@RULE.on(LaunchConfig)
def check_encoding(launch: LaunchConfig) -> Findings:
    for payload in launch.boot.payloads if not launch.mismatch else ():
        mark = leading_mark(payload.sent)
        if mark and launch.family is OS.BOTTLEROCKET:
            outcome = "Karpenter cannot parse it and no node launches"
        elif mark and payload.format is Format.TOML and not mark.is_utf8:
            outcome = "Bottlerocket cannot read it and nodes never join"
        else:
            continue
        message = f"The user data of {launch.label} {mark.described}, so {outcome}."
        yield Finding(mark.line.span(), message, mark.remedy + launch.edit_warning)


def _described(payload: Payload) -> str:
    if payload.is_encoded:
        return "base64"
    if payload.format is Format.POWERSHELL:
        return "a tagged PowerShell block"
    if payload.format is Format.OTHER:
        return "not TOML"
    return Format.NODE_CONFIG if payload.has_node_config else payload.format


def _remedy_on_linux(payload: Payload) -> str:
    if payload.is_encoded:
        return "Give it as plain text: Karpenter does the encoding."
    if payload.format is Format.CLOUD_CONFIG:
        return f"{_WRAP} `text/cloud-config`."
    return "Port it to this family's format, or change the family."
