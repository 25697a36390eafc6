"""Which object makes a node's kubelet settings, so that they are reported on once."""

from nodevet.core.values import Value
from nodevet.resolve.capacity.kubelet import Kubelet
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool, Provider


class OwnKubelet(Kubelet):
    def __init__(self, settings: Value, node_class: NodeClass | None, pools: list[Pool]) -> None:
        super().__init__(settings, node_class.kubelet_family if node_class else None)
        self.node_class = node_class  # None: it is out of sight
        self.pools = pools  # those known to get these settings


def own_kubelet(owner: KarpenterObject) -> OwnKubelet | None:
    """Return the settings of a v1 class or of an older EC2 pool; None for any other object."""
    if isinstance(owner, Pool) and owner.has_own_kubelet and owner.provider is Provider.EC2:
        return OwnKubelet(owner.kubelet, owner.node_class, [owner])
    if not isinstance(owner, NodeClass):
        return None
    if owner.version != "v1" and not (owner.version is None and owner.kubelet.present):
        return None
    return OwnKubelet(owner.kubelet, owner, [one for one in owner.pools if not one.has_own_kubelet])
