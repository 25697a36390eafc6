"""Nodes for scripts. The names are those that policies use."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from nodevet.core.source import Span
from nodevet.core.text import HOLE
from nodevet.describe.nodes.survey import Survey, redactor_of
from nodevet.engine.places import Places
from nodevet.report.escaping import encodable, json_text
from nodevet.report.json_format import place_fields, skipped_fields
from nodevet.report.style import Style
from nodevet.resolve.nodes.facts import Fact, Listing
from nodevet.resolve.nodes.model import SECTIONS, ResolvedNode


def render(survey: Survey, style: Style) -> str:
    skipped = skipped_fields(survey.skipped, survey.places)
    pools = [_node(node, survey.places) for node in survey.nodes]
    return json_text({"version": 1, "pools": pools, "skipped": skipped})


def _node(node: ResolvedNode, places: Places) -> dict[str, object]:
    safe = partial(_safe, redactor_of(node))

    def place(span: Span | None) -> dict[str, object]:
        return place_fields(span, places) if span else {}

    def section(part: Any) -> object:
        if isinstance(part, Fact):
            words = {key: text for key, text in (("text", part.text), ("note", part.note)) if text}
            said = safe({"value": part.value, "source": part.source, **words})
            return said | place(part.span)
        if isinstance(part, Listing):
            entries = {safe(key): section(fact) for key, fact in part.entries.items()}
            return {"complete": part.complete, "entries": entries}
        return part and {key: section(inner) for key, inner in part._asdict().items()}

    node_class = node.launch and node.launch.node_class
    return {
        "name": safe(node.name),
        **place(node.owner.span),
        "kind": node.kind,
        "deployment": safe(node.owner.deployment.name),
        "conditional": bool(node.pool and node.pool.document.conditional),
        "class": node_class and {"name": safe(node_class.name), **place(node_class.span)},
        **{key: section(getattr(node, key)) for key in SECTIONS},
    }


def _safe(redacted: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, str):
        return encodable(redacted(value).replace(HOLE, "…"))
    if isinstance(value, list):
        return [_safe(redacted, item) for item in value]
    if isinstance(value, dict):
        return {_safe(redacted, key): _safe(redacted, inner) for key, inner in value.items()}
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no such numbers
        return str(value).replace("inf", "infinity")
    return value
