"""How much input is read before it is refused."""

from math import inf

MIB = 1024 * 1024

MAX_FILE_BYTES = 10 * MIB
MAX_DEPTH = 100
MAX_DOCUMENT_NODES = 100_000
MAX_USER_DATA_BYTES = MIB
MAX_TEMPLATE_STEPS = 500_000
MAX_SCAN_STEPS, STEPS_A_FILE = 15_000_000, 4000  # each file that is parsed allows some more
MAX_SCAN_MIB = 1280
MAX_FINDINGS = 200  # of one rule on one object
BATCH = 100  # subjects that one rule judges before the next rule starts

TOO_BIG = f"it is larger than {MAX_FILE_BYTES // MIB} MiB (the limit)"
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep (the limit)"


class UnreadableError(Exception):
    """Input that is refused. The message completes "The file cannot be checked: ..."."""


class ScanLimitError(BaseException):
    """No `except Exception` may go on after it: the answer would depend on the order of files."""


class _ScanLimit:
    """Counts the work of a scan. A step is about a microsecond, and `memory` an estimate."""

    steps = memory = inf  # what is left
    path = ""  # of the file that was read last

    def begin(self, *, is_on: bool = True) -> None:
        self.steps, self.memory = (MAX_SCAN_STEPS, MAX_SCAN_MIB * MIB) if is_on else (inf, inf)

    def spend(self, steps: float, memory: int = 0) -> None:
        self.steps -= steps
        self.memory -= memory
        if self.steps < 0 or self.memory < 0:
            limit = f"{MAX_SCAN_STEPS:,} steps" if self.steps < 0 else f"{MAX_SCAN_MIB:,} MiB"
            cause = f"the scan takes more than {limit} (the limit) after reading {self.path!r}"
            raise ScanLimitError(f"{cause}; list what defines no nodes under `exclude`")


SCAN_LIMIT = _ScanLimit()


class StepLimit:
    """Counts the work that a template or script asks for, so that a runaway one ends."""

    def __init__(self, what: str, steps: int = MAX_TEMPLATE_STEPS, weight: float = 2) -> None:
        self._what, self._weight = what, weight
        self._limit = self._left = steps

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise UnreadableError(f"{self._what} takes more than {self._limit:,} steps (the limit)")
        SCAN_LIMIT.spend(steps * self._weight)
