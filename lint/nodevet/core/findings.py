"""What a rule reports."""

from collections.abc import Sequence
from enum import IntEnum

from nodevet.core.fixes import FixMaker
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, Span
from nodevet.core.values import Value


class Severity(IntEnum):
    NOTE = 1
    WARNING = 2
    ERROR = 3

    def __str__(self) -> str:
        return self.name.lower()


class Finding(NamedTuple):
    """`message` gives object, value and consequence in a sentence; `help` gives the remedy."""

    span: Span
    message: str
    help: str
    severity: Severity | None = None  # None: the rule's own
    related: Sequence[Related] = ()
    fix: FixMaker | None = None
    sole_cause: Value | None = None  # set if no other value of the object can undo the finding
    advisories: Sequence[str] = ()  # the ids that it sums up; with one more, it is a new finding
    anchors: Sequence[Sequence[str]] = ()  # of the deployments that a rule on a `Scan` speaks of


class UnusedIgnore(NamedTuple):
    """A rule id in an ignore comment that hid nothing: what `unused-ignore` is given."""

    span: Span
    rule: str | None  # None: the comment names no rule in brackets
    exists: bool = False
    nearest: str | None = None
