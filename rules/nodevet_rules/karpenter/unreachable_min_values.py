from nodevet.api import Controller, Finding, Findings, Pool, Rule, Severity
from nodevet.api.capacity import Capacity
from nodevet.api.wording import counted, listed, quoted

RULE = Rule(
    "unreachable-min-values", Severity.ERROR, "`minValues` asks for more values than are left"
)

_MOST_NAMED = 4


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    capacity = pool.capacity
    if pool.is_provisioner or not capacity.bounded or capacity.conflict:
        return
    for requirement in capacity.listed:
        written = requirement.entry.get("minValues")
        least, term = written.integer, requirement.term
        if least is None or (column := capacity.column_of(requirement)) is None:
            continue
        left = sorted(capacity.candidates.values(column))
        is_rejected = term.operator == "In" and not term.unknowns and len(term.values) < least
        if least <= len(left) or is_rejected or least <= len(left) + _more(capacity, column, left):
            continue
        if not any(map(_may_relax, pool.deployment.scan.controllers)):
            names = f" ({listed(map(quoted, left), most=_MOST_NAMED)})" if left else ""
            yield Finding(
                written.span,
                f"{pool.label} launches nothing: it asks for {counted(least, 'value')} of "
                f"{quoted(term.key)}, and its requirements leave "
                f"{'' if capacity.exact else 'at most '}{len(left)}{names}.",
                "Lower `minValues`, or widen the requirements.",
            )
        return


def _more(capacity: Capacity, column: str, left: list[str]) -> int:
    """Count the further values that types without labels in the table may bring."""
    guesses = [(one.name, one.possible[column].only) for one in capacity.unlisted]
    values = {value for _, only in guesses for value in only or ()}
    return len(values.difference(left)) + len({name for name, only in guesses if only is None})


def _may_relax(controller: Controller) -> bool:
    if controller.karpenter and controller.karpenter.minor < (1, 6):
        return False
    values = controller.values
    policies = [values.get("settings", "minValuesPolicy")] + [
        variable.get("value")
        for variable in values.get("controller", "env").items
        if variable.get("name").string == "MIN_VALUES_POLICY"
    ]
    return any(one.string == "BestEffort" or (one.present and one.unknown) for one in policies)
