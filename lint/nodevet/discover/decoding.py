"""Turns bytes, however an editor saved them, into the text that every reader gets."""

from __future__ import annotations

import codecs

from nodevet.core.limits import MAX_FILE_BYTES, TOO_BIG, UnreadableError
from nodevet.core.source import SourceFile

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_GZIP_MAGIC = b"\x1f\x8b"


def detect_encoding(data: bytes) -> tuple[bytes, str]:
    """Return the byte order mark, if any, and the encoding of what follows it."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    if len(data) >= 4 and data[1] == data[3] == 0 and data[0]:
        return b"", "utf-16-le"
    if len(data) >= 4 and data[0] == data[2] == 0 and data[1]:
        return b"", "utf-16-be"
    if not data.isascii():
        try:
            data.decode()
        except UnicodeDecodeError:
            return b"", "cp1252"
    return b"", "utf-8"


def searchable(data: bytes) -> bytes:
    """Return bytes in which ASCII words can be searched for."""
    if 0 not in data[:4]:
        return data
    mark, encoding = detect_encoding(data)
    return data[len(mark) :].decode(encoding, errors="replace").encode()


def decode(path: str, data: bytes) -> SourceFile:
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableError(TOO_BIG)
    if data.startswith(_GZIP_MAGIC):
        raise UnreadableError("it is compressed")
    mark, encoding = detect_encoding(data)
    content = data[len(mark) :].decode(encoding, errors="replace")
    if "\r" in content:
        content = content.replace("\r\n", "\n").replace("\r", "\n")
    if (nul := content.find("\0")) >= 0:
        line = content.count("\n", 0, nul) + 1
        raise UnreadableError(f"line {line} holds a NUL byte, so it is not text")
    return SourceFile(path, content, has_bom=bool(mark))
