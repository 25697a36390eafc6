"""A hook's runner appends file names with no `--`. Keeps one such as `--fix` from being a flag."""

import os
from collections.abc import Sequence

from nodevet.engine.workspace import is_under_runner

_HOOK = "--hook"


def with_files_marked(command: str, arguments: Sequence[str]) -> list[str]:
    """Put `./` before each passed file whose name begins with a dash."""
    is_hook = is_under_runner() or _HOOK in arguments[:1]
    if not (is_hook and any(one.startswith("-") and os.path.lexists(one) for one in arguments)):
        return list(arguments)
    own = _count_of_own(command, list(arguments))
    files = (f"./{one}" if one.startswith("-") else one for one in arguments[own:])
    return [*arguments[:own], *files]


def _count_of_own(command: str, arguments: list[str]) -> int:
    """The hook's configuration says where its own arguments end. Else all that can be a file is."""
    from nodevet.engine.hook_runner import configured_arguments

    files: set[str] = set()
    for argument in reversed(arguments):  # a runner passes only files that exist, and each once
        if argument in files or not os.path.lexists(argument):
            break
        files.add(argument)
    fewest = len(arguments) - len(files)
    fitting = (
        len(own)
        for own, gets_names in configured_arguments(command)
        if len(own) >= fewest and own == (arguments[: len(own)] if gets_names else arguments)
    )
    return min(fitting, default=max(fewest, int(arguments[0] == _HOOK)))
