from nodevet.api import OS, Finding, Findings, KarpenterObject, Pool, Related, Rule, Severity
from nodevet.api.capacity import OwnKubelet, allocatable, own_kubelet
from nodevet_rules.karpenter._remedies import REPLACES_NODES

RULE = Rule(
    "unsafe-max-pods", Severity.WARNING, "`maxPods` does not suit the nodes that get it", joint=True
)


@RULE.on(KarpenterObject)
def check(owner: KarpenterObject) -> Findings:
    kubelet = own_kubelet(owner)
    pods = kubelet.settings.get("maxPods").integer if kubelet else None
    if kubelet is None or pods is None:
        return
    if pods == 0:
        yield Finding(
            kubelet.settings.get("maxPods").span,
            f"{owner.label} sets `maxPods` to 0, so no pod fits on any node.",
            f"Remove the field to get the default. {REPLACES_NODES}",
            Severity.ERROR,
        )
        return
    pools = list(filter(_names_its_sizes, kubelet.pools))
    starved = _starves_memory(owner, kubelet, pods, pools)
    if finding := starved or _lacks_addresses(owner, kubelet, pools):
        yield finding


def _names_its_sizes(pool: Pool) -> bool:
    capacity = pool.capacity
    return capacity.exact and not capacity.conflict and bool(capacity.naming("name", "size"))


def _starves_memory(
    owner: KarpenterObject, kubelet: OwnKubelet, pods: int, pools: list[Pool]
) -> Finding | None:
    node_class, reserved = kubelet.node_class, allocatable.default_reservation_mib(pods)
    if node_class is None or kubelet.family is not OS.BOTTLEROCKET:
        return None
    is_default = kubelet.settings.get("kubeReserved", "memory").absent
    if not is_default or node_class.user_data_may_mention("kube-reserved"):
        return None
    for pool in pools:
        smallest = pool.capacity.launchable.smallest
        if smallest and reserved > smallest.memory_mib / 2:
            return Finding(
                kubelet.settings.get("maxPods").span,
                f"{owner.label} sets `maxPods` to {pods}, for which Bottlerocket reserves "
                f"{reserved:,} MiB, and `{smallest.name}` has only {smallest.memory_mib:,} MiB.",
                f"Lower or remove `maxPods`, or allow only larger types. {REPLACES_NODES}",
                related=[Related(pool.span, f"this pool allows {smallest.name}")],
            )
    return None


def _lacks_addresses(
    owner: KarpenterObject, kubelet: OwnKubelet, pools: list[Pool]
) -> Finding | None:
    if kubelet.node_class and not kubelet.node_class.spec.get("ipPrefixCount").absent:
        return None
    for pool in pools:
        for one in pool.capacity.launchable:
            pods = allocatable.pod_capacity(one, kubelet)
            if pods is None or pods <= one.eni_limit:
                continue
            if owner.deployment.scan.has_more_pod_addresses:
                return None
            return Finding(
                kubelet.settings.get("maxPods").span,
                f"{owner.label} lets {pods} pods onto `{one.name}`, which has addresses for "
                f"{one.eni_limit}, so without prefix delegation the rest never start.",
                "Turn on prefix delegation in the VPC CNI. Or lower or remove `maxPods`, which "
                "replaces nodes.",
                Severity.NOTE,
                [Related(pool.span, f"this pool allows {one.name}")],
            )
    return None
