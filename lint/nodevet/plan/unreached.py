"""The last step: lists what the catalogue matches and no target accounts for."""

import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from nodevet import catalogue
from nodevet.catalogue import ALL_NODE_OBJECTS, PASSED_OVER, Kind, holds, joined, kinds, node_kind
from nodevet.core.diagnostics import Skipped
from nodevet.core.limits import MAX_FILE_BYTES, SCAN_LIMIT, UnreadableError
from nodevet.core.source import Span
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.discover.decoding import searchable
from nodevet.discover.index import Index
from nodevet.expand.chart_layout import DESCRIPTION, holds_node_object, is_chart_template
from nodevet.expand.manifests import objects_in, read_manifests
from nodevet.expand.model import Document
from nodevet.expand.targets import Files, Use
from nodevet.plan.damage import report_if_unmerged
from nodevet.plan.planner import Run

_IN_TEXT = kinds("text")
_ALL = [*ALL_NODE_OBJECTS, *_IN_TEXT]
_WORDS = joined(_ALL).words
_MANIFESTS = [one for one in ALL_NODE_OBJECTS if not one.unread]
_NAMES = frozenset(joined(ALL_NODE_OBJECTS).names)
_IS = r"""[\\"'\]+]*\s*(?:=>|[:=(,{]|to\b)"""
# A reference has a name where an object has metadata or a spec.
_BODY = rf"(?=(?:(?!\b(?:name|uid)\b).){{0,200}}?(?:[mM]etadata|ObjectMeta|[sS]pec){_IS})"
_INPUT = r"\.(?:ya?ml|tf|tofu|tfvars|hcl|t[fm]?t?pl|j2)\b[^/]*$"  # most JSON is data
_PIPE = "pipe what it generates into `nodevet check -`"
_NOT_READ = f"it defines nodes in a form that nodevet does not read; {_PIPE}"
_NOT_RENDERED = "it renders no node object with the values at hand; `--values` adds more"


def list_unreached(files: Files, run: Run, paths: list[str], is_exhaustive: bool) -> None:
    index, diagnostics = files.index, files.diagnostics
    unseen = {p for p in index.opaque if re.search(_INPUT, p) or catalogue.sounds_like_nodes(p)}
    unseen.update(index.opaque & {*run.uses}, index.refused.keys() - index.opaque)
    unseen.update(filter(index.may_hold_yaml, index.oversized))
    charts = {one.removesuffix(DESCRIPTION) + "charts" for one in files.named(DESCRIPTION)}
    archives = {one for one in paths if names.folder_of(one) in charts and index.raw(one)}
    for path in unseen.intersection(index.paths) | (archives & index.opaque):
        files.read(path)  # the refusal is recorded, unless it has been
    checked = defaultdict(list)
    for made in (one for done in run.evaluations for one in done.expansions):
        places = [one.root.get("kind").span for one in made.documents]
        for span in (*places, *(one.span for one in made.node_groups)):
            checked[span.path].append(span)
    used = (path for path, roles in run.uses.items() if roles & {Use.INPUT, Use.RENDERED})
    accounted, scanned = {*checked, *used, *diagnostics.unread_paths}, {*index.paths}
    for done in (one for one in run.evaluations if one.bears_on_nodes):
        accounted.update(path for path in done.files.reads if path.endswith(".tfvars"))
    for path in paths:
        data = index.searchable(path) if path in scanned else _code(index, path)
        if (is_exhaustive or holds(data, _WORDS)) and not re.search(PASSED_OVER["media"], path):
            lines = list(_unreached(files, path, data, checked[path], path in accounted))
            for line in lines if lines and not report_if_unmerged(files, path, data) else ():
                diagnostics.skip(*line)
        if path.endswith(".tgz") and not index.is_excluded(path) and _packs_nodes(index, path):
            diagnostics.skip(path, "it is a packed chart that defines nodes; unpack it to check it")
        if path.endswith("sonnet") and (source := _imported(index, path)) not in ("", path):
            diagnostics.skip(path, f"it imports nodes from `{source}`, which is not read; {_PIPE}")


def _unreached(
    files: Files, path: str, data: bytes, checked: list[Span], is_accounted: bool
) -> Iterator[Skipped]:
    """What nodevet has no reader for is listed even in a file that a target accounts for."""
    text, is_template, stream = data.decode(errors="replace"), is_chart_template(files, path), None
    beside = files.files_in(names.folder_of(path)) if path.endswith(".pkr.hcl") else []
    context = f"{path} {text} {[files.searchable(one) for one in beside if one.endswith('.hcl')]}"
    if not (is_template or _NAMES.isdisjoint(files.index.kinds.get(path, ()))):
        with suppress(UnreadableError):
            stream = files.index.once(read_manifests, path)
    roots = stream.documents if stream and not stream.failures else []
    for kind, span, reason in (found for root in roots for found in _objects(root)):
        is_checked = any(map(span.contains, checked)) if reason else is_accounted
        if (kind.unread or not is_checked) and kind.is_shown_by(context):
            yield Skipped.at(span, kind.unread or reason or _NOT_READ)
    if is_template and not is_accounted and (file := files.read(path)) and holds_node_object(file):
        is_accounted = True
        yield Skipped(path, _NOT_RENDERED)
    if checked and names.is_hcl(path) and path not in files.diagnostics.unread_paths:
        # Terraform reads block by block, so one that is checked does not account for the others.
        seen, lines = {span.line for span in checked}, enumerate(text.split("\n"), 1)
        rest = "\n".join("" if number in seen else line for number, line in lines)
        if at := next(filter(None, (_line_of(one, rest, context) for one in _MANIFESTS)), None):
            yield Skipped(path, f"line {at}: no resource that nodevet reads applies this object")
    for kind in _IN_TEXT if roots else _ALL:
        if (kind.unread or not is_accounted) and (line := _line_of(kind, text, context)):
            is_accounted = is_accounted or not kind.unread
            reason = kind.unread or (_NOT_RENDERED if is_template else kind.stray or _NOT_READ)
            yield Skipped(path, f"line {line}: {reason}")


def _objects(root: Value) -> Iterator[tuple[Kind, Span, str]]:
    """Yield node objects at any depth, with a reason for those that lie inside something else."""
    tops, carrier, pending = {*objects_in([root])}, Document(root).kind or "file", [root]
    reason = f"a node object inside this {carrier} is not checked; give it a file of its own"
    while pending:
        document = Document(node := pending.pop())
        if re.fullmatch(PASSED_OVER["keys"], (node.key and node.key.string) or ""):
            continue
        if kind := node_kind(document.group, document.kind):
            if node in tops:
                yield kind, node.get("kind").span, ""
            elif kind.reader or node.get("spec").present or node.get("data", "spec").present:
                yield kind, node.span, reason
        elif "kind" in (text := node.text.value if node.text else ""):
            yield from ((one, node.span, reason) for one in _ALL if _line_of(one, text, text))
        else:
            pending += node.children


def _line_of(kind: Kind, text: str, context: str) -> int | None:
    """Find the first definition in text for which nodevet has no parser."""
    if not any(word in text for word in kind.words):
        return None
    pattern = "|".join(kind.match).replace("<body>", _BODY)
    if kind.format != "text":
        named = "|".join(one.split("/")[1] for one in kind.match if one.split("/")[0] in text)
        pattern = named and rf"""[kK]ind{_IS}\s*(?:[\w.]+\()?[\\"'`]*(?:{named})\b{_BODY}"""
    if not (pattern and kind.is_shown_by(context) and re.search(pattern, text, re.DOTALL)):
        return None
    code = re.sub(PASSED_OVER["comment"], lambda comment: "\n" * comment[0].count("\n"), text)
    found = re.search(pattern, code, re.DOTALL)
    return code.count("\n", 0, found.start()) + 1 if found else None


def _code(index: Index, path: str) -> bytes:
    """Load a file that no scan starts from. Such files may be most of a project: none is kept."""
    data, is_other = b"", any(re.search(PASSED_OVER[one], path) for one in ("media", "vendored"))
    if not (is_other or index.is_excluded(path)):
        with suppress(UnreadableError):
            data = searchable(index.store.load(path) or b"")
    return b"" if 0 in data or re.search(PASSED_OVER["generated"].encode(), data[:2000]) else data


def _packs_nodes(index: Index, path: str) -> bool:
    with suppress(zlib.error):
        data = zlib.decompressobj(wbits=31).decompress(index.raw(path) or b"", MAX_FILE_BYTES)
        SCAN_LIMIT.spend(len(data) / 50)
        text = data.decode(errors="replace") if b"/Chart.yaml\0" in data else ""
        return any(_line_of(kind, text, text) for kind in ALL_NODE_OBJECTS)
    return False


def _imported(index: Index, path: str) -> str:
    """Find a Jsonnet file that defines nodes: this one, or one that it imports."""
    pending, seen = [path], set[str]()
    for place in (one for one in pending if one not in seen):
        seen.add(place)
        defines, imports = index.once(_jsonnet, place)
        if defines:
            return place
        pending += imports
    return ""


def _jsonnet(index: Index, path: str) -> tuple[bool, list[str]]:
    text = re.sub(PASSED_OVER["comment"], "", _code(index, path).decode(errors="replace"))
    folders = [posixpath.join(up, sub) for up in names.folders_above(path) for sub in ("", "lib")]
    imports = []
    for name in re.findall(r"""\bimport\s*["']([^"'\n]+sonnet)["']""", text):
        places = (posixpath.normpath(posixpath.join(folder, name)) for folder in folders)
        imports += [one for one in places if one in index.listed][:1]
    return any(_line_of(kind, text, text) for kind in _ALL), imports
