"""Standard output and error, whatever their encoding, and whether or not anyone still reads."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TextIO

from nodevet.check.secrecy import safe_text
from nodevet.core.diagnostics import Crash
from nodevet.core.errors import RunError
from nodevet.report.escaping import log_line, printable
from nodevet.report.style import Style
from nodevet.report.summary import crash_line

_NARROWEST = 60
_MOST_CRASHES_SHOWN = 10


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def terminal_style(colour: str) -> Style:
    """The flag decides, else FORCE_COLOR, else NO_COLOR, else whether it is a terminal."""
    on_terminal = is_terminal(sys.stdout)
    by_default = os.environ.get("FORCE_COLOR") or (on_terminal and not os.environ.get("NO_COLOR"))
    is_coloured = colour == "always" or (colour == "auto" and bool(by_default))
    style = Style(is_coloured, _encoding(sys.stdout))
    if on_terminal:
        return style._replace(width=max(shutil.get_terminal_size().columns, _NARROWEST), wrap=True)
    return style


def show(text: str | bytes, *, as_utf8: bool = False) -> None:
    try:
        _write(sys.stdout, text, "utf-8" if as_utf8 else _encoding(sys.stdout))
    except BrokenPipeError:
        pass
    except OSError as error:
        raise RunError(f"the output cannot be written: {error.strerror}") from None


def tell(text: str) -> None:
    """Write to standard error."""
    with suppress(OSError):
        _write(sys.stderr, text, _encoding(sys.stderr))


def tell_lines(lines: Iterable[str]) -> None:
    encoding = _encoding(sys.stderr)
    tell("".join(f"{log_line(printable(safe_text(line), encoding))}\n" for line in lines))


def complain(message: str) -> None:
    tell(f"nodevet: {printable(safe_text(message), _encoding(sys.stderr))}\n")


def report_crashes(crashes: Sequence[Crash]) -> None:
    """One line for each bug, however many inputs set it off."""
    distinct: dict[object, Crash] = {}
    for crash in crashes:
        distinct.setdefault((type(crash.error), str(crash.error)), crash)
    for crash in list(distinct.values())[:_MOST_CRASHES_SHOWN]:
        complain(f"{crash_line(crash)}; please report it (NODEVET_DEBUG=1 shows more)")
        if os.environ.get("NODEVET_DEBUG") == "1":
            import traceback

            tell(safe_text("".join(traceback.format_exception(crash.error))))


def _encoding(stream: TextIO | None) -> str:
    return getattr(stream, "encoding", None) or "utf-8"


def _write(stream: TextIO | None, text: str | bytes, encoding: str) -> None:
    if stream is None:  # the caller closed it
        return
    rest = memoryview(text.encode(encoding, "backslashreplace") if isinstance(text, str) else text)
    try:
        while rest:  # with PYTHONUNBUFFERED, a write that fills the disk is only cut short
            rest = rest[stream.buffer.write(rest) :]
        stream.buffer.flush()
    except OSError:
        # Python would flush it again when it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
