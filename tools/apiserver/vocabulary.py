"""Values to try: ordinary ones, and ones on either side of a limit."""

from __future__ import annotations

from typing import Any

_DURATIONS = "720h|30m|0s|1h30m|1h30m0s|90s|Never|never|30d|1h30|7dNever|1.5h|1h\n|5|8h|10mh|1m1h"
_QUANTITIES = "1|100|500m|4k|1Gi|1.5Gi|1e3|-1|-1Gi|+2|.5|1GB|1 Gi|1K|\u0663|10%|5.25%|100.5%|101%"
_SIZES = "20Gi|59000Gi|59001Gi|64000G|64001G|17Ti|18Ti|58Ti|Ti|T|64T|65T|0Gi|512Mi"
_IDS = (
    "ami-0a|subnet-0a|sg-0a|cr-0a|pg-0a|my subnet-0a!|ami-|sg-A|cr-0a |pg-|123456789012|12345678901"
)
_SCHEDULES = (
    "@daily|@dailyish|@never|0 9 * * 1|0 9 * *|a\tb c d e|a\u00a0b c d e|a\vb c d e|a b c d e\n"
    "|a b c d \r|x\n0 9 * * 1"
)
_NAMES = (
    "web|tier|a.b|A|a_b|-a|a-|a b|a/b|a/b/c|/a|example.com/team|Example.com/team|é|a..b|a.-|a--"
    "|karpenter.k8s.aws|karpenter.k8s.aws/v1|orphan|foregroundDeletion|v1|a/"
)
_PRICES = "0.25|1.|+0.1|-10%|-100%|-101%|+200%|-.5|10%x"
_NUMBERS = "0|4|+4|-0|-4|007| 4|1_0|4.0|9223372036854775807|9223372036854775808"
_TIMES = (
    "2026-01-02T03:04:05Z|2026-01-02t03:04:05z|2026-01-02T03:04:05.5+01:00|2026-02-30T03:04:05Z"
    "|2026-01-02|2026-01-02T03:04:05|2026-01-02T24:04:05Z|2024-02-29T00:00:60Z"
    "|2026-01-02 03:04:05Z|2026-01-02T03:04:05,5Z"
)
_ALIASES = (
    "al2023@latest|al2@v20240807|bottlerocket@v1.30.0|windows2019@latest|windows2022@v1"
    "|windows2025@latest|windows2022@latest@x|al2023|al2023@|@latest|ubuntu@latest|AL2@latest"
    "|al2@a\nb|al2023@latest\n"
)
_LABELS = (
    "node.kubernetes.io/pool|a.node.kubernetes.io/b|node-role.kubernetes.io/web|notkubernetes.io/a"
    "|kubernetes.io|kops.k8s.io/group|a.k8s.io/b|karpenter.sh/other|karpenter.k8s.aws/other"
    "|karpenter.k8s.aws/instance-tenancy|karpenter.k8s.aws/ec2nodeclass|kubernetes.io/cluster/a"
    "|karpenter.k8s.aws/capacity-reservation-id|karpenter.sh/managed-by|eks:eks-cluster-name"
    "|karpenter.sh/provisioner-name|nodes|cpu|nvidia.com/gpu|memory.available|pid"
)


def _split(*groups: str) -> list[str]:
    return [word for group in groups for word in group.split("|")]


TIMES = _split(_TIMES)
NAMES = ["", *_split(_NAMES), *("a" * size for size in (63, 64, 253, 254))]
KEYS = NAMES + _split(_LABELS)
TEXTS = KEYS + TIMES + _split(_DURATIONS, _QUANTITIES, _SIZES, _IDS, _SCHEDULES, _PRICES, _NUMBERS)
CHOICES = _split("AL2023|Ubuntu|Windows2025|Balanced|WhenUnderutilized|Gte|in|Nope|")
BY_FIELD = {"alias": _split(_ALIASES), "values": _split(_NUMBERS), "key": KEYS}
INTEGERS = [0, 0, 1, 1, 2, 3, 50, 80, -1, 2.0, 2**31, 2**63 - 1]
STRAYS: list[Any] = [
    None,
    True,
    1,
    0.5,
    2**63,
    1e30,
    "",
    "1",
    "true",
    [],
    {},
    ["a"],
    [None],
    {"a": 1},
]

_TEXT = {"type": "string"}
_TEXT_MAP = {"type": "object", "additionalProperties": _TEXT}
_OWNER = dict.fromkeys(("apiVersion", "kind", "name", "uid"), _TEXT)
METADATA = {
    "type": "object",
    "properties": {
        **dict.fromkeys(("name", "generateName", "namespace", "uid"), _TEXT),
        "labels": _TEXT_MAP,
        "annotations": _TEXT_MAP,
        "finalizers": {"type": "array", "items": _TEXT},
        "generation": {"type": "integer"},
        "creationTimestamp": {"type": "string", "format": "date-time"},
        "ownerReferences": {
            "type": "array",
            "items": {
                "type": "object",
                "required": list(_OWNER),
                "properties": _OWNER | {"controller": {"type": "boolean"}},
            },
        },
    },
}
