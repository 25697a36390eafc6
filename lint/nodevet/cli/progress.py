"""A progress bar on a terminal, shown only once a scan has proved slow."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from nodevet.cli.streams import is_terminal, tell
from nodevet.engine.workspace import Progress

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_DRAWS = 0.1
_CELLS = 24


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not is_terminal(sys.stderr):
        yield None
        return
    due = time.monotonic() + _QUIET_SECONDS
    drawn = 0

    def draw(activity: str, done: int, total: int) -> None:
        nonlocal due, drawn
        if (now := time.monotonic()) >= due:
            filled = _CELLS * min(done, total) // max(total, 1)
            line = f"{activity:8} [{'#' * filled:{_CELLS}}] {min(done, total):,}/{total:,}"
            tell(f"\r{line:{drawn}}")
            due, drawn = now + _SECONDS_BETWEEN_DRAWS, max(drawn, len(line))

    try:
        yield draw
    finally:
        if drawn:
            tell(f"\r{'':{drawn}}\r")
