"""Node settings in the values of a chart that is not in the project."""

from __future__ import annotations

from collections.abc import Iterator

from nodevet.catalogue import KARPENTER
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.text import Text
from nodevet.core.trees import located, merged, nested, opened
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import listed, quoted
from nodevet.expand.model import Document, Maker, Release

_PLACES = {
    "amiSelectorTerms": ("karpenter.k8s.aws/v1", "EC2NodeClass", ("spec",)),
    "expireAfter": ("karpenter.sh/v1", "NodePool", ("spec", "template", "spec")),
}
# Caches and tokens expire too, so a duration counts only where something speaks of nodes.
_HINTS = ("karpenter", "node", "pool", "provisioner", "disruption", "consolidat", "amiselector")


def inferred_documents(release: Release, diagnostics: Diagnostics) -> list[Document]:
    if release.chart in (KARPENTER, f"{KARPENTER}-crd"):
        return []
    documents = [
        _document(release, name, value)
        for name, value, context in _settings(release.values, f"{release.name} {release.chart}")
        if name != "expireAfter" or value.string == "Never" or _speaks_of_nodes(context)
    ]
    if documents or KARPENTER in (release.chart or ""):
        chart = f"the chart {quoted(release.chart)}" if release.chart else "its chart"
        settings = listed(map(quoted, _PLACES))
        reason = f"{chart} is not unpacked in the project, so only {settings} are checked"
        diagnostics.skip(release.span.path, f"{reason} in the values of {quoted(release.name)}")
    return documents


def _settings(node: Value, context: str) -> Iterator[tuple[str, Value, str]]:
    """Yield each setting that is not blank or switched off, with the keys above and beside it."""
    if node.get("enabled").boolean is False:
        return
    for item in node.items:
        yield from _settings(item, context)
    for name, value in node.pairs():
        if name not in _PLACES:
            yield from _settings(value, f"{context} {name}")
        elif value.plain() or (value.unknown and value.text):
            yield name, value, " ".join([context, *(key for key, _ in node.pairs())])


def _speaks_of_nodes(context: str) -> bool:
    return any(hint in context.lower() for hint in _HINTS)


def _document(release: Release, name: str, value: Value) -> Document:
    api_version, kind, path = _PLACES[name]
    where = Text.at(kind, value.key_span)
    head = located({"apiVersion": api_version, "kind": kind}, where)
    body = nested(path, Mapping({name: value}, where), where)
    root = opened(merged(head, body))
    label = f"The {kind} of release {quoted(release.name)}"
    doubts = (release.doubt_on()._replace(steers=False),) if release.partial else ()
    return Document(
        root,
        Maker.HELM,
        False,
        inferred=True,
        label=label,
        shaped_by=release.shaped_by,
        doubts=doubts,
    )
