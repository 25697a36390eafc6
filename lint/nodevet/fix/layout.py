"""Indents a moved block as its new surroundings are, with its comments."""

from io import StringIO
from itertools import pairwise

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

_NO_WRAPPING = 2**16
_DASH = len("- ")


def laid_out(lines: list[str], step: int) -> list[str]:
    """Only indentation changes. A block that would mean something else stays as it is."""
    text = "".join(f"{line}\n" for line in lines)
    editor = YAML()
    editor.preserve_quotes, editor.width = True, _NO_WRAPPING
    dash_offset = step if _indents_lists(lines) else 0
    editor.indent(mapping=step, sequence=dash_offset + _DASH, offset=dash_offset)
    try:
        block, written = editor.load(text), StringIO()
        editor.dump(block, written)
        new = _with_old_words(written.getvalue().splitlines(), lines)
        is_same = editor.load("".join(f"{line}\n" for line in new)) == block
    except (YAMLError, ValueError, RecursionError):
        return lines
    return new if is_same else lines


def _indents_lists(lines: list[str]) -> bool:
    code = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    pairs = pairwise(code)
    return any(one.lstrip().startswith("- ") and _depth(one) > _depth(up) for up, one in pairs)


def _with_old_words(new: list[str], old: list[str]) -> list[str]:
    """Take only the depth of each line. A comment on a line of its own moves with the next."""
    lines: list[str] = []
    shift = 0
    for laid, written in reversed(list(zip(new, old, strict=True))):
        if written.strip() and not written.lstrip().startswith("#"):
            shift = _depth(laid) - _depth(written)
        lines.append(written.strip() and " " * (_depth(written) + shift) + written.lstrip())
    return lines[::-1]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
