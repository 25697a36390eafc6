"""Folders that a Flux or Argo CD object expects in this repository, and that are not there."""

import posixpath

from nodevet.catalogue import NODE_OBJECTS, sounds_like_nodes
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.absence import is_lost
from nodevet.expand.chart_layout import DESCRIPTION, template_paths
from nodevet.expand.model import Document
from nodevet.expand.references import listed_bases, moved_to, nodes_below
from nodevet.expand.releases.charts import place_of
from nodevet.expand.releases.claims import all_claims
from nodevet.expand.releases.repositories import Origin, applied_folders
from nodevet.expand.targets import EVERYTHING, Files
from nodevet.read.placeholders import has_placeholder


class GoneFolder(NamedTuple):
    written: Value
    path: str
    successor: str | None  # a folder of nodes that nothing applies, where this one would lie
    nodes: str | None  # a file in that
    # As a base shows:
    led_to_nodes: bool
    was_here: bool

    def is_missed(self, origin: Origin) -> bool:
        return origin is Origin.HERE or self.was_here

    def is_of_nodes(self, owner: str) -> bool:
        is_shown = self.led_to_nodes or bool(self.successor)
        return is_shown or sounds_like_nodes(f"{self.path} {owner}")

    def refuse(self, files: Files, subject: str, noun: str) -> None:
        files.reads.add(EVERYTHING)  # any other object may tell whose repository this is
        files.lacks_nodes = True
        remedy, related = "Correct the path, or restore the folder.", []
        if self.successor and self.nodes:
            remedy = f"If it is now {quoted(self.successor)}, write that. Else restore the folder."
            related = [Related(Span(SourceFile(self.nodes, ""), 0, 0), "nothing applies this")]
        cause = f"the {noun} {quoted(self.written.string)} is not in this repository"
        files.diagnostics.refuse(place_of(self.written), subject, cause, remedy, *related)


def is_in_doubt(installer: Document, fields: Value) -> bool:
    """Whether an object may not exist, or have other fields than are seen."""
    return installer.conditional or bool(installer.doubts) or fields.open


def _is_gone_from_repository(files: Files, written: Value) -> bool:
    """Whether a path from the root certainly names nothing, wherever above it that root is."""
    if written.string is None or has_placeholder(written.string):
        return False
    roots = names.folders_above(written.span.path)
    paths = [files.resolve(root, written.string.lstrip("/") or ".") for root in roots]
    return None not in paths and all(is_lost(files, one or "") for one in paths)


def gone_folder(files: Files, written: Value) -> GoneFolder | None:
    if not _is_gone_from_repository(files, written):
        return None
    path, index = _path_in(written), files.index
    shown = _led_to_nodes(files, written), was_here(files, written)
    for folder in moved_to(index, names.folders_above(written.span.path), path):
        nodes = index.once(nodes_below, names.all_below(folder))
        if nodes and not _is_applied(files, folder):
            files.reads.add(nodes)
            return GoneFolder(written, path, folder, nodes, *shown)
    return GoneFolder(written, path, None, None, *shown)


def was_here(files: Files, written: Value) -> bool:
    """Whether the base had nodes at a path, and the source that is named now gave them."""
    claims = files.index.once(all_claims) if _led_to_nodes(files, written) else ()
    same = (one for one in claims if one.path == _path_in(written))
    return {files.led_to_nodes(one.address) for one in same} == {True}


def _led_to_nodes(files: Files, written: Value) -> bool:
    roots, path = names.folders_above(written.span.path), _path_in(written)
    return any(files.led_to_nodes(posixpath.join(root, path)) for root in roots)


def _path_in(written: Value) -> str:
    return posixpath.normpath(written.string or "").lstrip("/")


def lacks_description(files: Files, folder: str | None) -> bool:
    """Whether a folder has the templates of a chart of nodes, and no longer its `Chart.yaml`."""
    if folder is None or not is_lost(files, posixpath.join(folder, DESCRIPTION)):
        return False
    return bool(files.holding(NODE_OBJECTS.words, template_paths(files, folder)))


def refuse_description(files: Files, written: Value, subject: str) -> None:
    cause = f"the chart {quoted(written.string)} has no {DESCRIPTION}"
    files.diagnostics.refuse(place_of(written), subject, cause, "Restore that file.")


def _is_applied(files: Files, folder: str) -> bool:
    applied = applied_folders(files)
    if not applied.isdisjoint((folder, *names.folders_above(folder))):
        return True
    own = names.all_below(folder).removesuffix("**")
    bases = files.index.once(listed_bases)
    return any(one.startswith(own) for one in applied) or any(
        base.startswith(own) and not all(user.startswith(own) for user in users)
        for base, users in bases.items()
    )
