"""Tells what a piece of user data is by its looks."""

import re
from enum import StrEnum

from nodevet.core.patterns import regex
from nodevet.core.text import HOLE
from nodevet.read.placeholders import find_placeholders

_FIRST_CODE_LINE = regex(rf"^[ \t]*(?!---[ \t]*$|{HOLE}[ \t]*$)([^\s#].*)", re.MULTILINE)
_MIME_HEADER = regex(r"(?:mime-version|content-type):", re.IGNORECASE)
_YAML_KEY = regex(r"""[{\s]*(?:["']?[\w-]+["']?:(?:\s|$|")|$)""")
_OBJECT_START = regex(r"""\{\s*(?:$|"|\w+:)|["']?(?:apiVersion|kind|metadata|spec)["']?:""")
_ENCODED = regex(r"[A-Za-z0-9+][A-Za-z0-9+/]{59,}=*")
_TOML_START = regex(r"""\[\[?[\w"'-][^\s\]]*\]\]?\s*(?:#.*)?$|settings\.[^\s=]+\s*=""")
_SETTINGS_TABLE = regex(r"^[ \t]*\[\[?settings[.\]]", re.MULTILINE)
_OTHER_INTERPRETER = regex(r"#!.*\b(?:python[0-9.]*|perl|ruby|node)\b")
_SHELL_SHEBANG = regex(r"#![ \t]*\S*/(?:env[ \t]+)?(?:ba|da)?sh(?!\S)")
_CLOUD_CONFIG = regex(r"\s*(?:## template:.*\n)?#cloud-config\b(?!-)")
_OTHER_STARTS = ("#include", "#cloud-config-", "#part-handler", "#upstart-job", '{"')


class Format(StrEnum):
    SHELL = "a shell script"
    CLOUD_CONFIG = "cloud-config"
    NODE_CONFIG = "a NodeConfig"
    TOML = "Bottlerocket TOML"
    POWERSHELL = "PowerShell"
    MIME = "MIME"
    OTHER = "something else"


def first_code_line(value: str) -> re.Match[str] | None:
    """Find the first line that is no comment. Group 1 is the line without its indentation."""
    return _FIRST_CODE_LINE.search(value)


def format_of(value: str) -> Format:
    """Whatever has no mark of another format is taken for shell."""
    start = value.lstrip()[:200]
    code = first_code_line(value)
    line = code[1] if code else ""
    if _MIME_HEADER.match(line):
        return Format.MIME
    if _CLOUD_CONFIG.match(value):
        return Format.CLOUD_CONFIG
    if line.lower().startswith(("<powershell>", "<script>", "<persist>")):
        return Format.POWERSHELL
    if _OBJECT_START.match(line) and ("NodeConfig" in value or "node.eks.aws" in value):
        return Format.NODE_CONFIG
    if _TOML_START.match(line) or (start[:2] != "#!" and _is_bare_toml(value)):
        return Format.TOML
    if start.startswith(_OTHER_STARTS) or _OTHER_INTERPRETER.match(start):
        return Format.OTHER
    is_data = _YAML_KEY.match(line) or _ENCODED.fullmatch(line)
    return Format.OTHER if line and is_data and start[:2] != "#!" else Format.SHELL


def has_shell_shebang(value: str) -> bool:
    return _SHELL_SHEBANG.match(value) is not None


def has_placeholder_line(value: str) -> bool:
    """Whether a placeholder opens a line, and so may stand for whole lines of anything."""
    return any(
        not value[value.rfind("\n", 0, start) + 1 : start].strip()
        and value[start : start + 2] != "$("
        for start, _ in find_placeholders(value)
    )


def starts_with_placeholder(value: str) -> bool:
    start = value.lstrip()
    return next(find_placeholders(start), (None,))[0] == 0


def _is_bare_toml(value: str) -> bool:
    table = _SETTINGS_TABLE.search(value)
    return table is not None and "<<" not in value[: table.start()]
