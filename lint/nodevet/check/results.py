"""Findings, as the rules give them and as they are reported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nodevet.core.findings import Finding, Severity
from nodevet.core.records import NamedTuple
from nodevet.core.rules import Rule
from nodevet.core.source import Related, Span


class Hit(NamedTuple):
    """A finding on one subject. A base that three overlays deploy gives three."""

    rule: Rule
    finding: Finding
    subject: object
    severity: Severity
    nth: int  # of this rule's findings on this subject at this place
    fails: bool = False  # the run, by its own settings' threshold

    @property
    def place(self) -> tuple[str, str, int, int, int]:
        """What the hits that are reported as one have in common."""
        span = self.finding.span
        return self.rule.id, span.path, span.start, span.end, self.nth


@dataclass(eq=False, slots=True)
class Result:
    """A finding for the user: its spans keep to one line, and its sentences hold no secret."""

    rule: Rule
    severity: Severity
    message: str
    help: str
    span: Span
    related: tuple[Related, ...]
    objects: tuple[str, ...]  # `NodePool/web`; several if one template makes them all
    finding: Finding  # as the rule gave it
    hits: Sequence[Hit]

    @property
    def object(self) -> str | None:
        return self.objects[0] if self.objects else None

    @property
    def fails(self) -> bool:
        return any(hit.fails for hit in self.hits)

    def concerns(self, is_chosen: Callable[[str], bool]) -> bool:
        return is_chosen(self.span.path) or any(is_chosen(one.span.path) for one in self.related)

    @property
    def order(self) -> tuple[str, int, str, str]:
        return self.span.path, self.span.start, self.rule.id, self.message
