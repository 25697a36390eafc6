"""The command line. This module stays light, so that Ctrl-C is quiet during start-up too."""

import gc
import sys

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000


def main() -> None:
    # Nearly all that a scan builds lives to its end, so looking for cycles is most of its time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from nodevet.cli.application import app

        app(prog_name="nodevet")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except ImportError as error:  # Python's own status, 1, would mean findings
        print(f"nodevet: the installation is broken: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # spares the last collection, at exit
