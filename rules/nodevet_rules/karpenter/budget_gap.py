from nodevet.api import Finding, Findings, Pool, Rule, Severity
from nodevet.api.lifecycle import WHOLE_WEEK, Reason, Timetable, reasons_in_use, timetable_of
from nodevet.api.wording import counted, listed, quoted

RULE = Rule("budget-gap", Severity.WARNING, "At times no budget limits disruption")

_EFFECT = "so any number of its nodes can be disrupted at once"


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    timetable = timetable_of(pool)
    if not timetable.node.present or timetable.broken or pool.is_provisioner:
        return
    watched: list[Reason] = [one for one in reasons_in_use(pool) if one is not Reason.EMPTY]
    gaps = {reason: gap for reason in watched if (gap := timetable.unlimited(reason))}
    for budget in timetable.budgets:
        if budget.is_opening and (reasons := [one for one in gaps if budget.covers(one)]):
            yield Finding(
                budget.schedule.span,
                f"{pool.label} limits {listed(map(quoted, reasons))} to `{budget.amount}` only "
                f"during this schedule, and has no budget {_when(timetable, reasons)}, {_EFFECT}.",
                "A schedule limits disruption and permits nothing. Add a budget without "
                "`schedule` or `reasons`, and schedule a zero for the quiet hours.",
            )
            return
    if gaps:
        yield Finding(
            timetable.node.key_span,
            f"{pool.label} has no budget for {listed(map(quoted, gaps))} "
            f"{_when(timetable, list(gaps))}, {_EFFECT}.",
            'Writing `budgets` discards the default of 10%. Add `- nodes: "10%"` to keep it.',
            Severity.NOTE,
        )


def _when(timetable: Timetable, reasons: list[Reason]) -> str:
    if any(budget.window and budget.window.dated for budget in timetable.budgets):
        return "for part of the year"
    gaps = {timetable.unlimited(reason) for reason in reasons}
    if gaps == {WHOLE_WEEK}:
        return "at any time"
    lengths = {gap.bit_count() for gap in gaps}
    hours, minutes = divmod(min(lengths), 60)
    parts = [counted(n, unit) for n, unit in ((hours, "hour"), (minutes, "minute")) if n]
    return f"for {'at least ' if len(lengths) > 1 else ''}{listed(parts)} a week"
