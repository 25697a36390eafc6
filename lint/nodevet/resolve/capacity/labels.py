"""The node labels that Karpenter understands, and how their values are spelled."""

import re
from functools import lru_cache

from nodevet.core.spelling import is_label_value

ARCH = "kubernetes.io/arch"
CAPACITY_TYPE = "karpenter.sh/capacity-type"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
NODE_OS = "kubernetes.io/os"
REGION = "topology.kubernetes.io/region"
ZONE = "topology.kubernetes.io/zone"
ZONE_ID = "topology.k8s.aws/zone-id"
PLACEMENT = (ZONE, REGION, ZONE_ID)

EC2_PREFIX = "karpenter.k8s.aws/instance-"
AUTO_MODE_PREFIX = "eks.amazonaws.com/instance-"

VALID_VALUES = {
    CAPACITY_TYPE: ("spot", "on-demand", "reserved"),
    ARCH: ("amd64", "arm64"),
    NODE_OS: ("linux", "windows"),
    EC2_PREFIX + "tenancy": ("default", "dedicated"),
}
ALIASES = {
    "beta.kubernetes.io/arch": ARCH,
    "beta.kubernetes.io/os": NODE_OS,
    "beta.kubernetes.io/instance-type": INSTANCE_TYPE,
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    "failure-domain.beta.kubernetes.io/region": REGION,
    "topology.ebs.csi.aws.com/zone": ZONE,
}
# What follows a provider's prefix. With `_` for `-`, each is a column of the table.
INSTANCE_LABELS = (
    *("category", "family", "generation", "size", "memory", "hypervisor", "capability-flex"),
    *("cpu", "cpu-manufacturer", "cpu-sustained-clock-speed-mhz"),
    *("encryption-in-transit-supported", "local-nvme", "network-bandwidth", "ebs-bandwidth"),
    *("gpu-name", "gpu-manufacturer", "gpu-count", "gpu-memory"),
    *("accelerator-name", "accelerator-manufacturer", "accelerator-count"),
)
TINY_SIZES = ("nano", "micro")

_FAMILY = r"(?=[a-z-]+[0-9])[a-z0-9-]+"
_SIZE = r"[a-z0-9-]+"
_PRODUCT = (r"[a-z0-9._-]+", "in lower case, with `-` for a space")
# The columns that hold names, of which AWS makes new ones: a pattern, and its description.
NAME_SHAPES = {
    "name": (rf"{_FAMILY}\.{_SIZE}", "a family, a dot and a size, in lower case: `m6i.large`"),
    "family": (_FAMILY, "what precedes the dot, in lower case: `m6i`"),
    "category": (r"[a-z-]+", "the letters before the generation, in lower case: `m`"),
    "size": (_SIZE, "what follows the dot, in lower case: `large`"),
    "gpu_name": _PRODUCT,
    "accelerator_name": _PRODUCT,
}

_REGION = r"[a-z]{2,4}(?:-[a-z]{3,})?-(?:north|south|east|west|central)(?:east|west)?-[0-9]{1,2}"
# What is surely a value of one key or column, and so is none of another's in any later release.
_UNMISTAKABLE = {
    ZONE: (rf"{_REGION}(?:[a-z]|-[a-z0-9-]+)", "a zone"),
    REGION: (_REGION, "a region"),
    ZONE_ID: (r"[a-z]{3,6}[0-9]-(?:[a-z0-9]+-)*(?:az|wlz)[0-9]+", "a zone id"),
    CAPACITY_TYPE: (r"spot|on-demand|reserved", "a capacity type"),
    ARCH: (r"amd64|arm64|aarch64|x86_64", "an architecture"),
    NODE_OS: (r"linux|windows", "an operating system"),
    "size": (r"nano|micro|small|medium|large|[0-9]*xlarge|metal(?:-[0-9]+xl)?", "a size"),
    "name": (rf"{_FAMILY}\.(?:[a-z]+|[0-9]*xlarge|metal-[0-9]+xl)", "an instance type"),
}
# No size is only a number or a letter, or is spelt like a family.
_NO_SIZE = r"[0-9]+|[a-z]|(?!metal)[a-z]{1,3}[0-9].*"
_CATEGORY_AND_GENERATION = r"([a-z]+)(?:-[0-9]+tb)?([0-9]+)"


@lru_cache(maxsize=1024)
def column_of(key: str, prefix: str | None) -> str | None:
    """Return the column that a key selects on. `prefix` is None where the table does not apply."""
    if prefix is None:
        return None
    if key.startswith(prefix) and (label := key.removeprefix(prefix)) in INSTANCE_LABELS:
        return label.replace("-", "_")
    return {INSTANCE_TYPE: "name", ARCH: "arch"}.get(key)


@lru_cache(maxsize=4096)
def is_well_formed(column: str, value: str) -> bool:
    """Whether some instance type, be it a future one, could have this value in a name column."""
    if not is_label_value(value) or mistaken_for(column, value):
        return False
    if column == "size" and re.fullmatch(_NO_SIZE, value):
        return False
    return re.fullmatch(NAME_SHAPES[column][0], value) is not None


def mistaken_for(place: str, value: str) -> str | None:
    """Say what a value is, as in "a zone", if it belongs to another key or column than `place`."""
    others = (kind for home, kind in _UNMISTAKABLE.items() if home != place)
    return next((what for shape, what in others if re.fullmatch(shape, value)), None)


def spelt_by(column: str, value: str) -> dict[str, str]:
    """Return the columns that a type's name, or a family's, gives away."""
    spelt = {column: value}
    if column == "name":
        spelt["family"], _, spelt["size"] = value.partition(".")
    if family := spelt.get("family"):
        spelt["capability_flex"] = str("-flex" in family).lower()
        if match := re.match(_CATEGORY_AND_GENERATION, family):
            spelt["category"], spelt["generation"] = match.groups()
    return spelt
