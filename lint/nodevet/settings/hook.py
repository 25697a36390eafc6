"""Adds nodevet's hook to a pre-commit configuration, by inserting bytes and changing no other."""

from __future__ import annotations

import json

from nodevet import HOMEPAGE, __version__
from nodevet.core.errors import RunError
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Plain, Sequence, Value
from nodevet.discover.decoding import decode, exact_text, saved_like
from nodevet.read.validation import fault_at
from nodevet.read.yaml import read_yaml

CONFIGURATION = ".pre-commit-config.yaml"
HOOK = f"- repo: {HOMEPAGE}\n  rev: v{__version__}\n  hooks:\n    - id: nodevet\n"

_ENTRY: Plain = {"repo": HOMEPAGE, "rev": f"v{__version__}", "hooks": [{"id": "nodevet"}]}
_LINE_END = regex(r"\r\n|\r|\n")


def with_hook(name: str, data: bytes) -> bytes:
    """Return the file with the hook; as it is, if it has one of nodevet's hooks."""
    file, root = _parsed(name, data)
    repos = root.get("repos")
    hooks = (hook for repo in repos.items for hook in repo.get("hooks").items)
    if any((hook.get("id").string or "").partition("-")[0] == "nodevet" for hook in hooks):
        return data
    if not (root.absent or isinstance(root, Mapping)):
        raise fault_at(root.span, "this is not a pre-commit configuration")
    if not (repos.absent or isinstance(repos, Sequence)):
        raise fault_at(repos.span, "`repos` must be a list")
    changed = _inserted(data, file, *_addition(file, repos))
    expected = {key: value.plain() for key, value in root.pairs()}
    expected["repos"] = [*(repo.plain() for repo in repos.items), _ENTRY]
    if read_yaml(Text.of(decode(name, changed)), placeholders=False).first.plain() != expected:
        raise RunError(f"{name}: the hook cannot be added to this layout; add {json.dumps(_ENTRY)}")
    return changed


def _parsed(name: str, data: bytes) -> tuple[SourceFile, Value]:
    file = decode(name, data)
    stream = read_yaml(Text.of(file), placeholders=False)
    if stream.failures:
        raise fault_at(stream.failures[0].span, stream.failures[0].cause)
    return file, stream.first


def _addition(file: SourceFile, repos: Value) -> tuple[int, str]:
    """Return where to insert, and what."""
    content = file.content
    if isinstance(repos, Sequence) and content[repos.start] == "[":
        end = repos.items[-1].end if repos.items else repos.start + 1
        return end, (", " if repos.items else "") + json.dumps(_ENTRY)
    if repos.items:
        dash = file.line(repos.items[0].span.line)
        column = len(dash) - len(dash.lstrip(" "))
        at, addition = _after_last_item(content, repos.end, column), _indented(column)
    elif repos.key:
        at, addition = content.find("\n", repos.key.end) + 1 or len(content), _indented(2)
    else:
        at, addition = len(content), f"repos:\n{_indented(2)}"
    return at, addition if not at or content[at - 1] == "\n" else f"\n{addition}"


def _after_last_item(content: str, end: int, column: int) -> int:
    """A list ends where the next key begins. The comments above that key stay with it."""
    lines = content[:end].splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1][: column + 1].lstrip().startswith("#"):
        end -= len(lines.pop())
    return end


def _indented(column: int) -> str:
    return "".join(" " * column + line for line in HOOK.splitlines(keepends=True))


def _inserted(data: bytes, file: SourceFile, offset: int, addition: str) -> bytes:
    """`offset` counts in the decoded file, whose line ends are all LF."""
    written = exact_text(data)
    ends = list(_LINE_END.finditer(written))
    line, column = file.position(offset)
    at = (ends[line - 2].end() if line > 1 else 0) + column - 1
    addition = addition.replace("\n", ends[0][0] if ends else "\n")
    return saved_like(data, written[:at] + addition + written[at:])
