"""Values that the tool which makes node groups is certain to refuse."""

from collections.abc import Iterable

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.patterns import regex
from nodevet.core.shapes import Mismatch
from nodevet.core.values import Scalar, Value
from nodevet.core.versions import Version
from nodevet.core.wording import closest, quoted
from nodevet.read.stand_ins import is_stand_in

_TO_REPLACE = regex(r"[<@%#_]|[A-Z][A-Z0-9]++(?:[-_][A-Z0-9]++)*$")
_LOSES_ITS_ZERO = regex(r"1\.[1-9]0")
_WITHOUT_ITS_ZERO = regex(r"1\.[1-9]")  # EKS began with 1.10


def refuse_mismatches(found: Iterable[Mismatch], subject: str, diagnostics: Diagnostics) -> None:
    """An unknown field counts only if it is nearly a known one, as it may be newer than nodevet."""
    for mismatch in found:
        node, name, field = mismatch.node, mismatch.path[-1], quoted(mismatch.dotted)
        if mismatch.expected and _may_be_filled_in(node):
            continue
        if mismatch.expected == "a string" and isinstance(node, Scalar):
            cause = f"{field} is read as {_read_as(node)}, where a string must be"
            diagnostics.refuse(node.span, subject, cause, "Put it in quotes.")
        elif mismatch.expected:
            cause = f"{field} is not {mismatch.expected}"
            diagnostics.refuse(node.key_span, subject, cause, f"Make it {mismatch.expected}.")
        else:
            near = closest(name, mismatch.siblings, within=min(len(name) // 6, 2))
            if near and near.lower() != name.lower():
                cause = f"there is no field {field}"
                diagnostics.refuse(node.key_span, subject, cause, f"Did you mean `{near}`?")


def kubernetes_version(node: Value, subject: str, diagnostics: Diagnostics) -> Version | None:
    """Read it for a tool that makes a string of a number, so that `1.30` reaches EKS as `1.3`."""
    if not isinstance(node, Scalar):
        return None
    written = node.text.value
    if isinstance(node.value, float) and _LOSES_ITS_ZERO.fullmatch(written):
        written = written[:-1]
    if not _WITHOUT_ITS_ZERO.fullmatch(written):
        return Version.pinned_by(node)
    cause = f"its Kubernetes version is read as `{written}`, which EKS does not have"
    diagnostics.refuse(node.span, subject, cause, f'Write `"{written}0"`, with the quotes.')
    return Version.parse(f"{written}0", node.span)


def _may_be_filled_in(node: Value) -> bool:
    """`sed` replaces `SIZE`, `<size>` or `@size@`, and Python `{size}`, which is a map to YAML."""
    values = [value for _, value in node.pairs()]
    is_word = bool(node.string and (_TO_REPLACE.match(node.string) or is_stand_in(node.string)))
    return is_word or (len(values) == 1 and values[0].absent)


def _read_as(node: Scalar) -> str:
    if node.boolean is not None:
        return "a boolean"
    is_cut = _LOSES_ITS_ZERO.fullmatch(node.text.value)
    return f"the number {node.value}" if is_cut else "a number"
