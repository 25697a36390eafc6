"""Turns bytes, however an editor saved them, into the text that every reader gets."""

import codecs
import json
from collections.abc import Container, Iterable
from itertools import islice

from nodevet.core.diagnostics import Flaw
from nodevet.core.limits import MAX_FILE_BYTES, TOO_BIG, UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, Span, without_escaped_bytes
from nodevet.discover.conflicts import conflicts_in

UTF_8 = ("utf-8", "utf-8-sig")
REMEDY = "Save the file as UTF-8 without a byte order mark."
LFS_POINTER = regex(rb"version https://git-lfs.*\n(?:ext-.*\n)*oid sha256:\w+\s+size \d+\s*\Z")
ENCRYPTED = "it is encrypted; unlock the repository to check it"
CIPHER_MARKS = (b"\0GITCRYPT\0", b"U2FsdGVkX1")  # of git-crypt, and of transcrypt's OpenSSL
_BIG_ENDIAN_MARKS = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_ESCAPED_BYTE = regex("[\udc80-\udcff]")
_MOST_STRAY_BYTES = 10_000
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


def decode(path: str, data: bytes, *, merging: bool = False) -> SourceFile:
    """With `merging`, conflict markers are noted, and readers then get the first side only."""
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableError(TOO_BIG)
    if LFS_POINTER.match(data):
        raise UnreadableError("it is a Git LFS pointer; `git lfs pull` fetches its content")
    if data.startswith(CIPHER_MARKS):
        raise UnreadableError(ENCRYPTED)
    if data.startswith(_GZIP_MAGIC):
        raise UnreadableError("it is compressed")
    try:
        content = exact_text(data)
    except UnicodeDecodeError as error:
        raise UnreadableError(f"byte {error.start + 1} is not {error.encoding.upper()}") from None
    has_crlf = "\r\n" in content
    if "\r" in content:
        content = content.replace("\r\n", "\n").replace("\r", "\n")
    if (nul := content.find("\0")) >= 0:
        line = content.count("\n", 0, nul) + 1
        raise UnreadableError(f"line {line} holds a NUL byte, so it is not text")
    encoding = json.detect_encoding(data)
    file = SourceFile(path, without_escaped_bytes(content), encoding=encoding, has_crlf=has_crlf)
    if file.content != content:
        strays = islice(_ESCAPED_BYTE.finditer(content), _MOST_STRAY_BYTES)
        file.stray_bytes = {one.start(): ord(one[0]) - 0xDC00 for one in strays}
    file.conflicts = list(conflicts_in(content)) if merging else []
    return file


def encoding_flaw(file: SourceFile, tool: str, accepted: Container[str]) -> Flaw | None:
    if file.encoding in accepted:
        return None
    name = file.encoding.upper().removesuffix("-SIG")
    mark = f" {'with' if file.has_bom else 'without'} a byte order mark"
    cause = f"the file is saved as {name}{mark}, which {tool} does not read"
    return Flaw(Span(file, 0, min(len(file.content), 1)), cause, REMEDY)


def stray_flaw(file: SourceFile, tool: str, offsets: Iterable[int]) -> Flaw | None:
    """Name the first of some of its `stray_bytes`."""
    if (at := min(offsets, default=None)) is None:
        return None
    cause = f"the byte 0x{file.stray_bytes[at]:02X} is not UTF-8, so {tool} refuses the file"
    return Flaw(Span(file, at, at + 1), cause, REMEDY)
