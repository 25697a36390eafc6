"""Findings as they are reported."""

from __future__ import annotations

from typing import NamedTuple

from nodevet.core.findings import Severity
from nodevet.core.rules import Rule
from nodevet.core.source import Related, Span


class Result(NamedTuple):
    rule: Rule
    severity: Severity
    message: str
    help: str
    span: Span
    related: tuple[Related, ...] = ()
    object: str | None = None  # `NodePool/web`
    fingerprint: str = ""

    @property
    def order(self) -> tuple[str, int, str, str]:
        return self.span.path, self.span.start, self.rule.id, self.message
