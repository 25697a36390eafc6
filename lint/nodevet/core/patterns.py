"""Regular expressions for the top of a module. Most scans use few, and compiling one is slow."""

import re
from typing import Any, AnyStr, cast


class _Uncompiled:
    def __init__(self, source: Any, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`, but on first use. Call its methods: `re`'s functions do not take it."""
    return cast("re.Pattern[AnyStr]", _Uncompiled(source, flags))
