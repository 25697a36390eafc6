from nodevet.api import OS, Finding, Findings, KarpenterObject, Rule, Severity
from nodevet.api.capacity import MIB, OwnKubelet, allocatable, own_kubelet
from nodevet_rules.karpenter._remedies import REPLACES_NODES

RULE = Rule(
    "insufficient-reserved-memory",
    Severity.WARNING,
    "Pods can take the memory that kubelet and containerd need",
    joint=True,
)

_PODS_ON_A_LARGE = 29
_SET_IN_USER_DATA = r"kube-?reserved|system-?reserved|eviction-?hard"


@RULE.on(KarpenterObject)
def check(owner: KarpenterObject) -> Findings:
    kubelet = own_kubelet(owner)
    if kubelet is None or (kubelet.node_class and kubelet.family in (None, OS.WINDOWS)):
        return
    is_set = kubelet.settings.get("kubeReserved", "memory").present
    if finding := (_too_little if is_set else _only_defaults)(owner.label, kubelet):
        yield finding


def _too_little(label: str, kubelet: OwnKubelet) -> Finding | None:
    most = kubelet.settings.get("maxPods")
    pods = _PODS_ON_A_LARGE if most.absent else most.integer
    kube, system = (kubelet.reserved(one, "memory") for one in ("kubeReserved", "systemReserved"))
    if pods is None or kube is None or system is None:
        return None
    need, reserved = allocatable.default_reservation_mib(pods), (kube + system) / MIB
    if reserved >= need:
        return None
    amount = f"{int(reserved):,} MiB" if reserved >= 1 else "less than 1 MiB"
    node = f"the {pods} pods of a `large` instance" if most.absent else f"{pods} pods"
    units = " Mind the unit: `Mi` is mebibytes, `m` thousandths of a byte." if kube < MIB else ""
    return Finding(
        kubelet.settings.get("kubeReserved", "memory").span,
        f"{label} reserves {amount} for kubelet and the system, where {node} call for "
        f"{need:,} MiB, so a full node can hang before it evicts a pod.",
        f"Raise it to at least `{need}Mi`, or remove it: it replaces the AMI's own reservation."
        f"{units} {REPLACES_NODES}",
        None if reserved < need / 2 else Severity.NOTE,
    )


def _only_defaults(label: str, kubelet: OwnKubelet) -> Finding | None:
    settings, node_class = kubelet.settings, kubelet.node_class
    margins = (
        *(settings.get(field, "memory") for field in ("kubeReserved", "systemReserved")),
        *(settings.get(field, "memory.available") for field in ("evictionHard", "evictionSoft")),
    )
    if node_class is None or not all(margin.absent for margin in margins):
        return None
    if node_class.user_data_may_mention(_SET_IN_USER_DATA, lowered=True):
        return None
    is_fixed = kubelet.family in (OS.AL2, OS.AL2023) and settings.get("maxPods").present
    return Finding(
        settings.key_span,
        f"{label} sets no memory reservation or eviction threshold, so eviction starts only "
        f"{allocatable.DEFAULT_EVICTION_MIB} MiB before a node runs out"
        + (", and the AMI's reservation does not grow with `maxPods`." if is_fixed else "."),
        "Set `evictionHard` with a `memory.available` of a few hundred Mi, and keep "
        f"`nodefs.available` and `nodefs.inodesFree` in it. {REPLACES_NODES}",
        Severity.NOTE,
    )
