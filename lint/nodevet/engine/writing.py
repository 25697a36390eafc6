"""The one way to write files: all of them or none, whatever fails or asks nodevet to stop."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from nodevet.core.errors import RunError
from nodevet.core.wording import listed, quoted
from nodevet.engine.destinations import destination, shown
from nodevet.engine.places import Places
from nodevet.engine.rewrites import Rewrite
from nodevet.engine.signals import stops_postponed

_DEVICE_FOLDERS = ("/dev", "/dev/fd", "/proc/self/fd")


def write_file(path: Path, data: bytes, places: Places) -> None:
    write_files({path: data}, places)


def write_files(
    contents: Mapping[Path, bytes], places: Places, last_check: Callable[[], None] = lambda: None
) -> None:
    """Give each path as it was named, with its links unresolved: they are judged here.

    `last_check` runs when all is prepared, and may still call it off with an error.
    """
    rewrites: dict[Path, Rewrite] = {}
    for path, data in contents.items():
        with _writing_to(path, places):
            target = destination(path, places)
            if not _is_stream(path):
                rewrites[path] = Rewrite(target, data)
    for path in (one for one in contents if one not in rewrites):
        with _writing_to(path, places), path.open("ab") as stream:  # it may wait for a reader
            stream.write(contents[path])
    with stops_postponed() as stops:
        try:
            _prepare(rewrites, stops, places)
            last_check()
            _apply(rewrites, places)
        finally:
            for rewrite in reversed(rewrites.values()):
                rewrite.clean_up()


@contextmanager
def _writing_to(path: Path, places: Places) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"`{shown(path, places)}` cannot be written: {error.strerror}") from None


def _is_stream(path: Path) -> bool:
    """A device or a pipe is not ours to replace."""
    return path.parent.as_posix() in _DEVICE_FOLDERS or (path.exists() and not path.is_file())


def _prepare(rewrites: Mapping[Path, Rewrite], stops: list[int], places: Places) -> None:
    for path, rewrite in rewrites.items():
        with _writing_to(path, places):
            rewrite.prepare()
        if stops:
            raise RunError("nothing was written, as nodevet was asked to stop")


def _apply(rewrites: Mapping[Path, Rewrite], places: Places) -> None:
    # Writing over a file can still run out of room, so those come before any draft is moved.
    in_order = sorted(rewrites, key=lambda path: rewrites[path].draft is not None)
    try:
        for step in (Rewrite.apply, Rewrite.finish):
            for path in in_order:
                with _writing_to(path, places):
                    step(rewrites[path])
    except RunError as error:
        if lost := [quoted(shown(one, places)) for one in in_order if not rewrites[one].undo()]:
            raise RunError(f"{error}; {listed(lost, 'and')} could not be put back") from None
        raise
