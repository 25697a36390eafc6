from nodevet.api import OS, Finding, Findings, KarpenterObject, Rule, Severity, quantity
from nodevet.api.capacity import MIB, OwnKubelet, own_kubelet, percentage
from nodevet.api.wording import listed, quoted
from nodevet_rules.karpenter._remedies import REPLACES_NODES

RULE = Rule(
    "weak-eviction-thresholds",
    Severity.WARNING,
    "`evictionHard` switches off a kind of eviction",
    joint=True,
)

_LEAST_MIB = 50
_RESOURCES = {"memory.available": "memory", "nodefs.available": "disk space"}


@RULE.on(KarpenterObject)
def check(owner: KarpenterObject) -> Findings:
    kubelet = own_kubelet(owner)
    if kubelet is None or not kubelet.settings.get("evictionHard").pairs():
        return
    if finding := _useless_threshold(owner.label, kubelet) or _lost_signals(owner.label, kubelet):
        yield finding


def _useless_threshold(label: str, kubelet: OwnKubelet) -> Finding | None:
    written = kubelet.settings.get("evictionHard", "memory.available")
    amount = quantity(written)
    if percentage(written) in (0, 100):
        effect = "which switches it off"
    elif amount is not None and amount < _LEAST_MIB * MIB:
        effect = f"which is under {_LEAST_MIB} MiB and leaves kubelet no time to evict"
    else:
        return None
    return Finding(
        written.span,
        f"{label} sets the hard memory eviction threshold to {quoted(written.plain())}, {effect}.",
        f"Use a few hundred mebibytes, written like `500Mi`. {REPLACES_NODES}",
    )


def _lost_signals(label: str, kubelet: OwnKubelet) -> Finding | None:
    node_class = kubelet.node_class
    if node_class is None or kubelet.family not in (OS.AL2, OS.BOTTLEROCKET):
        return None
    hard, soft = kubelet.settings.get("evictionHard"), kubelet.settings.get("evictionSoft")
    lost = [signal for signal in _RESOURCES if hard.get(signal).absent and soft.get(signal).absent]
    if not lost or node_class.user_data_may_mention("eviction", lowered=True):
        return None
    return Finding(
        hard.key_span,
        f"{label} leaves {listed(map(quoted, lost))} out of `evictionHard`, which on "
        f"{kubelet.family} replaces the defaults, so no pod is evicted when a node runs out of "
        f"{listed((_RESOURCES[signal] for signal in lost), 'or')}.",
        "List all of `memory.available`, `nodefs.available` and `nodefs.inodesFree`; the defaults "
        f"are `100Mi`, `10%` and `5%`. {REPLACES_NODES}",
    )
