"""The instance types, from the reference page and ENI limits of aws/karpenter-provider-aws."""

import re
from pathlib import Path

from tools.refresh.tables import Row, SourceError

_PAGE = "website/content/en/docs/reference/instance-types.md"
_LIMITS = "pkg/providers/instancetype/zz_generated.vpclimits.go"
_LABEL_PREFIX = "karpenter.k8s.aws/instance-"
_COLUMNS = {
    "kubernetes.io/arch": "arch",
    "kubernetes.io/os": "os",
    "pods": "allocatable_pods",
    "nvidia.com/gpu": "nvidia_gpu",
    "amd.com/gpu": "amd_gpu",
    "aws.amazon.com/neuron": "neuron",
    "aws.amazon.com/neuroncore": "neuroncore",
    "vpc.amazonaws.com/efa": "efa",
    "vpc.amazonaws.com/pod-eni": "pod_eni",
}
_QUANTITIES = {
    "cpu": ("allocatable_cpu_m", {"m": 1, "": 1000}),
    "memory": ("allocatable_memory_mib", {"Mi": 1, "Gi": 1024}),
}


def rebuilt(checkout: Path, _before: list[Row]) -> list[Row]:
    page = (checkout / _PAGE).read_text(encoding="utf-8")
    limits = _limits((checkout / _LIMITS).read_text(encoding="utf-8"))
    _, *pieces = re.split(r"^### `([^`]+)`$", page, flags=re.MULTILINE)
    if not pieces or not limits:
        raise SourceError(f"found no instance types in {_LIMITS if pieces else _PAGE}")
    sections = zip(pieces[::2], pieces[1::2], strict=True)
    return [{"name": name} | _cells(section) | limits.get(name, {}) for name, section in sections]


def _cells(section: str) -> Row:
    row = {}
    for key, value in re.findall(r"^ *\|([^|]+)\|([^|]*)\|$", section, re.MULTILINE):
        if key.startswith(_LABEL_PREFIX):
            row[key.removeprefix(_LABEL_PREFIX).replace("-", "_")] = value
        elif key in _COLUMNS:
            row[_COLUMNS[key]] = value
        elif key in _QUANTITIES:
            column, factors = _QUANTITIES[key]
            amount = re.fullmatch(r"([0-9]+)(.*)", value)
            if amount is None or amount[2] not in factors:
                raise SourceError(f"{_PAGE} has the unknown {key} quantity {value}")
            row[column] = str(int(amount[1]) * factors[amount[2]])
    return row


def _limits(source: str) -> dict[str, Row]:
    limits = {}
    for name, body in re.findall(r'^\t"([^"]+)": \{$(.*?)^\t\},', source, re.MULTILINE | re.DOTALL):
        fields = dict(re.findall(r"^\t\t(\w+): +(\w+),", body, re.MULTILINE))
        cards = re.findall(r"MaximumNetworkInterfaces: +([0-9]+)", body)
        limits[name] = {
            "enis": fields["Interface"],
            "default_card_enis": cards[int(fields["DefaultNetworkCardIndex"])] if cards else "",
            "ipv4_per_eni": fields["IPv4PerInterface"],
            "bare_metal": fields["IsBareMetal"],
        }
    return limits
