"""The faults of boot scripts that are certain to stop bash."""

import re
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.evaluate.userdata.effects import Change, File, Script
from nodevet.evaluate.userdata.formats import has_shell_shebang
from nodevet.evaluate.userdata.payloads import Part, Payload
from nodevet.read.placeholders import find_placeholders, with_holes
from nodevet.read.shell.tokens import Flaw, NestingError

_DIRECTIVE = regex(
    r"(?:%\{|\{\{|[{\[]%)[-~+]?\s*(?:[#/]|(?:if|else|elif|end\w*|for|range|with)\b)|<%|\[% [A-Z]"
)
# Where a placeholder is a word of a command it is a value. Here it may be lines of code.
_CODE_PLACEHOLDER = regex(
    rf"(?:^(?<!\\\n)|;)[ \t]*(?:{HOLE}(?!/)|%[sv]\b"
    rf"|\$(?:\{{(?P<braced>[^\n]*)\}}|(?P<bare>\w+))[ \t]*$)",
    re.MULTILINE,
)
_POWERSHELL = regex(r"(?i:\$env:)|\b(?:Get|Set|New|Add|Write|Invoke|Install|Start)-[A-Z]\w+")
_EVIDENT_COMMAND = regex(
    r"(?m)^[ \t]*(?:sudo )?(?:/etc/eks/bootstrap\.sh|(?:systemctl|sysctl|mkdir|chmod|yum|dnf) [^=])"
)


class SyntaxFault(NamedTuple):
    flaw: Flaw
    token: Text
    missing: str


def syntax_faults(
    scripts: list[Script], payloads: list[Payload], *, needs_shebang: bool
) -> Iterator[SyntaxFault]:
    if any(payload.archive and payload.archive.faults for payload in payloads):
        return  # where a script ends cannot be told
    fragments = [one.text for one in payloads if one.given.fragment]
    for part, code in scripts:
        if code is not part.text or _is_run_by_a_shell(part, needs_shebang):
            fault = _fault_in(code)
            # One piece of a launcher's script may close what another opens.
            if fault and (not part.fragment or _fault_in(Text.join(fragments, "\n"))):
                yield fault


def faults_in_files(files: dict[str, File]) -> Iterator[SyntaxFault]:
    """Only scripts that are written in one piece, and as they stand, are known well enough."""
    for content, _, write in files.values():
        is_copied = all(one.name in ("cat", "tee", "base64") for one in write.producers)
        is_known = write.change is Change.REPLACE and is_copied
        if content and is_known and has_shell_shebang(content.value):
            yield from filter(None, [_fault_in(content)])


def _is_run_by_a_shell(part: Part, needs_shebang: bool) -> bool:
    script = part.script.value.lstrip()
    if script.startswith("#!"):
        return has_shell_shebang(script)
    return (part.fragment or not needs_shebang) and not _POWERSHELL.search(script)


def _fault_in(written: Text) -> SyntaxFault | None:
    from nodevet.read.shell.nesting import first_flaw

    code = with_holes(_without_expressions(written), in_shell=True)
    error = first_flaw(code.value)
    if error is None or _DIRECTIVE.search(written.value) or _may_be_mended(error, code.value):
        return None
    if code is not written and first_flaw(written.value) is None:
        return None  # what looks like a placeholder is the script's own text
    if error.flaw is Flaw.ENDLESS and not _swallows_code(error, code.value):
        return None
    return SyntaxFault(error.flaw, code[error.token.start : error.token.end], error.missing)


def _without_expressions(text: Text) -> Text:
    """bash would end Terraform's `${f({a = 1})}` at the first brace."""
    value = text.value.replace("$(", "  ")
    return text.spliced(
        (start, end, HOLE)
        for start, end in find_placeholders(value)
        if value.startswith("${", start) and "{" in value[start:end].replace("${", "")
    )


def _may_be_mended(error: NestingError, code: str) -> bool:
    if error.missing.isidentifier() and re.search(rf"(?:{HOLE}|\$\{{.*\}}){error.missing}", code):
        return True  # the value may end its line
    start = 0 if error.flaw is Flaw.UNOPENED else error.token.start
    for found in _CODE_PLACEHOLDER.finditer(code, start, error.noticed):
        name = found["braced"] or found["bare"]
        if name is None or f"{name}=" not in code:
            return True
    return False


def _swallows_code(error: NestingError, code: str) -> bool:
    """bash only warns of a here-document that runs to the end, and that may do no harm."""
    body = code[error.token.end :].partition("\n")[2]
    lines = [line for line in map(str.strip, body.split("\n")) if line[:1] not in ("", "#")]
    if error.missing in lines:
        return error.missing in lines[:-1]
    return not body.startswith("#!") and _EVIDENT_COMMAND.search(body) is not None
