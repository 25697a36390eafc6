"""How much input is read before it is refused."""

from __future__ import annotations

MIB = 1024 * 1024

MAX_FILE_BYTES = 10 * MIB
MAX_DEPTH = 100
MAX_DOCUMENT_NODES = 100_000
MAX_USER_DATA_BYTES = MIB
MAX_TEMPLATE_STEPS = 500_000
MAX_FINDINGS = 200  # of one rule on one object

TOO_BIG = f"it is larger than {MAX_FILE_BYTES // MIB} MiB (the limit)"
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep (the limit)"


class UnreadableError(Exception):
    """Input that is refused. The message completes "The file cannot be checked: ..."."""


class StepLimit:
    """Counts the work that a template or script asks for, so that a runaway one ends."""

    def __init__(self, what: str, steps: int = MAX_TEMPLATE_STEPS) -> None:
        self._what = what
        self._limit = self._left = steps

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise UnreadableError(f"{self._what} takes more than {self._limit:,} steps (the limit)")
