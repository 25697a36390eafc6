from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from nodevet.api import (
    OS,
    Finding,
    Findings,
    LaunchConfig,
    Launcher,
    Related,
    Rule,
    Severity,
    Text,
    boot,
    fixes,
)
from nodevet.api.boot import NODE_CONFIG_TYPE, Format, MimeFault, Payload, formats, has_placeholder

RULE = Rule(
    "broken-mime", Severity.ERROR, "MIME user data does not parse, or loses a part", syntax=True
)

_VERSION_WITHIN = 4096
_HEADERS = ("content-", "mime-")
_FATAL = {
    MimeFault.NO_BLANK_LINE: (
        "has no blank line between its headers and this line",
        "Add a blank line above this one.",
    ),
    MimeFault.NOT_MULTIPART: (
        "is not of type `multipart/*`",
        'Begin with `Content-Type: multipart/mixed; boundary="..."`.',
    ),
    MimeFault.NO_BOUNDARY: ("declares no boundary", 'Add `; boundary="..."` to this header.'),
    MimeFault.UNQUOTED_BOUNDARY: ("has a boundary that needs quotes", "Put it in double quotes."),
    MimeFault.UNCLOSED: (
        "has no closing delimiter below this last line",
        "End with `--BOUNDARY--`, unindented.",
    ),
    MimeFault.BAD_CLOSING: (
        "is never closed, as this line is not exactly its closing delimiter",
        "Write `--BOUNDARY--`, unindented and with nothing after it.",
    ),
    MimeFault.HEADER_APART: (
        "has its `Content-Type` apart from its first header",
        "Put it directly below that one, unindented.",
    ),
}
_LOSSY = {
    MimeFault.BAD_DELIMITER: (
        "has a line that is not exactly its delimiter, so the part below it is lost",
        "Write `--BOUNDARY`, unindented and with nothing after it.",
    ),
    MimeFault.PART_HEADER_APART: (
        "has a blank line above a part's headers, which makes them its text, so the part is lost",
        "Remove the blank line above this one.",
    ),
    MimeFault.BOUNDARY_UNUSED: (
        "never uses the boundary that it declares, so all its parts are lost",
        "Use the same boundary in the header and the delimiter lines.",
    ),
    MimeFault.PART_AFTER_END: (
        "has a part after its closing delimiter, and that part is lost",
        "End only the last delimiter with `--`.",
    ),
}


class _Fault(NamedTuple):
    where: Text
    what: str
    remedy: str
    is_fatal: bool = False
    mend: tuple[str, fixes.Edit] | None = None  # with its title
    is_certain: bool = False  # whoever reads it
    is_forgiven: bool = False  # by cloud-init, which reads MIME with Python's `email`


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    is_merged = launch.family in (OS.AL2, OS.AL2023)
    if launch.family and not is_merged:
        return
    for payload in launch.boot.payloads:
        is_read_strictly = is_merged or payload.has_node_config
        if is_merged:
            outcome = "Karpenter cannot build the launch template and no node launches"
        elif payload.has_node_config:
            outcome = "nodeadm fails and the node never joins"
        else:
            outcome = "its parts may not run"
        faults = [*_in_wrapping(payload, is_merged), *_in_parts(payload, launch)]
        for where, what, remedy, is_fatal, mend, is_certain, is_forgiven in faults:
            effect, severity = f", so {outcome}" if is_fatal else "", Severity.WARNING
            if is_certain or (is_fatal and is_read_strictly):
                severity = Severity.ERROR
            elif is_forgiven and _reaches_only_cloud_init(launch):
                effect, severity = ". cloud-init forgives that, but nodeadm does not", Severity.NOTE
            yield Finding(
                where.span(),
                f"{launch.label} has MIME that {what}{effect}.",
                remedy + launch.edit_warning,
                severity,
                fix=partial(fixes.Fix, mend[0], [mend[1]]) if mend else None,
            )


def _reaches_only_cloud_init(launch: LaunchConfig) -> bool:
    """Nothing is merged into the user data of an own image, and `bootstrap.sh` is not nodeadm's."""
    has_own_image = launch.launcher is Launcher.EKS and bool(launch.images)
    is_passed_on = launch.is_custom or launch.launcher is Launcher.SELF_MANAGED or has_own_image
    bootstraps = any(map(boot.is_bootstrap, launch.boot.commands))
    return is_passed_on and bootstraps and launch.os is not OS.AL2023


@RULE.on(LaunchConfig)
def check_cloud_init(launch: LaunchConfig) -> Findings:
    is_passed_on = launch.is_custom or launch.launcher is Launcher.SELF_MANAGED
    for payload in launch.boot.payloads if is_passed_on else ():
        start = payload.text.value[:_VERSION_WITHIN]
        is_seen = "mime-version:" in start.lower() or formats.starts_with_placeholder(start)
        has_work = any(part.format in (Format.SHELL, Format.CLOUD_CONFIG) for part in payload.parts)
        if payload.archive and has_work and not is_seen and not payload.given.fragment:
            yield Finding(
                payload.first_line.span(),
                f"{launch.label} has MIME with no `MIME-Version` header, so cloud-init does not "
                "split it and runs none of its parts.",
                f"Add `MIME-Version: 1.0` above this line.{launch.edit_warning}",
                Severity.WARNING,
            )
    for lost, part in launch.boot.replaced_lists:
        yield Finding(
            lost.key_span,
            f"{launch.label} has a later cloud-config part that sets this list too, so entries of "
            "this one are lost.",
            "Keep one list, or add `merge_how: list(append)+dict(recurse_list)+str()` to the later "
            f"part.{launch.edit_warning}",
            Severity.NOTE,
            [Related(part.first_line.span(), "the later part")],
        )


def _in_wrapping(payload: Payload, is_merged: bool) -> Iterator[_Fault]:
    text = payload.text
    if payload.archive is None or (is_merged and payload.is_encoded):
        return
    if mark := boot.leading_mark(payload.sent):
        what = f"{mark.described}, so it is not taken for MIME and its parts are lost"
        yield _Fault(mark.line, what, mark.remedy, is_certain=True)
        return
    if is_merged and not boot.is_mime_to_karpenter(payload):
        if not formats.starts_with_placeholder(text.value):
            what = (
                "does not begin with exactly `MIME-Version:` or `Content-Type:`, so Karpenter "
                "does not split it into its parts"
            )
            yield _Fault(payload.first_line, what, "Make that header the first line.")
        return
    if text.value[0].isspace():
        what = "has white space before its first header"
        yield _Fault(payload.first_line, what, "Remove it.", is_fatal=True)
    for fault, where in payload.archive.faults:
        # A placeholder may hold the missing line.
        around = payload.parts[-1].text if fault is MimeFault.UNCLOSED else text
        lacks_line = fault in (MimeFault.UNCLOSED, MimeFault.BOUNDARY_UNUSED)
        may_be_hidden = lacks_line and formats.has_placeholder_line(around.value)
        is_unknown = has_placeholder(payload.archive.boundary)
        if fault in (MimeFault.BAD_CLOSING, MimeFault.BAD_DELIMITER):
            is_unknown |= has_placeholder(where.value)
        is_unknown |= formats.starts_with_placeholder(where.value)
        if not may_be_hidden and not is_unknown:
            (what, remedy), boundary = (_FATAL | _LOSSY)[fault], payload.archive.boundary
            remedy = remedy.replace("BOUNDARY", boundary)
            mend, is_forgiven = _mend(fault, where, text, boundary), _is_mild(fault, where, payload)
            yield _Fault(where, what, remedy, fault in _FATAL, mend, is_forgiven=is_forgiven)


def _is_mild(fault: MimeFault, where: Text, payload: Payload) -> bool:
    """A misspelt closing line joins the last part: a script has run by then, but YAML breaks."""
    if fault is MimeFault.BAD_CLOSING:
        return bool(payload.parts) and payload.parts[-1].format is Format.SHELL
    if fault is MimeFault.NO_BLANK_LINE:
        return where.value.startswith(("#!", "#cloud-config", "--"))
    return fault is MimeFault.UNCLOSED


def _mend(
    fault: MimeFault, where: Text, whole: Text, boundary: str
) -> tuple[str, fixes.Edit] | None:
    if fault is MimeFault.NO_BLANK_LINE:
        title = "Add a blank line after the headers"
        return (title, fixes.AddLine(where, "")) if _begins_body(where, whole) else None
    if fault is not MimeFault.UNCLOSED:
        return None
    title, closing = "Add the closing delimiter", f"--{boundary}--"
    if where.value == f"--{boundary}":
        return title, fixes.ReplaceText(where, closing)
    # A delimiter that is misspelt would stay behind as a line of the part.
    added = fixes.AddLine(where, closing, below=True, indented_as=whole.partition("\n")[0])
    return None if where.value.startswith("--") else (title, added)


def _begins_body(line: Text, whole: Text) -> bool:
    """It may instead be a damaged header, the rest of one, or in YAML that passed for headers."""
    span = line.span()
    above = [one.value for one in takewhile(lambda a: not a.draws_on(span), whole.split("\n"))]
    header = next((one for one in reversed(above) if not one.startswith((" ", "\t"))), "")
    is_whole = header.lower().startswith(_HEADERS) and not above[-1].rstrip().endswith(";")
    return is_whole and not line.value.lower().startswith((*_HEADERS, "boundary=", "charset="))


def _in_parts(payload: Payload, launch: LaunchConfig) -> Iterator[_Fault]:
    for part in payload.parts:
        kind = part.content_type
        is_typed = kind in (NODE_CONFIG_TYPE, None) or has_placeholder(kind or "")
        if part.format is Format.NODE_CONFIG and not is_typed and launch.family is not OS.AL2:
            if not (kind or "").startswith("multipart/"):
                what = "holds a NodeConfig in a part of another type, which nodeadm passes over"
                remedy = f"Give the part `Content-Type: {NODE_CONFIG_TYPE}`."
                yield _Fault(part.type_header or part.first_line, what, remedy)
        elif part.encoding_header and launch.family is OS.AL2023 and not is_typed:
            what = "has a base64 part, whose encoding header Karpenter drops, so it never runs"
            yield _Fault(part.encoding_header, what, "Give the part as plain text.")
