"""The instance types, from the reference page and tables of aws/karpenter-provider-aws."""

import re
from pathlib import Path

from tools.refresh.tables import Row, SourceError, git, git_text

_PAGE = "website/content/en/docs/reference/instance-types.md"
_LIMITS = "pkg/providers/instancetype/zz_generated.vpclimits.go"
_BANDWIDTHS = "pkg/providers/instancetype/zz_generated.bandwidth.go"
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


def rebuilt(checkout: Path, before: list[Row]) -> list[Row]:
    """The page shows what a few regions offer one account today, so a type that it drops is kept.

    A type that only the generated tables have gets a row without labels.
    """
    rows = _rows((checkout / _PAGE).read_text(encoding="utf-8"))
    limits = _limits((checkout / _LIMITS).read_text(encoding="utf-8"))
    if not rows or not limits:
        raise SourceError(f"found no instance types in {_LIMITS if rows else _PAGE}")
    commits = git(checkout, "log", "--format=%H", "--diff-filter=AM", "--", _PAGE)
    dropped = {row["name"]: row for row in before if row.get("cpu")}
    for commit in reversed(commits):
        dropped |= _rows(git_text(checkout, "show", f"{commit}:{_PAGE}"))
    rows |= {name: dropped[name] for name in sorted(dropped.keys() - rows.keys())}
    bandwidths = (checkout / _BANDWIDTHS).read_text(encoding="utf-8")
    named = {*limits, *re.findall(r'^\t+"([^"]+)": +[0-9]+,$', bandwidths, re.MULTILINE)}
    rows |= {name: {"name": name} for name in sorted(named - rows.keys())}
    return [row | limits.get(name, {}) for name, row in rows.items()]


def _rows(page: str) -> dict[str, Row]:
    _, *pieces = re.split(r"^### `([^`]+)`$", page, flags=re.MULTILINE)
    return {
        # Older pages lack this label, which Karpenter reads from the name.
        name: {"name": name, "capability_flex": str("-flex" in name).lower()} | _cells(section)
        for name, section in zip(pieces[::2], pieces[1::2], strict=True)
    }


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
