from nodevet.api import Finding, Findings, Pool, Rule, Severity
from nodevet.api.lifecycle import passes_the_crd, timetable_of
from nodevet.api.wording import quoted

RULE = Rule("invalid-budget-schedule", Severity.ERROR, "A budget's schedule does not parse")

_WITH_TIME_ZONES = ("0.34.0", "0.34.1", "0.35.0")  # all others put `TZ=UTC` in front


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    for budget in timetable_of(pool).budgets:
        if (fault := budget.fault) is None or (text := budget.schedule.text) is None:
            continue
        if fault.part.startswith(("TZ=", "CRON_TZ=")) and str(pool.karpenter) in _WITH_TIME_ZONES:
            continue
        effect, remedy = "the API server refuses the pool", fault.remedy
        if passes_the_crd(text.value):
            effect = "drift and consolidation stop at all times"
            remedy += " This releases the disruption that has been held back."
        end = fault.offset + len(fault.part)
        yield Finding(
            text.span(fault.offset, end) if fault.part else budget.schedule.span,
            f"The schedule {quoted(text.value)} of {pool.label} is invalid ({fault.cause}), "
            f"so {effect}.",
            remedy,
        )
