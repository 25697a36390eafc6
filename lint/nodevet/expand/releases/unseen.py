"""Node settings in the values of a chart that is not in the project."""

from collections.abc import Iterator

from nodevet.catalogue import HINTS, KARPENTER, POOLS_AND_CLASSES, SETTINGS
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.text import Text
from nodevet.core.trees import located, merged, nested, opened
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.expand.model import Document, Doubt, Maker, Release

_WHOLE_USER_DATA = (
    "#!",
    "#cloud-config",
    "MIME-",
    "Content-Type",
    "[settings",
    "apiVersion",
    "---",
)


def inferred_documents(release: Release, diagnostics: Diagnostics) -> list[Document]:
    if release.chart in (KARPENTER, f"{KARPENTER}-crd"):
        return []
    found = specs_in(release.values, f"{release.name} {release.chart}", set())
    documents = [_document(release, kind, fields) for kind, fields in found]
    if documents or KARPENTER in (release.chart or ""):
        chart = f"the chart {quoted(release.chart)}" if release.chart else "its chart"
        reason = f"{chart} is not unpacked in the project, so only what looks like a pool or class"
        where = f"in the values of {quoted(release.name)}"
        diagnostics.skip(release.span.path, f"{reason} is checked {where}")
    return documents


def specs_in(
    node: Value, context: str, taken: set[Value]
) -> Iterator[tuple[str, dict[str, Value]]]:
    """Yield the kind and fields of each pool and class that is not switched off, by its shape."""
    if node.get("enabled").boolean is False:
        return
    # Charts keep a pool's fields as Karpenter nests them, or side by side.
    holders = [node, node.get("template", "spec"), node.get("disruption")]
    visible = {name: value for one in holders[::-1] for name, value in one.pairs()}
    around = " ".join([context, *(key for one in holders for key, _ in one.pairs())]).lower()
    for kind, paths in SETTINGS.items() if visible else ():
        names = {path: path.rpartition(".")[2] for path in (*paths["signs"], *paths["others"])}
        given = ((path, name, visible[name]) for path, name in names.items() if name in visible)
        fields = {p: v for p, name, v in given if v not in taken and _belongs(name, v, around)}
        if not fields.keys().isdisjoint(paths["signs"]):
            taken.update(fields.values())
            yield kind, fields
    for name, value in (*node.pairs(), *(("", item) for item in node.items)):
        if value.children and value not in taken:
            yield from specs_in(value, f"{context} {name}", taken)


def _belongs(name: str, value: Value, around: str) -> bool:
    if name == "requirements":
        keys = (item.get("key").string or "" for item in value.items)
        return any(key.startswith(tuple(POOLS_AND_CLASSES.values())) for key in keys)
    if name == "userData":  # a chart may put mere lines into a script of its own
        return value.text is not None and value.text.value.startswith(_WHOLE_USER_DATA)
    # Caches and tokens expire too, so a duration counts only where something speaks of nodes.
    if (
        name == "expireAfter"
        and value.string != "Never"
        and not any(one in around for one in HINTS)
    ):
        return False
    return bool(value.plain() or (value.unknown and value.text))


def _document(release: Release, kind: str, fields: dict[str, Value]) -> Document:
    where = Text.at(kind, next(iter(fields.values())).key_span)
    root = located({"apiVersion": f"{POOLS_AND_CLASSES[kind]}/v1", "kind": kind}, where)
    # These say the same wherever they stand. Of the others, a chart may make something else.
    plain = [fields.get(paths["signs"][0]) for paths in SETTINGS.values()]
    plain += map(fields.get, ("amiFamily", "userData"))
    for path, value in fields.items():
        *above, name = path.split(".")
        whole = value
        if isinstance(value, Sequence) and value not in plain:
            whole = value.with_items(value.items, open=True)
        root = merged(root, nested(["spec", *above], Mapping({name: whole}, where), where))
    doubts = [release.doubt_on()._replace(steers=False)] * release.partial
    others = tuple(value for value in fields.values() if value not in plain)
    doubts += [Doubt("its chart, which is out of sight, may change this", others)] * bool(others)
    return Document(
        opened(root),
        Maker.HELM,
        False,
        inferred=True,
        label=f"The {kind} of release {quoted(release.name)}",
        shaped_by=release.shaped_by,
        doubts=tuple(doubts),
    )
