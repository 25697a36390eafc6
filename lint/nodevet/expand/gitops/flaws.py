"""What makes Kustomize give up. Whether that is an error is decided for a whole deployment."""

from __future__ import annotations

from nodevet.core.diagnostics import Diagnostics, Fault
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, Span
from nodevet.expand.manifests import report_faults
from nodevet.read.yaml import YamlStream


class Flaw(NamedTuple):
    span: Span
    cause: str  # a clause
    remedy: str
    related: tuple[Related, ...] = ()
    missing: str | None = None  # the path that it lacks, which something may yet supply
    in_file: str | None = None  # that does not parse: if it is ours, `yaml-syntax` says so


class StepError(Exception):
    """Kustomize would refuse a step. The message is a clause."""

    def __init__(self, cause: str, remedy: str = "", span: Span | None = None) -> None:
        super().__init__(cause)
        self.remedy = remedy
        self.span = span


class UnsureError(StepError):
    """What Kustomize would do cannot be told."""


def syntax_flaw(stream: YamlStream | None, noun: str) -> Flaw | None:
    """Return nothing if a placeholder, or a limit of ours, may be why it does not parse."""
    found = Diagnostics()
    if stream and stream.failures and not stream.conditional:
        report_faults(stream, found)
    for problem in found.problems:
        if problem.fault is Fault.SYNTAX:
            cause = f"{noun} is not valid YAML ({problem.cause})"
            return Flaw(
                problem.span, cause, "Mend the YAML.", problem.related, in_file=problem.span.path
            )
    return None
