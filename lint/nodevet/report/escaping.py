"""File names, messages and excerpts are untrusted: they are shown, and never obeyed."""

import json
import re

from nodevet.core.patterns import regex
from nodevet.core.text import HOLE

# GitHub, Azure Pipelines and TeamCity obey `##[...]` and its kin anywhere in a line of a log.
_LOG_COMMAND = regex(r"(##(?:vso|teamcity)?)\[", re.IGNORECASE)
_LINE_COMMAND = regex(r"((?:^|\r)\s*:):(?=[A-Za-z][\w-]*(?: .*)?::)")
# Not those that only part words, lines or pages.
_CONTROL = regex(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
_SURROGATE = regex("[\ud800-\udfff]")


def printable(text: str, encoding: str = "utf-8") -> str:
    """Return one line, in which control, invisible and unencodable characters are spelt out."""
    if not (text.isascii() and text.isprintable()):
        text = "".join(_character(one, encoding) for one in text.replace(HOLE, "…"))
    return _LOG_COMMAND.sub(r"\1\\[", text) if "##" in text else text


def harmless_in_log(line: str) -> str:
    """Spell out only what a terminal or a CI system would obey."""
    line = _LINE_COMMAND.sub(r"\1\\:", _LOG_COMMAND.sub(r"\1\\[", line))
    return _CONTROL.sub(lambda match: _spelt(match[0]), line)


def log_line(line: str) -> str:
    """Keep a line that opens with a file name from opening with GitHub's `::`."""
    return f"./{line}" if line.lstrip().startswith("::") else line


def encodable(text: str) -> str:
    """Spell out the bytes of a file name that is not UTF-8, as JSON readers refuse them."""
    return _SURROGATE.sub(lambda match: _spelt(match[0]), text)


def json_text(data: object) -> str:
    """Return ASCII JSON that is safe in a log too."""
    return _LOG_COMMAND.sub(r"\1\\u005b", json.dumps(data, indent=2)) + "\n"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def _character(character: str, encoding: str) -> str:
    if character.isprintable() and character.encode(encoding, errors="ignore"):
        return character
    return "..." if character == "…" else _spelt(character)


def _spelt(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:02x}"
    return character.encode("unicode_escape").decode()
