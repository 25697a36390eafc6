"""What a rule reports."""

from collections.abc import Callable, Collection, Sequence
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


class Pinned(NamedTuple):
    """What a finding is about, however it is worded. A later version makes no new finding."""

    name: str  # of what has the version: `image`, `containerd`. It may lose words, not gain any
    version: str = ""  # none: all versions are alike. Only what follows its last `/` is ordered
    # Given an earlier `version`: the finding's advisories which that may have had unnoticed.
    unproven_gains: Callable[[str], Collection[str]] | None = None

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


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
    pinned: Pinned | None = None
    field: str = ""  # where a misplaced or wrong field stands; elsewhere, it is a new finding


class UnusedIgnore(NamedTuple):
    """A rule id in an ignore comment that hid nothing: what `unused-ignore` is given."""

    span: Span
    rule: str | None  # None: the comment names no rule in brackets
    exists: bool = False
    nearest: str | None = None
