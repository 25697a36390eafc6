"""For rules about what a pool launches: instance types, kubelet settings and disks."""

from nodevet.core.spelling import is_label_key, is_label_value
from nodevet.resolve.capacity import labels
from nodevet.resolve.capacity.allocatable import (
    DEFAULT_EVICTION_MIB,
    Allocatable,
    capacity_mib,
    default_reservation_mib,
    pod_capacity,
)
from nodevet.resolve.capacity.kubelet import MIB, Kubelet, percentage
from nodevet.resolve.capacity.overlap import overlaps
from nodevet.resolve.capacity.ownership import own_kubelet
from nodevet.resolve.capacity.pool import Capacity, Conflict
from nodevet.resolve.capacity.requirements import Requirement
from nodevet.resolve.capacity.solver import Clash
from nodevet.resolve.capacity.table import InstanceSet, InstanceType
from nodevet.resolve.volumes import Volume, Volumes

__all__ = [
    "DEFAULT_EVICTION_MIB",
    "MIB",
    "Allocatable",
    "Capacity",
    "Clash",
    "Conflict",
    "InstanceSet",
    "InstanceType",
    "Kubelet",
    "Requirement",
    "Volume",
    "Volumes",
    "capacity_mib",
    "default_reservation_mib",
    "is_label_key",
    "is_label_value",
    "labels",
    "overlaps",
    "own_kubelet",
    "percentage",
    "pod_capacity",
]
