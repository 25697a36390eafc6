"""Which changes to a class make Karpenter replace the nodes of its pools."""

from collections.abc import Iterator

from nodevet.core.wording import quoted
from nodevet.describe.diff.causes import hash_causes, label_of
from nodevet.describe.diff.model import Cause
from nodevet.describe.diff.selectors import SELECTORS, selector_causes
from nodevet.describe.diff.stored import Stored
from nodevet.describe.diff.values import StoredValue
from nodevet.resolve.capacity.changes import Extent
from nodevet.resolve.classes import NodeClass

_NOT_HASHED = (*SELECTORS, "ipPrefixCount", "launchTemplate")


def class_causes(old: Stored[NodeClass], new: Stored[NodeClass]) -> list[Cause]:
    was, now = _hashed(old), _hashed(new)
    if old.object.version != new.object.version:  # the conversion moves and fills in these
        moved = ["kubelet", *["metadataOptions"] * now.get("metadataOptions").node.absent]
        was, now = was.without(*moved), now.without(*moved)
    causes = [*selector_causes(old, new), *hash_causes(new.object, was, now, "spec")]
    return [*_family(old, new), *causes]


def cluster_upgrade(old: NodeClass, new: NodeClass) -> Iterator[Cause]:
    """An alias means another image once the control plane has another minor version."""
    was, now = old.kubernetes, new.kubernetes
    if was and now and was.minor != now.minor and (new.alias or new.takes_default_image):
        change = f"follows the cluster, which goes from Kubernetes {was} to {now}"
        span = now.inferred_from or new.ami_selector.key_span
        yield Cause(Extent.ALL, label_of(new), "spec.amiSelectorTerms", change, span)


def _hashed(node_class: Stored[NodeClass]) -> StoredValue:
    return node_class.spec.without(*_NOT_HASHED, "amiFamily")


def _family(old: Stored[NodeClass], new: Stored[NodeClass]) -> Iterator[Cause]:
    """It is hashed as it takes effect, be it written or taken from an alias."""
    was, now = _family_name(old.object), _family_name(new.object)
    written = [one.spec.get("amiFamily") for one in (old, new)]
    if was is None or now is None:
        yield from hash_causes(new.object, written[0], written[1], "spec", "amiFamily")
    elif was.lower() != now.lower():
        alias = new.object.alias
        place = alias.node if alias and written[1].node.absent else written[1].node
        change = f"changes from {quoted(was)} to {quoted(now)}"
        yield Cause(Extent.ALL, label_of(new.object), "spec.amiFamily", change, place.span)


def _family_name(node_class: NodeClass) -> str | None:
    written, alias = node_class.written.get("spec", "amiFamily"), node_class.alias
    if written.present:
        return written.string
    if alias and alias.os:
        return alias.text.value.partition("@")[0]
    return "AL2" if node_class.is_template else None
