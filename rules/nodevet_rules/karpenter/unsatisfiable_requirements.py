from nodevet.api import Finding, Findings, Pool, Related, Rule, Severity
from nodevet.api.capacity import Clash, Requirement, labels
from nodevet.api.wording import listed, quoted

RULE = Rule("unsatisfiable-requirements", Severity.ERROR, "No node can meet a pool's requirements")

_MOST_NAMED = 4
_CONSEQUENCES = {
    Clash.NO_VALUE: "the pool launches nothing",
    Clash.NO_OPTIONAL_VALUE: "the pool never launches an instance type that has this label",
    Clash.NO_CUSTOM_VALUE: "the pool launches nothing for a pod that selects on this label",
}
_UNITS = {"memory": "MiB", "gpu_memory": "MiB", "local_nvme": "GB"}


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    if pool.capacity.conflict is None:
        return
    clash, culprits = pool.capacity.conflict
    written = [one for one in culprits if one.key]
    if pool.may_never_meet(*(one.values[-1] if one.values else one.entry for one in written)):
        return
    blamed = max(reversed(written), key=lambda one: not one.is_label, default=culprits[0])
    span = blamed.span
    if clash is Clash.NO_VALID_VALUE:
        message, remedy = _no_valid_value(pool, culprits)
        span = blamed.values[0].span if blamed.values else span
    elif clash is Clash.NO_INSTANCE_TYPE:
        message, remedy = _no_instance_type(pool, culprits)
    else:
        message = f"In {pool.label}, {_named(culprits)} leave no value, so {_CONSEQUENCES[clash]}."
        remedy = "All entries must hold at once. For alternatives, list the values in one `In`."
    severity = Severity.WARNING if clash is Clash.NO_CUSTOM_VALUE else None
    related = [Related(one.span, "conflicts with this") for one in written if one is not blamed]
    yield Finding(span, message, remedy, severity, related)


def _named(culprits: list[Requirement]) -> str:
    return listed((one.described for one in culprits), most=_MOST_NAMED)


def _no_valid_value(pool: Pool, culprits: list[Requirement]) -> tuple[str, str]:
    valid = labels.VALID_VALUES[culprits[0].term.key]
    verb = "allows" if len(culprits) == 1 else "allow"
    message = f"{pool.label} launches nothing: {_named(culprits)} {verb} no valid value."
    return message, f"Allow {listed(map(quoted, valid), 'or')}."


def _no_instance_type(pool: Pool, culprits: list[Requirement]) -> tuple[str, str]:
    is_single = len(culprits) == 1
    hints = ["Correct or remove it." if is_single else "Widen or remove one of them."]
    for one in culprits:
        column = pool.capacity.column_of(one) or ""
        if column in _UNITS:
            hints.append(f"{quoted(one.term.key)} is in {_UNITS[column]}.")
        elif column in labels.NAME_SHAPES and is_single:
            hints.append(f"A value is {labels.NAME_SHAPES[column][1]}.")
        elif one.implied_by and pool.is_provisioner:
            hints.append("A requirement of your own on that key replaces the default.")
    unmet = _named(culprits) + ("" if is_single else " at once")
    message = f"{pool.label} launches nothing: no instance type meets {unmet}."
    return message, " ".join(dict.fromkeys(hints))
