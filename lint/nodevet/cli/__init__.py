"""The command line. This module stays light, so that Ctrl-C is quiet during start-up too."""

import gc
import os
import sys
from contextlib import suppress

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000


def main() -> None:
    _restart_in_utf8()
    # Nearly all that a scan builds lives to its end, so looking for cycles is most of its time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from nodevet.cli.application import app

        app(prog_name="nodevet")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except ImportError as error:  # Python's own status, 1, would mean findings
        with suppress(OSError):
            os.write(2, os.fsencode(f"nodevet: the installation is broken: {error}\n"))
        sys.exit(2)
    finally:
        gc.freeze()  # spares the last collection, at exit


def _restart_in_utf8() -> None:
    """Git, manifests and baselines spell file names in UTF-8, whatever the locale says.

    Python settles how it decodes them when it starts.
    """
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions and sys.executable:
        terminal = {"PYTHONIOENCODING": getattr(sys.stdout, "encoding", "ascii")}
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, terminal | dict(os.environ))
