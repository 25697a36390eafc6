"""Writes files so that a reader sees the old content or the new, and never a part."""

import os
import shutil
from pathlib import Path

from nodevet.core.errors import RunError

_DEVICE_FOLDERS = ("/dev", "/dev/fd")


def write_file(path: Path, data: bytes) -> None:
    """Replace a file, and keep its mode and the links to it."""
    try:
        if path.parent.as_posix() in _DEVICE_FOLDERS or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:  # a device or a pipe is not ours to replace
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise RunError(f"`{path}` cannot be written: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".nodevet-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
