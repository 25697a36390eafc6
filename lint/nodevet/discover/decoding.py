"""Turns bytes, however an editor saved them, into the text that every reader gets."""

import codecs
import json

from nodevet.core.limits import MAX_FILE_BYTES, TOO_BIG, UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, without_escaped_bytes

LFS_POINTER = regex(rb"version https://git-lfs.*\n(?:ext-.*\n)*oid sha256:\w+\s+size \d+\s*\Z")
_BIG_ENDIAN_MARKS = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_GZIP_MAGIC = b"\x1f\x8b"


def exact_text(data: bytes) -> str:
    """Return text that `saved_like` turns back into the same bytes. May raise UnicodeError."""
    return data.decode(json.detect_encoding(data), "surrogateescape")


def saved_like(data: bytes, text: str) -> bytes:
    encoding: str = json.detect_encoding(data)
    if data.startswith(_BIG_ENDIAN_MARKS):  # Python would write its own byte order
        text, encoding = f"\ufeff{text}", f"{encoding}-be"
    return text.encode(encoding, "surrogateescape")


def searchable(data: bytes) -> bytes:
    """Return bytes in which ASCII words can be searched for."""
    return data.decode(json.detect_encoding(data), "ignore").encode() if 0 in data[:4] else data


def decode(path: str, data: bytes) -> SourceFile:
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableError(TOO_BIG)
    if LFS_POINTER.match(data):
        raise UnreadableError("it is a Git LFS pointer; `git lfs pull` fetches its content")
    if data.startswith(_GZIP_MAGIC):
        raise UnreadableError("it is compressed")
    try:
        content = without_escaped_bytes(exact_text(data))
    except UnicodeDecodeError as error:
        raise UnreadableError(f"byte {error.start + 1} is not {error.encoding.upper()}") from None
    has_crlf = "\r\n" in content
    if "\r" in content:
        content = content.replace("\r\n", "\n").replace("\r", "\n")
    if (nul := content.find("\0")) >= 0:
        line = content.count("\n", 0, nul) + 1
        raise UnreadableError(f"line {line} holds a NUL byte, so it is not text")
    return SourceFile(path, content, encoding=json.detect_encoding(data), has_crlf=has_crlf)
