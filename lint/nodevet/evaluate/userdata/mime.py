"""MIME multipart user data, split as Karpenter and nodeadm split it.

Both use Go's strict reader. Python's `email` mends what Go refuses, and keeps no positions.
"""

import re
from enum import Enum, auto

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text

_LINE = regex(r".*\n|.+")
_HEADER = regex(r"([!#$%&'*+.^_`|~\w -]+):[ \t]*")
# Without a blank line above it, a NodeConfig passes for more headers and its part ends up empty.
_NOT_HEADERS = frozenset({"apiVersion", "kind", "spec"})
_BOUNDARY = regex(r';\s*boundary\s*=\s*(?:"([^"\n]*)"|([^\s;]*))', re.IGNORECASE)
_FILENAME = regex(r';\s*filename\s*=\s*"?([^";\n]+)', re.IGNORECASE)
_NEEDS_QUOTES = regex(r'[()<>@,:\\"/\[\]?=]')


class MimeFault(Enum):
    NO_BLANK_LINE = auto()
    NOT_MULTIPART = auto()
    NO_BOUNDARY = auto()
    UNQUOTED_BOUNDARY = auto()
    UNCLOSED = auto()
    BOUNDARY_UNUSED = auto()
    PART_AFTER_END = auto()


class Entity(NamedTuple):
    headers: dict[str, Text]  # by lower-case name
    body: Text

    @property
    def content_type(self) -> str:
        header = self.headers.get("content-type")
        return header.value.partition(";")[0].strip().lower() if header else ""

    @property
    def filename(self) -> str | None:
        header = self.headers.get("content-disposition")
        named = _FILENAME.search(header.value) if header else None
        return named[1] if named else None


class Archive(NamedTuple):
    boundary: str
    parts: list[Entity]  # also those that a flaw would lose
    faults: list[tuple[MimeFault, Text]]


def read_mime(text: Text) -> Archive:
    """`text` begins with its first header."""
    faults: list[tuple[MimeFault, Text]] = []
    top = _entity(text, faults)
    header = top.headers.get("content-type")
    declared = _BOUNDARY.search(header.value) if header else None
    if header is None or not top.content_type.startswith("multipart/"):
        faults.append((MimeFault.NOT_MULTIPART, header or text.partition("\n")[0]))
    elif declared is None or not (declared[1] or declared[2]):
        faults.append((MimeFault.NO_BOUNDARY, header))
    elif _NEEDS_QUOTES.search(declared[2] or ""):
        faults.append((MimeFault.UNQUOTED_BOUNDARY, header.group(declared, 2)))
    boundary = (declared[1] or declared[2] or "") if declared else ""
    parts = _parts(top.body, boundary, faults) if boundary else None
    if parts is None:
        if header and declared and boundary:
            unused = header.group(declared, declared.lastindex or 0)
            faults.append((MimeFault.BOUNDARY_UNUSED, unused))
        used = re.search(r"^--(\S+)[ \t]*\nContent-", top.body.value, re.MULTILINE | re.IGNORECASE)
        parts = _parts(top.body, used[1], []) if used else [top]
    return Archive(boundary, parts or [], faults)


def _parts(body: Text, boundary: str, faults: list[tuple[MimeFault, Text]]) -> list[Entity] | None:
    pattern = rf"^--{re.escape(boundary)}(--)?[ \t]*(?:\n|\Z)"
    delimiters = list(re.finditer(pattern, body.value, re.MULTILINE))
    if not delimiters:
        return None
    parts: list[Entity] = []
    has_ended = False
    ends = [delimiter.start() for delimiter in delimiters[1:]]
    for delimiter, end in zip(delimiters, [*ends, len(body)], strict=True):
        content, line = body[delimiter.end() : end], body.group(delimiter).strip()
        has_ended |= bool(delimiter[1])
        if has_ended:
            if content.value.lstrip().lower().startswith("content-"):
                faults.append((MimeFault.PART_AFTER_END, line))
                parts.append(_entity(content.strip(), []))
        elif content.value:
            parts.append(_entity(content, faults))
            if end == len(body):
                faults.append((MimeFault.UNCLOSED, line))
    return parts


def _entity(text: Text, faults: list[tuple[MimeFault, Text]]) -> Entity:
    ranges: dict[str, list[int]] = {}
    latest: list[int] = []
    body_start = len(text)
    for line in _LINE.finditer(text.value):
        header = _HEADER.match(line[0])
        if line[0] == "\n":
            body_start = line.end()
            break
        if latest and line[0][0] in " \t":
            latest[1] = line.end()
        elif header and header[1] not in _NOT_HEADERS and line[0][0] != " ":
            latest = [line.start() + header.end(), line.end()]
            ranges.setdefault(header[1].lower(), latest)
        else:
            faults.append((MimeFault.NO_BLANK_LINE, text.group(line).strip()))
            body_start = line.start()
            break
    headers = {name: text[start:end].strip() for name, (start, end) in ranges.items()}
    return Entity(headers, text[body_start:])
