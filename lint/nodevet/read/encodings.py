"""Base64, gzip and line ends. Decoded text points at the whole of what it was decoded from."""

import binascii
import re
import zlib

from nodevet.core.limits import MAX_USER_DATA_BYTES, MIB, SCAN_LIMIT, UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.source import UNDECODABLE, SourceFile
from nodevet.core.text import Text

BOM = "\ufeff"
TOO_LARGE = f"its user data is larger than {MAX_USER_DATA_BYTES // MIB} MiB decoded (the limit)"

_BASE64 = regex(r"\s*+(?:[A-Za-z0-9+/]++[ \t]*+\n?\s*+)++={0,2}\s*")
_GZIP_MAGIC = b"\x1f\x8b"
_EDITORS_MARKS = regex(rf"\r(?=\n)|{BOM}")


def normalised(text: Text) -> Text:
    """Remove byte order marks, and make every line end LF."""
    is_clean = "\r" not in text.value and BOM not in text.value
    return text if is_clean else text.sub(_EDITORS_MARKS, lambda _: "")


def with_returns(text: Text, file: SourceFile, saved: bytes) -> Text:
    """Restore the carriage returns of those lines that come from a file."""
    ends = re.findall(rb"\r\n?|\n", saved)
    places = ((end.start(), text.span(*end.span())) for end in re.finditer("(?<!\r)\n", text.value))
    return text.spliced(
        (at, at, "\r")
        for at, span in places
        if span.file is file and ends[span.line - 1 : span.line] == [b"\r\n"]
    )


def from_base64(text: Text) -> Text | None:
    """Decode base64, and gzip inside it. Return None unless the result is text."""
    if not _BASE64.fullmatch(text.value):
        return None
    try:
        data = binascii.a2b_base64("".join(text.value.split()), strict_mode=True)
        if data.startswith(_GZIP_MAGIC):
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_USER_DATA_BYTES + 1)
        SCAN_LIMIT.spend(len(data) / 20, len(data))
        if len(data) > MAX_USER_DATA_BYTES:
            raise UnreadableError(TOO_LARGE)
        decoded = data.decode("utf-8", "replace")
    except (ValueError, zlib.error):
        return None
    is_binary = "\0" in decoded or decoded.count(UNDECODABLE) > len(decoded) // 10
    return None if is_binary else text.becomes(decoded)
