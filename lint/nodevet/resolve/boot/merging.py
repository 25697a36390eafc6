"""How Karpenter takes a class's user data, and what it replaces in it."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.units import duration_seconds, quantity
from nodevet.core.values import Mapping, Value
from nodevet.evaluate.userdata.formats import Format, first_code_line, has_placeholder_line
from nodevet.evaluate.userdata.payloads import Payload
from nodevet.read.yaml import read_yaml
from nodevet.resolve.boot.kubelet import KubeletSetting, Via
from nodevet.resolve.boot.model import Boot

_NEXT_DOCUMENT = regex(r"^---(?=\s|$)", re.MULTILINE)
_TOML_LINE = regex(r"""^[ \t]*(?:\[[\w"\[]|[\w."'-]+[ \t]+=|settings\.)""", re.MULTILINE)
_LOST_ON_LINUX = (Format.TOML, Format.POWERSHELL)
_VIAS = {OS.AL2: Via.JQ, OS.AL2023: Via.NODE_CONFIG, OS.BOTTLEROCKET: Via.BOTTLEROCKET}


class FormatMismatch(Enum):
    TAKEN_FOR_NODE_CONFIG = auto()
    NOT_TOML = auto()
    RUN_AS_SHELL = auto()
    NOT_POWERSHELL = auto()


class Override(NamedTuple):
    key: Value
    name: str
    by: Value | None  # the class's own value; None where Karpenter always sets it


def is_mime_to_karpenter(payload: Payload) -> bool:
    start = payload.given.text.value.lstrip()
    return start.startswith(("MIME-Version:", "Content-Type:"))


def format_mismatch(payload: Payload, family: OS | None) -> FormatMismatch | None:
    """Tell whether the user data is in a format that the class's family cannot use."""
    if family is OS.BOTTLEROCKET:
        return FormatMismatch.NOT_TOML if _is_other_than_toml(payload) else None
    if family is OS.WINDOWS:
        is_foreign = payload.format in (Format.MIME, Format.POWERSHELL) or _has_shebang(payload)
        return FormatMismatch.NOT_POWERSHELL if is_foreign else None
    if family is OS.AL2023 and _is_taken_for_node_config(payload):
        return FormatMismatch.TAKEN_FOR_NODE_CONFIG
    is_lost = payload.is_encoded or payload.format in _LOST_ON_LINUX
    if family is OS.AL2:
        is_lost |= payload.format is Format.CLOUD_CONFIG or payload.has_node_config
    return FormatMismatch.RUN_AS_SHELL if is_lost and family in (OS.AL2, OS.AL2023) else None


def overrides_of(boot: Boot, family: OS | None, kubelet: Value) -> Iterator[Override]:
    """Yield the kubelet settings in the user data that Karpenter's own values replace."""
    facts = bundled_json("facts/kubelet.json")
    if family not in _VIAS:
        return
    own = dict(kubelet.pairs())
    if family is OS.BOTTLEROCKET:
        own = {facts["bottlerocket_names"].get(name): value for name, value in own.items()}
    for setting in boot.kubelet.settings:
        if setting.via is not _VIAS[family]:
            continue
        is_always = setting.name in facts["replaced_by_karpenter"][family]
        if setting.name in own and own[setting.name].present:
            yield from _differences(setting, own[setting.name], maps_merge=family is OS.AL2023)
        elif is_always and not kubelet.unknown:
            yield Override(setting.key, setting.name, None)
    for config in boot.node_configs:
        expression = config.spec.get("kubelet", "maxPodsExpression")
        if family is OS.AL2023 and config.part and expression.present and expression.key:
            yield Override(expression.key, "maxPodsExpression", None)


def _differences(setting: KubeletSetting, own: Value, *, maps_merge: bool) -> Iterator[Override]:
    if maps_merge and isinstance(setting.value, Mapping):
        for name, value in setting.value.pairs():
            if own.get(name).present and _differs(value, own.get(name)):
                yield Override(value.key or value, f"{setting.name}.{name}", own.get(name))
    elif _differs(setting.value, own):
        yield Override(setting.key, setting.name, own)


def _differs(written: Value, own: Value) -> bool:
    if not written.known or not own.known:
        return False
    if isinstance(written, Mapping):
        return any(_differs(value, own.get(name)) for name, value in written.pairs())
    values = [[_meaning(one) for one in node.items or [node]] for node in (written, own)]
    return values[0] != values[1]


def _meaning(node: Value) -> float | str:
    """`1024Mi` is `1Gi`, and `1m0s` is `1m`."""
    amounts = (duration_seconds(node.string), quantity(node))
    return next((amount for amount in amounts if amount is not None), str(node.plain()))


def _has_shebang(payload: Payload) -> bool:
    return payload.text.value.lstrip().startswith("#!")


def _is_other_than_toml(payload: Payload) -> bool:
    value = payload.text.value
    if payload.is_encoded or payload.format not in (Format.TOML, Format.SHELL):
        return first_code_line(value) is not None
    if payload.format is Format.TOML or first_code_line(value) is None:
        return False
    is_script = _has_shebang(payload) or not _TOML_LINE.search(value)
    return is_script and not has_placeholder_line(value)


def _is_taken_for_node_config(payload: Payload) -> bool:
    """Karpenter labels it one if YAML reads its first document as a map, or as nothing."""
    text = payload.text
    if is_mime_to_karpenter(payload) or payload.is_encoded or payload.format is Format.NODE_CONFIG:
        return False
    code = first_code_line(text.value)
    if has_placeholder_line(text.value) or not text.known or "{{" in text.value:
        return False
    if code is None:
        return True
    if ":" not in code[1]:
        return False
    end = _NEXT_DOCUMENT.search(text.value, code.end())
    stream = read_yaml(text[: end.start()] if end else text, placeholders=False)
    root = stream.first
    is_map = isinstance(root, Mapping) and not stream.failures
    return is_map and not (root.get("kind").present or root.get("apiVersion").present)
