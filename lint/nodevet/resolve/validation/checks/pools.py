"""Requirements, consolidation and static pools."""

from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.values import Sequence, Value
from nodevet.core.wording import counted, quoted
from nodevet.resolve.validation.checks.context import CheckContext, is_set, on_map
from nodevet.resolve.validation.violation import Violation

_GO_INTEGER = regex(r"([+-]?)0*([0-9]{1,19})")


def go_integer(text: str) -> int | None:
    """Read a number as CEL's `int()` does in the API server."""
    match = _GO_INTEGER.fullmatch(text)
    number = int(match[1] + match[2]) if match else None
    return number if number is not None and -(2**63) <= number < 2**63 else None


def _certain_count(values: Value) -> int | None:
    """Count a list. One placeholder may stand for any number of items."""
    if isinstance(values, Sequence):
        return len(values.items) if values.known else None
    return 0 if values.absent else None


def check_needs_values(site: CheckContext) -> Iterator[Violation]:
    operator = site.node.get("operator").string
    if operator in site["operators"] and _certain_count(site.node.get("values")) == 0:
        problem = f"{site.place.name} has the operator {quoted(operator)} but no values"
        help = "List the values, or use `Exists` or `DoesNotExist`."
        yield site.fault(site.place.child("values"), problem, help)


def check_one_integer(site: CheckContext) -> Iterator[Violation]:
    operator = site.node.get("operator").string
    if operator not in site["operators"]:
        return
    values = site.place.child("values")
    wanted = f"`{operator}` takes one whole number that is not negative"
    help = 'Give one number in quotes, as in `values: ["4"]`.'
    if (count := _certain_count(values.node)) not in (None, 1):
        problem = f"{site.place.name} has {counted(count or 0, 'value')}, but {wanted}"
        yield site.fault(values, problem, help)
    elif count and (text := (value := values.items()[0]).node.string) is not None:
        number = go_integer(text)
        if number is None or number < 0:
            yield site.fault(value, f"{value.name} is {value.shown}, but {wanted}", help)


def check_min_values(site: CheckContext) -> Iterator[Violation]:
    least = site.node.get("minValues").integer
    if least is None or site.node.get("operator").string != "In":
        return
    if (count := _certain_count(site.node.get("values"))) and count < least:
        place = site.place.child("minValues")
        problem = f"{place.name} is {least}, but the list has only {counted(count, 'value')}"
        yield site.fault(place, problem, "Lower it, or list more values.")


def check_static_limits(site: CheckContext) -> Iterator[Violation]:
    if is_set(site.place, "replicas"):
        for name, limit in site.place.child("limits").entries():
            if name != "nodes" and not limit.node.unknown:
                problem = f"{limit.name} is set, but a pool with `replicas` can limit only `nodes`"
                yield site.fault_in_name(limit, problem, "Remove this limit, or `replicas`.")


@on_map
def check_beta_consolidation(site: CheckContext) -> Iterator[Violation]:
    policy, delay = site.place.child("consolidationPolicy"), site.place.child("consolidateAfter")
    if policy.node.string == "WhenEmpty" and delay.node.absent:
        problem = f"{policy.name} is `WhenEmpty`, which needs `consolidateAfter`"
        yield site.fault(policy, problem, "Add `consolidateAfter`, such as `30s`.")
    is_underutilized = policy.node.absent or policy.node.string == "WhenUnderutilized"
    if is_underutilized and delay.node.string not in (None, "Never"):
        which = "the default policy" if policy.node.absent else "the policy"
        problem = f"{delay.name} is {delay.shown}, but {which} `WhenUnderutilized` takes no delay"
        help = "Remove it, or set `consolidationPolicy: WhenEmpty`. Only v1 allows both."
        yield site.fault(delay, problem, help)
