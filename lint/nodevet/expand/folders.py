"""Files that nothing builds on. Those in one folder are taken to be applied together."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from nodevet.catalogue import KARPENTER, KINDS, NODE_OBJECTS, NODES, Kind
from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.discover.names import STDIN_PATH
from nodevet.expand.chart_layout import DESCRIPTION, belongs_to_chart
from nodevet.expand.gitops.finding import hints_at_nodes
from nodevet.expand.model import Destination, Document, Expansion, Release, TargetKind
from nodevet.expand.references import installed_by
from nodevet.expand.targets import EVERYTHING, Files, Rank, Target, is_for_nodes, never

# A NodeConfig is judged as user data, but has to parse wherever it lies.
_PARSED_FOR = (*NODE_OBJECTS.words, *KINDS["node-config"].groups.values())


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    installers = {*files.of_kind(*KINDS["release"].names)}
    for path in sorted(installers.union(filter(files.index.kinds.get, seeds))):
        if not belongs_to_chart(files, path):
            bound = files.index.once(installed_by, path) if path in installers else ()
            answers = partial(hints_at_nodes, files, path) if path in installers else never
            yield _target(path, Rank.LOOSE, bound, _manifests, answers)
    yaml = [path for path in files.index.kinds if "helmfile" in path or KARPENTER in path.lower()]
    for path in files.holding(["releases:"], (one for one in yaml if "helmfile" in one)):
        yield _target(
            path, Rank.LOOSE, [EVERYTHING], _helmfile, partial(hints_at_nodes, files, path)
        )
    # Values of Karpenter or of pools, which no visible release uses.
    named = sorted({*yaml, *filter(files.index.kinds.get, seeds)}) if files.query is NODES else []
    bare = (one for one in named if b"\nkind:" not in b"\n" + files.searchable(one))
    own = files.holding(["settings"], files.holding(["clusterName"], named))
    for path in sorted({*own, *files.holding(KINDS["node-settings"].words, bare)}):
        near = names.folders_above(path)
        bound = frozenset({f"name:{DESCRIPTION}", *map(names.all_in, [*near][:2])})
        yield _target(path, Rank.UNUSED, bound, _bare_values, is_for_nodes)


def deployment_of(path: str) -> tuple[str, TargetKind]:
    if path == STDIN_PATH:
        return path, TargetKind.STDIN
    return names.folder_of(path) or ".", TargetKind.FOLDER


def _target(
    path: str,
    rank: Rank,
    may_read: Collection[str],
    read: Callable[[str, Files], list[Expansion]],
    answers: Callable[[Kind], bool] = never,
) -> Target:
    return Target(TargetKind.FILE, path, path, rank, may_read, partial(read, path), answers)


def _part(path: str, documents: Sequence[Document], releases: Sequence[Release]) -> list[Expansion]:
    return [Expansion(*deployment_of(path), Span(SourceFile(path, ""), 0, 0), documents, releases)]


def _manifests(path: str, files: Files) -> list[Expansion]:
    query = files.query
    words = _PARSED_FOR if query is NODES else query.names
    is_installer = not {*files.index.kinds.get(path, ())}.isdisjoint(KINDS["release"].names)
    documents = files.documents(path) if is_installer or files.may_hold(path, words) else []
    releases = []
    if is_installer:
        from nodevet.expand.releases.neighbours import Neighbours
        from nodevet.expand.releases.objects import releases_in

        folder = names.folder_of(path)
        around = Neighbours.among(files, documents, folder)
        releases = releases_in(files, documents, around, Destination(folder or "."))
    return _part(path, [one for one in documents if one.is_of(query)], releases)


def _helmfile(path: str, files: Files) -> list[Expansion]:
    from nodevet.expand.releases.helmfile import helmfile_releases

    return _part(path, (), helmfile_releases(files, path))


def _bare_values(path: str, files: Files) -> list[Expansion]:
    from nodevet.expand.releases.bare import bare_releases

    return _part(path, (), bare_releases(files, path))
