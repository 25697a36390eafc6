"""MIME multipart user data, split as Karpenter and nodeadm split it.

Both use Go's strict reader. Python's `email` mends what Go refuses, and keeps no positions.
"""

import re
from collections.abc import Iterator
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
_TYPE_HEADER = regex(r"^[ \t]*(content-type:.*)", re.IGNORECASE | re.MULTILINE)
_ABOVE_A_PART = regex(r"^[ \t]*(\S+)[ \t]*\n[ \t]*content-\w[\w-]*:", re.IGNORECASE | re.MULTILINE)
_SLIPS = "-;:,.\"'"
_NEEDS_QUOTES = regex(r'[()<>@,:\\"/\[\]?=]')


class MimeFault(Enum):
    NO_BLANK_LINE = auto()
    NOT_MULTIPART = auto()
    NO_BOUNDARY = auto()
    UNQUOTED_BOUNDARY = auto()
    UNCLOSED = auto()
    BOUNDARY_UNUSED = auto()
    PART_AFTER_END = auto()
    BAD_CLOSING = auto()
    BAD_DELIMITER = auto()
    HEADER_APART = auto()
    PART_HEADER_APART = auto()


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
    stray = None if header else _TYPE_HEADER.search(text.value)
    if stray and "multipart/" in stray[1] and not faults:
        faults.append((MimeFault.HEADER_APART, text.group(stray, 1)))
    elif header is None or not top.content_type.startswith("multipart/"):
        faults.append((MimeFault.NOT_MULTIPART, header or text.partition("\n")[0]))
    elif declared is None or not (declared[1] or declared[2]):
        faults.append((MimeFault.NO_BOUNDARY, header))
    elif _NEEDS_QUOTES.search(declared[2] or ""):
        faults.append((MimeFault.UNQUOTED_BOUNDARY, header.group(declared, 2)))
    boundary = (declared[1] or declared[2] or "") if declared else ""
    parts = _parts(top.body, boundary, faults) if boundary else None
    attempts = list(_attempts(top.body, boundary)) if boundary else []
    if parts is None:  # if none is like the header's, that is the one line to edit
        attempts = [one for one in attempts if one.value.strip(_SLIPS) == boundary.strip(_SLIPS)][
            :1
        ]
    faults += [(MimeFault.BAD_DELIMITER, line) for line in attempts]
    if parts is None:
        has_content = set(_bare(top.body.value.split())) - set(_bare([boundary]))
        if header and declared and boundary and has_content and not attempts:
            unused = header.group(declared, declared.lastindex or 0)
            faults.append((MimeFault.BOUNDARY_UNUSED, unused))
        used = re.search(r"^--(\S+)[ \t]*\nContent-", top.body.value, re.MULTILINE | re.IGNORECASE)
        parts = _parts(top.body, used[1], []) if used else [top]
    return Archive(boundary, parts or [], faults)


def _bare(words: list[str]) -> Iterator[str]:
    return (word.strip(_SLIPS) for word in words)


def _parts(body: Text, boundary: str, faults: list[tuple[MimeFault, Text]]) -> list[Entity] | None:
    pattern = rf"^--{re.escape(boundary)}(--)?[ \t]*(?:\n|\Z)"
    delimiters = list(re.finditer(pattern, body.value, re.MULTILINE))
    if not delimiters:
        return None
    parts: list[Entity] = []
    closing: Text | None = None
    ends = [delimiter.start() for delimiter in delimiters[1:]]
    for delimiter, end in zip(delimiters, [*ends, len(body)], strict=True):
        content, line = body[delimiter.end() : end], body.group(delimiter).strip()
        closing = closing or (line if delimiter[1] else None)
        is_part = content.value.lstrip().lower().startswith("content-")
        if closing:
            if is_part:
                faults.append((MimeFault.PART_AFTER_END, closing))
                parts.append(_entity(content.strip(), []))
        elif content.value:
            if is_part and content.value[0] == "\n":
                faults.append((MimeFault.PART_HEADER_APART, content.strip().partition("\n")[0]))
            parts.append(_entity(content, faults))
            if end == len(body):
                faults.append(_unclosed(body[delimiter.start() :], boundary))
    return parts


def _attempts(body: Text, boundary: str) -> Iterator[Text]:
    """Yield the lines above a part's headers that are meant as delimiters, but are none."""
    inner = {one[1] or one[2] for one in _BOUNDARY.finditer(body.value)}
    for found in _ABOVE_A_PART.finditer(body.value):
        word, bare = found[1], found[1].removeprefix("--")
        is_right = found[0].startswith("--") and bare in (boundary, f"{boundary}--")
        is_meant = word.startswith("--") or word.strip(_SLIPS) == boundary.strip(_SLIPS)
        if is_meant and word != "---" and not is_right and bare not in inner:
            yield body.group(found, 1)


def _unclosed(last_part: Text, boundary: str) -> tuple[MimeFault, Text]:
    """Point at an attempt to close it, else at the line below which the delimiter belongs."""
    lines = [line.strip() for line in last_part.split("\n") if line.value.strip()]
    name = boundary.strip(_SLIPS).lower()
    for line in lines[:0:-1]:
        word = line.value.lower()
        is_alike = word.strip(f"{_SLIPS} ") == name or word.startswith(f"--{boundary.lower()}--")
        if ("-" in word and is_alike) or (line is lines[-1] and word[:2] == word[-2:] == "--"):
            return MimeFault.BAD_CLOSING, line
    return MimeFault.UNCLOSED, lines[-1]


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
