"""GitHub's `primaryLocationLineHash`, by which code scanning follows an alert between commits."""

import re
import sys
from collections import Counter
from itertools import accumulate

from nodevet.check.secrecy import safe_lines
from nodevet.core.source import SourceFile

_WINDOW = 100  # UTF-16 code units
_UNIT = 2  # bytes
_NATIVE_UTF16 = "utf-16-le" if sys.byteorder == "little" else "utf-16-be"
_BLANKS = str.maketrans("", "", " \t")


class LineHashes:
    """Equal to GitHub's own, except within reach of a secret: that is hashed as one star."""

    def __init__(self, file: SourceFile) -> None:
        safe = map(_without_secrets, file.content.split("\n"), safe_lines(file))
        lines = [f"{line.translate(_BLANKS)}\n" for line in safe]
        lines[0] = "\ufeff" * file.has_bom + lines[0]
        lines[-1] = lines[-1][:-1] + "\uffff" + "\0" * _WINDOW
        encoded = [line.encode(_NATIVE_UTF16, errors="surrogatepass") for line in lines]
        content = b"".join(encoded)
        seen: Counter[bytes] = Counter()
        self._windows = []
        for start in accumulate(map(len, encoded[:-1]), initial=0):
            window = content[start : start + _WINDOW * _UNIT]
            seen[window] += 1
            self._windows.append((window, seen[window]))

    def of_line(self, number: int) -> str:
        window, occurrence = self._windows[number - 1]
        value = 0
        for unit in memoryview(window).cast("H"):
            value = (value * 37 + unit) % 2**64
        return f"{value:x}:{occurrence}"


def _without_secrets(line: str, safe: str) -> str:
    return line if safe == line else re.sub(r"\*+", "*", safe)
