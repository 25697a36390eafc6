"""What the `unused-ignore` rule is given."""

from nodevet.core.records import NamedTuple
from nodevet.core.source import Span


class UnusedIgnore(NamedTuple):
    """A rule id in an ignore comment that hid nothing."""

    span: Span
    rule: str | None  # None: the comment names no rule in brackets
    exists: bool = False
    nearest: str | None = None
