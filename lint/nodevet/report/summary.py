"""The sentences that several formats share."""

from collections.abc import Callable

from nodevet.check.results import Result
from nodevet.check.secrecy import safe_text
from nodevet.core.diagnostics import Crash
from nodevet.core.findings import Severity
from nodevet.core.source import Span
from nodevet.core.wording import counted, listed
from nodevet.engine.outcome import Outcome
from nodevet.report.escaping import clipped

_LONGEST_CRASH = 300


def tally(outcome: Outcome) -> str:
    counts = outcome.counts
    parts = [counted(counts[one], str(one)) for one in reversed(Severity) if counts[one]]
    nothing = "No new findings" if outcome.baselined + outcome.older else "No findings"
    return listed(parts) or nothing


def extent(outcome: Outcome) -> str:
    """Say what was checked, hidden and skipped, so that unread is not taken for clean."""
    parts = [f"Checked {counted(outcome.objects, 'object')} in {counted(outcome.files, 'file')}"]
    if not outcome.objects and not outcome.results:
        parts = ["Found no node configuration to check"]
        parts += ["outside Git, only the PATHs are read"] * outcome.places.lacks_context
    others = {
        "ignored inline": outcome.ignored,
        "in the baseline": outcome.baselined,
        "already in the earlier revision": outcome.older,
        "skipped": len(outcome.skipped),
    }
    parts += [f"{number:,} {what}" for what, number in others.items() if number]
    if outcome.failing_skips:
        parts.append(f"`--fail-on-skipped` fails the run on {len(outcome.failing_skips):,} of them")
    if outcome.crashes:
        parts.append(f"incomplete after {counted(len(outcome.crashes), 'internal error')}")
    return "; ".join(parts) + "."


def summary(outcome: Outcome) -> str:
    return f"{tally(outcome)}. {extent(outcome)}"


def fix_hint(outcome: Outcome) -> str:
    if not any(result.finding.fix for result in outcome.results):
        return ""
    from nodevet.fix.planning import plans_of

    plans = [one for one in plans_of(outcome) if not one.is_refused]
    safe = sum(not one.objection for one in plans)  # only `--fix` tries them
    unsafe, flags = len(plans) - safe, "`--fix --unsafe-fixes`, which may replace nodes"
    if not safe:
        return f"{counted(unsafe, 'finding')} can be fixed with {flags}." if unsafe else ""
    more = f", and {unsafe:,} more with {flags}" if unsafe else ""
    return f"Up to {counted(safe, 'finding')} can be fixed with `--fix`{more}."


def place(span: Span, name: Callable[[str], str]) -> str:
    line, column = span.file.position(span.start)
    return f"{name(span.path)}:{line}:{column}"


def details(result: Result, name: Callable[[str], str], most_related: int) -> list[str]:
    """Return a line for each related place."""
    lines = [f"{place(span, name)}: {message}" for span, message in result.related[:most_related]]
    if (more := len(result.related) - most_related) > 0:
        lines.append(f"and {counted(more, 'more place')}")
    return lines


def crash_line(crash: Crash) -> str:
    error = clipped(safe_text(f"{type(crash.error).__name__}: {crash.error}"), _LONGEST_CRASH)
    return f"internal error while {crash.activity} ({error})"
