"""The Kubernetes versions that each release of Karpenter supports."""

from nodevet.core.facts import bundled_json
from nodevet.core.records import NamedTuple
from nodevet.core.versions import Version

_TABLE = "facts/karpenter-compatibility.json"


class Support(NamedTuple):
    since: Version  # the first Karpenter release with this range
    oldest: Version
    newest: Version

    def includes(self, kubernetes: Version) -> bool:
        return self.oldest.minor <= kubernetes.minor <= self.newest.minor


class Incompatibility(NamedTuple):
    supported: Support
    panics: bool
    first_fit: Version | None  # the oldest Karpenter release that supports the cluster


def incompatibility(karpenter: Version, kubernetes: Version) -> Incompatibility | None:
    """None if the two fit, and if the table cannot tell."""
    table = bundled_json(_TABLE)
    ranges = [
        Support(*map(_version, (row["karpenter_from"], *row["kubernetes"])))
        for row in table["ranges"]
    ]
    own = next((one for one in reversed(ranges) if one.since.numbers <= karpenter.numbers), None)
    newest = _version(table["newest_karpenter"]).minor
    if own is None or own.includes(kubernetes) or karpenter.minor > newest:
        return None
    if karpenter.minor == newest and kubernetes.minor > own.newest.minor:
        return None  # a later patch release may have added it
    first_fit = next((one.since for one in ranges if one.includes(kubernetes)), None)
    return Incompatibility(own, str(karpenter) in table["panic_when_incompatible"], first_fit)


def _version(written: str) -> Version:
    return Version(tuple(map(int, written.split("."))))
