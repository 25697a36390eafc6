"""What went wrong while reading, so that unread input is never passed off as clean."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, Span


class Fault(Enum):
    SYNTAX = auto()  # of YAML
    DOES_NOT_RENDER = auto()
    DORMANT = auto()  # it stops the deploying tool once a default is switched on
    CONFLICT = auto()
    DUPLICATE_KEY = auto()
    UNREADABLE = auto()


class Flaw(NamedTuple):
    """What a deploying tool is certain to refuse, whichever deployment holds it."""

    span: Span
    cause: str
    remedy: str


class Problem(NamedTuple):
    """A fault in the input itself. `cause` is a clause, with no capital or full stop."""

    fault: Fault
    span: Span
    cause: str
    related: tuple[Related, ...] = ()
    subject: str = ""  # what does not render. It opens a sentence: "The chart `pools`"
    remedy: str = ""  # a sentence


class Skipped(NamedTuple):
    path: str
    reason: str

    @staticmethod
    def at(span: Span, reason: str) -> Skipped:
        return Skipped(span.path, f"line {span.line}: {reason}")


class Crash(NamedTuple):
    """A bug in nodevet. The scan goes on, and ends with exit status 2."""

    activity: str
    error: Exception


class Diagnostics:
    def __init__(self) -> None:
        self.problems: dict[Problem, None] = {}  # ordered sets: a base is read for each overlay
        self.skipped: dict[Skipped, None] = {}
        self.crashes: list[Crash] = []

    def report(self, problem: Problem) -> None:
        """Record a fault in what is evidently node configuration. It becomes an error."""
        self.problems[problem] = None

    def refuse(self, span: Span, subject: str, cause: str, remedy: str, *related: Related) -> None:
        """Record that the deploying tool is certain to fail, at the place to edit."""
        self.report(Problem(Fault.DOES_NOT_RENDER, span, cause, related, subject, remedy))

    def skip(self, path: str, reason: str) -> None:
        self.skipped[Skipped(path, reason)] = None

    def skip_at(self, span: Span, reason: str) -> None:
        self.skip(*Skipped.at(span, reason))

    def has_problem_at(self, span: Span) -> bool:
        return any(one.span.contains(span) for one in self.problems)

    def forget(self, path: str) -> None:
        self.problems = {one: None for one in self.problems if one.span.path != path}
        self.skipped = {one: None for one in self.skipped if one.path != path}

    def __bool__(self) -> bool:
        return bool(self.problems or self.skipped or self.crashes)

    def add(self, other: Diagnostics) -> None:
        self.problems |= other.problems
        self.skipped |= other.skipped
        self.crashes += [one for one in other.crashes if one not in self.crashes]

    def only_crashes(self) -> Diagnostics:
        quiet = Diagnostics()
        quiet.crashes = self.crashes
        return quiet

    @property
    def failures(self) -> list[Skipped]:
        """The problems that left something unread, which a duplicate key does not."""
        broken = (one for one in self.problems if one.fault is not Fault.DUPLICATE_KEY)
        return [Skipped.at(one.span, one.cause) for one in broken]

    @property
    def unread_paths(self) -> set[str]:
        return {one.path for one in (*self.skipped, *self.failures)}

    @contextmanager
    def surviving(self, activity: str) -> Iterator[None]:
        """Keep a bug that one input sets off from hiding the findings in all others."""
        try:
            yield
        except Exception as error:
            self.crashes.append(Crash(activity, error))
