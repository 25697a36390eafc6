"""Lets runs that rewrite one file take turns. The lock is on folders, and leaves no file."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nodevet.engine.places import Places


@contextmanager
def taking_turns(location: Path, places: Places, warn: Callable[[str], None]) -> Iterator[None]:
    """Windows and some network drives lock no folder, so check the file before writing it too."""
    # The file is replaced, and its folder may be made only now: the project's is always there.
    nearest = next(filter(os.path.isdir, Path(os.path.realpath(location)).parents), places.home)
    with ExitStack() as stack:
        for folder in sorted({places.home, nearest}):
            with suppress(OSError):
                _lock(folder, stack, warn)
        yield


def _lock(folder: Path, stack: ExitStack, warn: Callable[[str], None]) -> None:
    if sys.platform == "win32":
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, handle)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        warn("waiting for another run to finish")
        fcntl.flock(handle, fcntl.LOCK_EX)
