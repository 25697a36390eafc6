"""Kubernetes' own rules for the name, labels, annotations and finalizers of any object."""

from collections.abc import Iterator

from nodevet.core.spelling import LONGEST_DNS_NAME, is_dns_name, is_label_key, is_label_value
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.resolve.validation.checks.context import CheckContext
from nodevet.resolve.validation.violation import Place, Violation

_LONGEST_PREFIX = 58  # of a generated name
_MOST_ANNOTATION_BYTES = 256 * 1024
_WORD_FORM = "up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end"
_KEY_HELP = f"Use {_WORD_FORM}, after an optional lower-case `domain/`."
_OPPOSED_FINALIZERS = {"orphan", "foregroundDeletion"}


def faults_of_name(root: Value) -> Iterator[Violation]:
    metadata = Place(root).child("metadata")
    if not (metadata.node.absent or isinstance(metadata.node, Mapping)):
        return
    name, prefix = metadata.child("name"), metadata.child("generateName")
    is_unnamed = name.node.absent or name.node.string == ""
    if is_unnamed and (prefix.node.absent or prefix.node.string == ""):
        yield name.violates("required", "it has no name", "Add `metadata.name`.")
    if name.node.string and not is_dns_name(name.node.string):
        yield _bad_name(name)
    if start := prefix.node.string:
        # The server checks the prefix with its last two characters masked, then the made-up name.
        masked = f"{start[:-2]}a" if len(start) > 1 and start.endswith("-") else start
        generated = f"{start[:_LONGEST_PREFIX]}a" if is_unnamed else masked
        if not (is_dns_name(masked) and is_dns_name(generated)):
            yield _bad_name(prefix)


def _bad_name(place: Place) -> Violation:
    help = (
        f"Use up to {LONGEST_DNS_NAME} lower-case letters, digits, `-` and `.`, "
        "with a letter or digit at each end."
    )
    return place.violates("name", f"{place.name} is {place.shown}, which is no DNS name", help)


def _bad_keys(site: CheckContext, *, any_case: bool) -> Iterator[Violation]:
    for key, _ in site.node.pairs():
        if not is_label_key(key.lower() if any_case else key):
            problem = f"{site.place.name} has the malformed key {quoted(key)}"
            yield site.fault_in_name(site.place.child(key), problem, _KEY_HELP)


def check_object_labels(site: CheckContext) -> Iterator[Violation]:
    yield from _bad_keys(site, any_case=False)
    for _, label in site.place.entries():
        if label.node.string and not is_label_value(label.node.string):
            problem = f"{label.name} is {label.shown}, which is no label value"
            yield label.violates("label-value", problem, f"Use {_WORD_FORM}.")


def check_object_annotations(site: CheckContext) -> Iterator[Violation]:
    yield from _bad_keys(site, any_case=True)
    size = sum(len(f"{key}{value.string or ''}".encode()) for key, value in site.node.pairs())
    if size > _MOST_ANNOTATION_BYTES:
        problem = f"{site.place.name} holds {size:,} bytes, and the most is 256 KiB"
        yield site.fault(site.place, problem, "Keep large data in a ConfigMap.")


def check_finalizers(site: CheckContext) -> Iterator[Violation]:
    for item in site.place.items():
        if item.node.string is not None and not is_label_key(item.node.string):
            yield site.fault(item, f"{item.name} is {item.shown}, which is malformed", _KEY_HELP)
    if _OPPOSED_FINALIZERS.issubset(item.string for item in site.node.items):
        problem = f"{site.place.name} has both `orphan` and `foregroundDeletion`"
        yield site.fault(site.place, problem, "Keep one of them.")
