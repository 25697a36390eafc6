"""The line of the summary that says what can be fixed."""

from nodevet.core.wording import counted
from nodevet.engine.outcome import Outcome
from nodevet.fix.planning import plans_of


def hint(outcome: Outcome) -> str:
    plans = plans_of(outcome)
    safe = sum(plan.safe for plan in plans)
    unsafe, flags = len(plans) - safe, "`--fix --unsafe-fixes`, which replaces nodes"
    if not safe:
        return f"{counted(unsafe, 'finding')} can be fixed with {flags}." if unsafe else ""
    more = f", and {unsafe:,} more with {flags}" if unsafe else ""
    return f"{counted(safe, 'finding')} can be fixed with `--fix`{more}."
