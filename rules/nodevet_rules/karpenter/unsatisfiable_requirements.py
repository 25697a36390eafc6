from nodevet.api import Finding, Findings, Pool, Related, Rule, Severity
from nodevet.api.capacity import Clash, Requirement, labels
from nodevet.api.schema import newest_minor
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
    severity = Severity.WARNING if clash is Clash.NO_CUSTOM_VALUE else None
    if clash is Clash.NO_VALID_VALUE:
        message, remedy = _no_valid_value(pool, culprits)
        span = blamed.values[0].span if blamed.values else span
        if _may_be_new(pool, blamed):
            message = f"Unless Karpenter {pool.karpenter} has added one, {message}"
            severity = Severity.WARNING
    elif clash is Clash.MISPLACED_VALUES:
        message, remedy = _misplaced(pool, blamed)
        span = blamed.values[0].span
    elif clash is Clash.NO_INSTANCE_TYPE:
        message, remedy = _no_instance_type(pool, culprits)
    else:
        message = f"In {pool.label}, {_named(culprits)} leave no value, so {_CONSEQUENCES[clash]}."
        remedy = "All entries must hold at once. For alternatives, list the values in one `In`."
    related = [Related(one.span, "conflicts with this") for one in written if one is not blamed]
    yield Finding(span, message, remedy, severity, related)


def _named(culprits: list[Requirement]) -> str:
    return listed((one.described for one in culprits), most=_MOST_NAMED)


def _may_be_new(pool: Pool, culprit: Requirement) -> bool:
    """Whether it lists a value that a Karpenter newer than this nodevet may know."""
    key, operator, values, _ = culprit.term
    is_newer = pool.karpenter is not None and pool.karpenter.minor > newest_minor()
    if not is_newer or operator != "In" or key in (labels.ARCH, labels.NODE_OS):
        return False
    new = set(values).difference(labels.VALID_VALUES[key])
    return any(not labels.mistaken_for(key, value) for value in new)


def _no_valid_value(pool: Pool, culprits: list[Requirement]) -> tuple[str, str]:
    valid = labels.VALID_VALUES[culprits[0].term.key]
    verb = "allows" if len(culprits) == 1 else "allow"
    message = f"{pool.label} launches nothing: {_named(culprits)} {verb} no valid value."
    return message, f"Allow {listed(map(quoted, valid), 'or')}."


def _misplaced(pool: Pool, culprit: Requirement) -> tuple[str, str]:
    value, column = culprit.term.values[0], pool.capacity.column_of(culprit)
    what = labels.mistaken_for(column or culprit.term.key, value)
    message = f"{pool.label} launches nothing: no node can meet {culprit.described}"
    shape = f" A value of this one is {labels.NAME_SHAPES[column][1]}." if column else ""
    return f"{message}, as {quoted(value)} is {what}.", f"Use the key for {what}.{shape}"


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
