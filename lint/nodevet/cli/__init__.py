"""The command line. This module stays light, so that Ctrl-C is quiet during start-up too."""

from __future__ import annotations

import sys

_INTERRUPTED = 130

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nodevet.cli.application import app as app


def __getattr__(name: str) -> object:
    if name != "app":
        raise AttributeError(name)
    from nodevet.cli.application import app

    return app


def main() -> None:
    try:
        from nodevet.cli.application import app

        app(prog_name="nodevet")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except ImportError as error:  # Python's own status, 1, would mean findings
        print(f"nodevet: the installation is broken: {error}", file=sys.stderr)
        sys.exit(2)
