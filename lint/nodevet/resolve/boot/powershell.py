"""The one thing that is looked for in PowerShell: a call of the EKS bootstrap script."""

import re
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.evaluate.userdata.formats import Format
from nodevet.evaluate.userdata.payloads import Part

_SCRIPT = "Start-EKSBootstrap"
_BLOCK_COMMENT = regex(r"<#(?:(?!#>).)*+(?:#>)?", re.DOTALL)
_BY_QUOTED_PATH = rf"""[&.][ \t]++["'][^"'\n]*?{_SCRIPT}"""
_BY_PATH = rf"""(?:[&.][ \t]++)?[^\s"'#=]*?{_SCRIPT}|powershell[^\n]*?{_SCRIPT}"""
_BY_VARIABLE = r"[&.][ \t]*+\$\w++[ \t][^\n]*?-EKSClusterName"
_CALL = regex(rf"^[ \t]*+((?:{_BY_QUOTED_PATH}|{_BY_PATH}|{_BY_VARIABLE}).*)", re.M | re.I)


def windows_bootstrap_calls(parts: list[Part]) -> Iterator[Text]:
    for part in parts:
        if part.format is Format.POWERSHELL and _SCRIPT.lower() in part.text.value.lower():
            code = part.text.sub(_BLOCK_COMMENT, lambda _: "")
            yield from (code.group(call, 1) for call in _CALL.finditer(code.value))
