"""The room on a node, as Karpenter estimates it. User data plays no part in that estimate."""

from math import ceil, floor

from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.units import quantity
from nodevet.core.values import Value
from nodevet.resolve.capacity.kubelet import MIB, Kubelet, percentage
from nodevet.resolve.capacity.table import InstanceType

DEFAULT_EVICTION_MIB = 100
_WINDOWS_PODS = 110
_ARM_RESERVED_MIB = 64
# From which millicore, up to which, and how many ten-thousandths of those are reserved.
_CPU_BANDS = ((0, 1000, 600), (1000, 2000, 100), (2000, 4000, 50), (4000, 2**31, 25))


class Allocatable(NamedTuple):
    """A figure is None if a setting that it needs is unknown."""

    instance_type: InstanceType
    cpu_millis: int | None = None
    memory_mib: int | None = None
    pods: int | None = None


def default_reservation_mib(pods: int) -> int:
    return 255 + 11 * pods


def capacity_mib(instance_type: InstanceType) -> int:
    """Return the memory that is left once the hypervisor and the kernel have taken 7.5%."""
    memory = instance_type.memory_mib - (_ARM_RESERVED_MIB if instance_type.arch == "arm64" else 0)
    return memory * 925 // 1000


def pod_capacity(instance_type: InstanceType, kubelet: Kubelet) -> int | None:
    most, per_core = kubelet.settings.get("maxPods"), kubelet.settings.get("podsPerCore")
    usual = _WINDOWS_PODS if kubelet.family is OS.WINDOWS else instance_type.eni_limit
    pods = usual if most.absent else most.integer
    if pods is None or per_core.absent or kubelet.family is OS.BOTTLEROCKET:
        return pods
    if per_core.integer is None:
        return None
    return min(pods, per_core.integer * instance_type.cpu) if per_core.integer > 0 else pods


def allocatable(
    instance_type: InstanceType, kubelet: Kubelet, *, soft_eviction_counts: bool = False
) -> Allocatable:
    pods = pod_capacity(instance_type, kubelet)
    follows_pods = kubelet.family in (OS.BOTTLEROCKET, OS.WINDOWS)
    reserved_for = pods if follows_pods else instance_type.eni_limit
    usual = None if reserved_for is None else default_reservation_mib(reserved_for) * MIB
    capacity = capacity_mib(instance_type) * MIB
    fields = ("evictionHard", "evictionSoft") if soft_eviction_counts else ("evictionHard",)
    memory = _remainder(
        capacity,
        kubelet.reserved("kubeReserved", "memory", usual),
        kubelet.reserved("systemReserved", "memory"),
        _threshold([kubelet.settings.get(one, "memory.available") for one in fields], capacity),
    )
    cores = _remainder(
        instance_type.cpu,
        kubelet.reserved("kubeReserved", "cpu", _default_millicores(instance_type.cpu) / 1000),
        kubelet.reserved("systemReserved", "cpu"),
    )
    millis = None if cores is None else round(cores * 1000)
    mib = None if memory is None else floor(memory / MIB)
    return Allocatable(instance_type, millis, mib, pods)


def _default_millicores(cpu: int) -> int:
    bands = ((min(cpu * 1000, end) - start, share) for start, end, share in _CPU_BANDS)
    return sum(max(0, millis) * share // 10_000 for millis, share in bands)


def _threshold(signals: list[Value], capacity: int) -> float | None:
    amounts = []
    for signal in (one for one in signals if not one.absent):
        share = percentage(signal)
        amount = quantity(signal) if share is None else ceil(capacity * (share % 100) / 100)
        if amount is None:
            return None
        amounts.append(amount)
    return max(amounts, default=DEFAULT_EVICTION_MIB * MIB)


def _remainder(whole: float, *parts: float | None) -> float | None:
    known = [part for part in parts if part is not None]
    return max(0, whole - sum(known)) if len(known) == len(parts) else None
