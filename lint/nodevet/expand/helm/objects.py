"""Reads the objects in what a template rendered."""

from collections.abc import Collection

from nodevet.catalogue import NEEDS
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Sequence, Unknown, Value
from nodevet.expand.model import Document


def with_blanks_unknown(node: Value, templates: set[str], defaults: Collection[str]) -> Value:
    """Make unknown each empty value that is a chart's default, or that a template left empty."""
    if isinstance(node, Mapping) and node.entries:
        entries = {k: with_blanks_unknown(v, templates, defaults) for k, v in node.entries.items()}
        return node.with_entries(entries)
    if isinstance(node, Sequence) and node.items:
        items = [with_blanks_unknown(item, templates, defaults) for item in node.items]
        # Within brackets, one hole may be all that a loop or `join` prints.
        is_flow = node.source.value.startswith("[", node.start)
        return node.with_items(items, open=is_flow and any(item.unknown for item in node.items))
    if node.unknown or node.plain() not in (None, "", [], {}):
        return node
    written, path = node.place, node.span.path
    if written.value and path not in defaults and (path not in templates or written.verbatim):
        return node
    place = node if written.value else node.key or node
    return Unknown(place.source, place.start, place.end).under(node.key)


def with_unfilled_user_data_unknown(root: Value) -> Value:
    """A shebang or comments alone, with an action after them, wait for the installer's lines."""
    user_data = root.get("spec", "userData")
    lines = (user_data.string or "").strip().splitlines()
    if user_data.text is None or not lines or any(line.strip()[:1] not in "#" for line in lines):
        return root
    written = user_data.text.strip()
    file, _, end = written.span(len(written) - 1)
    if not file.content[end:].lstrip().startswith("{{"):
        return root
    unknown = Unknown(user_data.source, user_data.start, user_data.end)
    return with_leaves(root, lambda leaf: unknown if leaf is user_data else leaf)


def without_defaults(node: Value, defaults: Collection[str]) -> Value:
    """Make unknown all that a chart's defaults wrote."""
    if node.span.path in defaults:
        return Unknown(node.source, node.start, node.end).under(node.key)
    if isinstance(node, Sequence):
        return node.with_items([without_defaults(item, defaults) for item in node.items])
    if not isinstance(node, Mapping):
        return node
    own = {k: v for k, v in node.entries.items() if v.key_span.path not in defaults}
    entries = {name: without_defaults(value, defaults) for name, value in own.items()}
    return node.with_entries(entries, open=len(own) < len(node.entries))


def lacks_essentials(document: Document) -> bool:
    """Whether the API server would refuse it for want of a field."""
    spec = document.root.get("spec")
    needs = NEEDS.get(document.kind, ())
    if any(all(spec.get(key).absent for key in group.split()) for group in needs):
        return True
    if document.kind == "NodePool":
        return _pool_lacks_essentials(spec, is_v1=document.version == "v1")
    if document.kind != "EC2NodeClass":
        return False
    terms = spec.get("amiSelectorTerms")
    has_alias = any(term.get("alias").present for term in terms.items)
    lacks_family = spec.get("amiFamily").absent and not has_alias
    return lacks_family or (terms.absent and document.version == "v1")


def _pool_lacks_essentials(spec: Value, *, is_v1: bool) -> bool:
    node_spec, disruption = spec.get("template", "spec"), spec.get("disruption")
    reference = ("name", "group", "kind") if is_v1 else ("name",)
    needed = [node_spec.get("nodeClassRef", key) for key in reference]
    needed.append(node_spec.get("requirements"))
    policy = disruption.get("consolidationPolicy").string
    if disruption.present and (is_v1 or policy == "WhenEmpty"):
        needed.append(disruption.get("consolidateAfter"))
    return any(field.absent for field in needed)
