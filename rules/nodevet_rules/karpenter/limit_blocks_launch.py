from nodevet.api import Finding, Findings, Pool, Rule, Severity, Value, quantity
from nodevet.api.capacity import MIB, Capacity, allocatable
from nodevet.api.wording import counted, quoted

RULE = Rule(
    "limit-blocks-launch", Severity.ERROR, "A limit is below a pool's smallest instance", joint=True
)

_LEAST_MEMORY = 512 * MIB


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    for resource, excess in (("memory", _memory_excess), ("cpu", _cpu_excess)):
        written = pool.limits.get(resource)
        limit = quantity(written)
        if limit is not None and limit > 0 and (reason := excess(limit, pool.capacity)):
            yield _finding(pool, resource, written, reason)
            return


def _memory_excess(limit: float, capacity: Capacity) -> str | None:
    if limit < _LEAST_MEMORY:
        amount = f"{limit / MIB:.0f} MiB" if limit >= MIB else f"{limit:,.10g} bytes"
        return f"is {amount}, less than any instance has"
    candidates = capacity.candidates
    by_arch = (candidates.having("arch", arch).smallest for arch in candidates.values("arch"))
    smallest = min(filter(None, by_arch), key=allocatable.capacity_mib, default=None)
    if smallest is None or limit >= (mib := allocatable.capacity_mib(smallest)) * MIB:
        return None
    if _may_have_smaller(capacity, "memory", limit / MIB * smallest.memory_mib / mib):
        return None
    return f"is below the {mib:,} MiB of its smallest type, `{smallest.name}`"


def _cpu_excess(limit: float, capacity: Capacity) -> str | None:
    candidates = capacity.candidates
    fewest = min(candidates.values("cpu"), key=int, default=None)
    smallest = candidates.having("cpu", fewest).smallest
    if smallest is None or limit >= smallest.cpu or _may_have_smaller(capacity, "cpu", limit):
        return None
    return f"is below the {counted(smallest.cpu, 'vCPU')} of its smallest type, `{smallest.name}`"


def _may_have_smaller(capacity: Capacity, column: str, limit: float) -> bool:
    return not capacity.bounded or any(one.least(column) <= limit for one in capacity.unlisted)


def _finding(pool: Pool, resource: str, written: Value, reason: str) -> Finding:
    unit = " Give memory a unit, as in `1000Gi`." if resource == "memory" else ""
    return Finding(
        written.span,
        f"{pool.label} launches nothing: its {resource} limit of {quoted(written.plain())} "
        f"{reason}.",
        f"Raise it: a limit caps the total of all the pool's nodes.{unit}",
    )
