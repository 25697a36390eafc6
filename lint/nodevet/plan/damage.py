"""Reports the files of nodes whose very bytes are at fault: by conflict markers or an encoding."""

from collections.abc import Iterable
from contextlib import suppress

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.source import Related, SourceFile, Span
from nodevet.discover import names
from nodevet.discover.conflicts import SIGNS
from nodevet.discover.decoding import decode
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.manifests import is_evidently_ours
from nodevet.plan.evaluation import Evaluation

_SIGNS = [sign.encode() for sign in SIGNS]
_MOST_RELATED = 20
_COPY = regex(r"\.(?:orig|rej|bak)$|~$|_BACKUP_\d+\.")  # that a merge tool or an editor leaves


def report_damage(project: Project, seeds: Iterable[str], evaluations: list[Evaluation]) -> None:
    index, diagnostics = project.index, project.diagnostics
    read = index.listed.intersection(set(seeds).union(*(one.files.reads for one in evaluations)))
    damaged = [file for path in sorted(read) if (file := index.once(_damaged, path))]
    if not damaged:
        return
    from nodevet.plan.encodings import refusal
    from nodevet.plan.inputs import takes_part

    users = dict.fromkeys(up for one in evaluations if one.bears_on_nodes for up in one.lineage)
    for file in damaged:
        path = file.path
        readers = [one for one in users if path in one.files.reads and takes_part(path, one)]
        if not file.conflicts:
            problems = filter(None, (refusal(file, one) for one in readers))
            if (problem := next(problems, None)) and not diagnostics.has_problem_at(problem.span):
                diagnostics.report(problem)
        elif not _COPY.search(path) and (readers or _shows_nodes(index, path)):
            diagnostics.forget(path)  # one side was read, and it need not be whole by itself
            diagnostics.report(_conflict(file))


def report_if_unmerged(project: Project, path: str, data: bytes) -> bool:
    """For a file that defines nodes in a form that no target reads, which is seldom kept."""
    is_suspect = any(sign in data for sign in _SIGNS) and not _COPY.search(path)
    file = project.index.once(_damaged, path) if is_suspect else None
    if file and file.conflicts:
        project.diagnostics.report(_conflict(file))
    return bool(file and file.conflicts)


def _damaged(index: Index, path: str) -> SourceFile | None:
    data = index.raw(path) or b""
    if data.isascii() and 0 not in data[:4] and not any(sign in data for sign in _SIGNS):
        return None
    with suppress(UnreadableError):
        file = index.decoded.get(path) or decode(path, data, merging=True)
        if file.conflicts or file.stray_bytes or file.encoding != "utf-8":
            return file
    return None


def _shows_nodes(index: Index, path: str) -> bool:
    """They may all stand on the side that is not read."""
    if names.is_hcl(path):
        from nodevet.expand.terraform.layout import mentions_nodes

        return mentions_nodes(index, path)
    return path in index.kinds and is_evidently_ours(index.searchable(path))


def _conflict(file: SourceFile) -> Problem:
    first, *others = (Span(file, *one.marker).first_line() for one in file.conflicts)
    related = tuple(Related(span, "another conflict") for span in others[:_MOST_RELATED])
    return Problem(Fault.CONFLICT, first, "it holds conflict markers", related)
