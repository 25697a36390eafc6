"""Instance types that are known to exist, but whose labels the table lacks.

Only what a name says is certain. The rest is a generous guess from the type's nearest kin, and
serves only to withhold a finding.
"""

import re
from collections.abc import Mapping
from functools import cache
from math import ceil, floor

from nodevet.core.records import NamedTuple
from nodevet.resolve.capacity import labels
from nodevet.resolve.capacity.allowed import ANYTHING, Allowed
from nodevet.resolve.capacity.table import InstanceSet, InstanceType, names_without_labels

_GROW_WITH_SIZE = (
    *("cpu", "memory", "local_nvme", "network_bandwidth", "ebs_bandwidth"),
    *("gpu_count", "accelerator_count"),
)
_SLACK = 2  # how far a figure may be from its kin's, once scaled


class UnlistedType(NamedTuple):
    name: str
    possible: dict[str, Allowed]  # by column; no value if it lacks the label

    def may_meet(self, wanted: Mapping[str, Allowed]) -> bool:
        pairs = ((self.possible[column], allowed) for column, allowed in wanted.items())
        return all(own & allowed if own else allowed.admits_absence for own, allowed in pairs)

    def least(self, column: str) -> float:
        figures = self.possible[column]
        return min(map(int, figures.only)) if figures.only else figures.low


def unlisted_meeting(wanted: Mapping[str, Allowed]) -> list[UnlistedType]:
    """`wanted` is by column. A name comes once for each guess that fits."""
    return [one for one in _guesses() if one.may_meet(wanted)]


@cache
def _guesses() -> list[UnlistedType]:
    return [UnlistedType(name, one) for name in names_without_labels() for one in _guessed(name)]


def _guessed(name: str) -> list[dict[str, Allowed]]:
    """A type with no kin, such as a Mac, is one that Karpenter does not launch."""
    spelt, everything = labels.spelt_by("name", name), InstanceSet.everything()
    family = everything.having("family", spelt["family"], spelt["family"].removesuffix("-flex"))
    kin = family or everything.having("category", spelt.get("category", "")).having(
        "generation", spelt.get("generation", "")
    )
    models = kin.having("size", spelt["size"]) or kin.where("size", lambda size: _weight(size) > 0)
    named = {column: Allowed.of(value) for column, value in spelt.items()}
    guesses = [_scaled(model, spelt["size"]) | named for model in models]
    if family:
        return guesses
    # A family of its own may have another processor, as `p6e-gb200` has.
    on_arm = {"arch": Allowed.of("arm64"), "cpu_manufacturer": Allowed.of("aws", "nvidia")}
    on_arm |= {"cpu_sustained_clock_speed_mhz": ANYTHING}
    return guesses + [one | on_arm for one in guesses]


def _scaled(model: InstanceType, size: str) -> dict[str, Allowed]:
    cells = model.cells
    possible = {column: Allowed.of(*filter(None, [cell])) for column, cell in cells.items()}
    possible["hypervisor"] = Allowed.of("" if size.startswith("metal") else "nitro")
    if size == cells["size"]:
        return possible
    ratio = _weight(size) / _weight(cells["size"]) or 1
    for column in filter(cells.get, _GROW_WITH_SIZE):
        figure = int(cells[column]) * ratio
        possible[column] = Allowed(low=floor(figure / _SLACK), high=ceil(figure * _SLACK))
    return possible


def _weight(size: str) -> int:
    """Return 1 for `xlarge` and 12 for `12xlarge`; 0 for a size with no such number."""
    match = re.fullmatch(r"([0-9]*)xlarge", size)
    return int(match[1] or 1) if match else 0
