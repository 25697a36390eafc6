"""The instance types that a pool or node group can launch."""

from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.values import Plain
from nodevet.expand.model import NodeGroup
from nodevet.resolve.capacity.allocatable import Allocatable
from nodevet.resolve.capacity.kubelet import MIB
from nodevet.resolve.capacity.labels import CAPACITY_TYPE
from nodevet.resolve.capacity.table import InstanceSet
from nodevet.resolve.nodes.facts import Fact, Source
from nodevet.resolve.pools import Pool


class Smallest(NamedTuple):
    """The type with the least memory. Memory is in bytes, and CPU in cores."""

    name: Fact
    cpu: Fact
    memory: Fact
    allocatable_cpu: Fact
    allocatable_memory: Fact
    pods: Fact


class Instances(NamedTuple):
    total: Fact
    names: Fact
    architectures: Fact
    capacity_types: Fact
    smallest: Smallest


def instances_of_pool(pool: Pool) -> Instances:
    capacity = pool.capacity
    span = pool.node_spec.get("requirements").key_span
    bought = Fact([*capacity.capacity_types], Source.FILE, span)
    terms = capacity.on(CAPACITY_TYPE)
    if not capacity.all_keys_known or any(one.term.allowed is None for one in terms):
        bought = bought.doubted("a requirement is unknown")
    if capacity.prefix is None:
        return _unknown("its class is not known to be EC2's", span, bought)
    doubt = "" if capacity.bounded else "it may name types that the data lacks"
    doubt = "a requirement is unknown" if capacity.narrowable else doubt
    why = "the class or a kubelet setting is unknown"
    found = _instances(capacity.launchable, capacity.smallest, span, doubt, bought, why)
    return found if capacity.narrowable else _including(found, capacity.launchable)


def instances_of_group(group: NodeGroup) -> Instances:
    bought = Fact.unknown("not read for node groups")
    if not group.instance_types:
        return _unknown("none is in sight", None, bought)
    names = {node.string for node in group.instance_types}
    types = InstanceSet.everything().having("name", *names)
    doubt = "" if len(types) == len(names) else "a type is a placeholder, or not in the data"
    smallest = Allocatable(types.smallest) if types.smallest else None
    span = group.instance_types[0].span
    found = _instances(types, smallest, span, doubt, bought, "estimated only for Karpenter")
    found = _including(found, types)
    if None in names or not doubt:
        return found
    written: list[Plain] = [*sorted(filter(None, names))]  # only their sizes are unknown
    total = Fact(len(written), Source.FILE, span, f"{len(written):,}")
    return found._replace(total=total, names=Fact(written, Source.FILE, span))


def _including(found: Instances, types: InstanceSet) -> Instances:
    """These types can launch, whatever else can."""
    if found.names.value is not None or types.smallest is None:
        return found
    memory = found.smallest.memory._replace(part=types.smallest.memory_mib * MIB)
    return found._replace(
        names=found.names._replace(part=[*types.names]),
        architectures=found.architectures._replace(part=[*sorted(types.values("arch"))]),
        smallest=found.smallest._replace(memory=memory),
    )


def _unknown(why: str, span: Span | None, bought: Fact) -> Instances:
    fact = Fact.unknown(why, span)
    return Instances(fact, fact, fact, bought, Smallest(*[fact] * len(Smallest._fields)))


def _instances(
    types: InstanceSet,
    smallest: Allocatable | None,
    span: Span,
    doubt: str,
    bought: Fact,
    why_no_estimate: str,
) -> Instances:
    def fact(value: Plain, text: str = "") -> Fact:
        if value is None:
            return Fact.unknown(why_no_estimate)
        known = Fact(value, Source.FILE, span, text)
        return known.doubted(doubt) if doubt else known

    def memory(mib: int | None) -> Fact:
        return fact(None) if mib is None else fact(mib * MIB, _size(mib))

    if smallest is None:
        nothing = _unknown(doubt or "no type matches", span, bought)
        return nothing if doubt else Instances(fact(0), fact([]), fact([]), *nothing[3:])
    kind, millis, mib, pods = smallest
    cores = None if millis is None else millis / 1000
    size = fact(kind.cpu), memory(kind.memory_mib)
    room = fact(cores, f"{millis}m"), memory(mib), fact(pods)
    total, names = fact(len(types), f"{len(types):,}"), fact([*types.names])
    architectures = fact([*sorted(types.values("arch"))])
    return Instances(total, names, architectures, bought, Smallest(fact(kind.name), *size, *room))


def _size(mib: int) -> str:
    return f"{mib / 1024:g} GiB" if mib and mib % 512 == 0 else f"{mib:,} MiB"
