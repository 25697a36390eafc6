"""Puts untrusted text into Markdown."""

import re
from collections.abc import Iterable

from nodevet.report.escaping import printable

_CODE_SPAN = re.compile(r"`([^`]+)`")
_HARMLESS_CODE = re.compile(r"[\w./:=@+-](?:[\w ./:=@,+-]*[\w./:=@+-])?")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#!@]")
# GitHub links addresses, mentions and issue numbers after it has decoded entities.
_LINKED = re.compile(r"\S*(?:://|www\.|@\w|#\d)\S*", re.IGNORECASE)


def code(text: str) -> str:
    text = printable(text)
    return f"`{text}`" if _HARMLESS_CODE.fullmatch(text) else f"<code>{_entities(text)}</code>"


def prose(text: str) -> str:
    """Return a message for one line or table cell. Its backticks become code, and nothing else."""
    parts = _CODE_SPAN.split(text)
    return "".join(code(part) if index % 2 else _plain(part) for index, part in enumerate(parts))


def within(lines: Iterable[str], total: int, room: int, command: str) -> str:
    """Join as many lines as fit in `room` characters, and say which command lists the rest."""
    kept = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    if more := total - len(kept):
        kept.append(f"\nAnd {more:,} more, which `nodevet {command}` lists.")
    return "\n".join(kept)


def _plain(text: str) -> str:
    words = re.split("( )", printable(text))
    return "".join(code(word) if _LINKED.match(word) else _entities(word) for word in words)


def _entities(text: str) -> str:
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)
