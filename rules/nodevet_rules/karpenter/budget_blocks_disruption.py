from nodevet.api import Finding, Findings, Pool, Related, Rule, Severity
from nodevet.api.lifecycle import WHOLE_WEEK, Budget, Reason, Timetable, timetable_of
from nodevet.api.wording import listed, quoted

RULE = Rule(
    "budget-blocks-disruption", Severity.WARNING, "A budget of zero never lets disruption happen"
)

_EFFECTS = {
    Reason.DRIFTED: "AMI and configuration changes never roll out",
    Reason.EMPTY: "empty nodes stay",
}
_INVERT = "Keep a budget above zero at all times, and schedule the zero for the quiet hours."


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    timetable = timetable_of(pool)
    if timetable.broken or not any(budget.is_zero for budget in timetable.budgets):
        return
    dead = [one for one in timetable.budgets if one.is_opening and timetable.overrules(one)]
    if dead:
        yield _dead_window(pool, timetable, dead)
    elif frozen := [reason for reason in _EFFECTS if timetable.blocked(reason) == WHOLE_WEEK]:
        yield Finding(
            timetable.zeros(frozen[0])[0].node.get("nodes").span,
            f"{pool.label} has a budget of zero for {listed(map(quoted, frozen))} all week, so "
            f"{listed(_EFFECTS[reason] for reason in frozen)}.",
            f"{_INVERT} If the freeze is meant, there is nothing to do.",
            Severity.NOTE,
        )


def _dead_window(pool: Pool, timetable: Timetable, dead: list[Budget]) -> Finding:
    first, *others = dead
    zeros = (zero for reason in sorted(first.reasons or Reason) for zero in timetable.zeros(reason))
    related = [Related(zero.node.get("nodes").span, "a budget of zero") for zero in zeros]
    return Finding(
        first.schedule.span,
        f"The budget of `{first.amount}` at {quoted(first.schedule.string)} in {pool.label} never "
        "takes effect: a budget of zero is active all that time, and the smallest wins.",
        _INVERT,
        related=related + [Related(one.schedule.span, "has no effect either") for one in others],
    )
