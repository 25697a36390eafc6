"""Puts nodevet's hook in a pre-commit configuration, and changes no byte of the other entries."""

import json
from textwrap import indent
from typing import Any

from nodevet.core.errors import RunError
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.discover.decoding import decode, exact_text, saved_like
from nodevet.read.validation import fault_at
from nodevet.read.yaml import read_yaml
from nodevet.settings.hook_entry import Entry, as_block, hook_entry, is_unowned, renewed

_Edit = tuple[int, int, str]
_LINE_END = regex(r"\r\n|\r|\n")


def with_hook(name: str, data: bytes) -> tuple[bytes, str]:
    """Return the file with one of nodevet's hooks, and a sentence on what was done."""
    file, root = _parsed(name, data)
    repos = root.get("repos")
    if not (root.absent or isinstance(root, Mapping)):
        raise fault_at(root.span, "this is not a pre-commit configuration")
    if not (repos.absent or isinstance(repos, Sequence)):
        raise fault_at(repos.span, "`repos` must be a list")
    hooks = [hook for repo in repos.items for hook in repo.get("hooks").items]
    ours = [one for one in hooks if (one.get("id").string or "").partition("-")[0] == "nodevet"]
    outdated = [one for one in ours if renewed(_entry(one)) != _entry(one)]
    if old := next((one for one in repos.items if is_unowned(one.get("repo").string)), None):
        entry = hook_entry(list(map(_entry, old.get("hooks").items)))
        entries = [entry if repo is old else repo.plain() for repo in repos.items]
        edit = _replacement(file, old, entry)
        done = f"Replaced the hook in {name}, as its address was not ours."
        where = "in place of the entry whose address is not ours"
    elif outdated:
        hook = outdated[-1]  # the last first, as it may use the anchors of the others
        entry = renewed(_entry(hook))
        entries = [_with_hook_replaced(repo, hook, entry) for repo in repos.items]
        edit = _replacement(file, hook, entry)
        done, where = f"Brought the hook in {name} up to date.", "in place of that hook"
    elif ours:
        return data, f"Kept {name}, which has the hook."
    else:
        entry = hook_entry([{"id": "nodevet"}])
        entries = [*(repo.plain() for repo in repos.items), entry]
        edit, done = _addition(file, repos, entry), f"Added the hook to {name}."
        where = "under `repos`"
    changed = _edited(data, file, *edit)
    expected = _entry(root) | {"repos": entries}
    if read_yaml(Text.of(decode(name, changed)), placeholders=False).first.plain() != expected:
        raise RunError(f"{name}: this layout cannot be edited; put {json.dumps(entry)} {where}")
    return with_hook(name, changed)[0], done  # there may be another old entry


def _parsed(name: str, data: bytes) -> tuple[SourceFile, Value]:
    file = decode(name, data)
    stream = read_yaml(Text.of(file), placeholders=False)
    if stream.failures:
        raise fault_at(stream.failures[0].span, stream.failures[0].cause)
    return file, stream.first


def _entry(mapping: Value) -> Entry:
    return {key: value.plain() for key, value in mapping.pairs()}


def _with_hook_replaced(repo: Value, old: Value, new: Entry) -> Any:
    hooks = repo.get("hooks").items
    if not any(one is old for one in hooks):
        return repo.plain()
    return _entry(repo) | {"hooks": [new if one is old else one.plain() for one in hooks]}


def _replacement(file: SourceFile, old: Value, entry: Entry) -> _Edit:
    if file.content[old.start] == "{":
        return old.start, old.end, json.dumps(entry)
    column = file.position(old.start)[1] - 1
    end = _before_comments(file.content, old.end, column)
    return old.start, end, indent(as_block(entry), " " * column).lstrip()


def _addition(file: SourceFile, repos: Value, entry: Entry) -> _Edit:
    content = file.content
    if isinstance(repos, Sequence) and content[repos.start] == "[":
        end = repos.items[-1].end if repos.items else repos.start + 1
        return end, end, (", " if repos.items else "") + json.dumps(entry)
    column, key = 2, ""
    if repos.items:
        dash = file.line(repos.items[0].span.line)
        column = len(dash) - len(dash.lstrip(" "))
        at = _before_comments(content, repos.end, column)
    elif repos.key:
        at = content.find("\n", repos.key.end) + 1 or len(content)
    else:
        at, key = len(content), "repos:\n"
    addition = key + indent(f"- {indent(as_block(entry), '  ').lstrip()}", " " * column)
    return at, at, addition if not at or content[at - 1] == "\n" else f"\n{addition}"


def _before_comments(content: str, end: int, column: int) -> int:
    """A block ends where the next key or item begins. The comments above that stay with it."""
    lines = content[:end].splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1][: column + 1].lstrip().startswith("#"):
        end -= len(lines.pop())
    return end


def _edited(data: bytes, file: SourceFile, start: int, end: int, text: str) -> bytes:
    """Offsets count in the decoded file, whose line ends are all LF."""
    written = exact_text(data)
    ends = list(_LINE_END.finditer(written))
    starts = [0, *(one.end() for one in ends)]
    start, end = (starts[line - 1] + at - 1 for line, at in map(file.position, (start, end)))
    text = text.replace("\n", ends[0][0] if ends else "\n")
    return saved_like(data, written[:start] + text + written[end:])
