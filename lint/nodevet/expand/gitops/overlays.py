"""Builds an overlay, and declares a target for each folder that Flux or Argo CD applies."""

from collections.abc import Iterable, Iterator
from functools import partial

from nodevet.catalogue import KINDS, NODES, Kind, holds, sounds_like_nodes
from nodevet.core.records import NamedTuple
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.gitops.appliers import (
    Applier,
    appliers_in,
    build_for,
    changes_of,
    patches_alone,
)
from nodevet.expand.gitops.build import Build, Moment
from nodevet.expand.gitops.inputs import kustomization_in, why_not_found
from nodevet.expand.gitops.loader import KustomizationLoader
from nodevet.expand.gitops.metadata import LABELS, add_pairs
from nodevet.expand.gitops.resources import Resource, ResourceFilter, literal
from nodevet.expand.gitops.substitution import Substitution
from nodevet.expand.gitops.verdict import report_build
from nodevet.expand.model import Destination, Document, Doubt, Expansion, TargetKind
from nodevet.expand.references import (
    INSTALLERS,
    KUSTOMIZATION_NAMES,
    installed_by,
    listed_bases,
    moved_to,
)
from nodevet.expand.releases.inflated import inflated_release
from nodevet.expand.releases.neighbours import Neighbours, reached_by
from nodevet.expand.releases.objects import releases_in
from nodevet.expand.releases.repositories import FOREIGN, Origin
from nodevet.expand.targets import Files, Rank, Target

_ONLY_WAITED_FOR = ("dependsOn", "healthChecks", "healthCheckExprs")
_INSTALLER_KINDS = {*KINDS["release"].names, *KINDS["applier"].names}


class _Overlay(NamedTuple):
    name: str
    kind: TargetKind
    cluster: Destination
    around: Neighbours  # the objects of what applies it


def starting_at(path: str, files: Files) -> Iterator[Expansion | Target]:
    """Expand a kustomization, or a file of appliers, that nothing else uses."""
    folder = names.folder_of(path)
    cluster = Destination(folder.removesuffix("/flux-system") or ".")
    if names.name_of(path) not in KUSTOMIZATION_NAMES:
        documents = files.documents(path)
        around = Neighbours.among(files, documents, folder)
        yield from _applied_by(files, _appliers(files, documents), cluster, around)
    elif path == kustomization_in(files, folder):
        loader = KustomizationLoader(files)
        build = loader.finished(loader.build_of(folder))
        overlay = _Overlay(folder or ".", TargetKind.KUSTOMIZATION, cluster, Neighbours(files))
        yield from _built(files, overlay, build)


def changed_by(files: Files, made: Expansion) -> Iterator[Target]:
    """Follow what a chart or Terraform applies. A folder that none changes is judged by itself."""
    appliers = _appliers(files, made.appliers)
    changing = [one for one in appliers if any(part.plain() for part in changes_of(one))]
    folders = {one.folder for one in changing} - {None}
    followed = [one for one in appliers if one.folder in folders]
    followed += (one._replace(is_tentative=True) for one in changing if one.folder is None)
    cluster = next(filter(None, (one.cluster for one in made.lineage)), Destination(made.name))
    return _applied_by(files, followed, cluster, Neighbours.among(files, made.appliers))


def _appliers(files: Files, documents: Iterable[Document]) -> list[Applier]:
    return [one for document in documents for one in appliers_in(files, document)]


def _built(files: Files, overlay: _Overlay, build: Build) -> Iterator[Expansion | Target]:
    name, kind, cluster, outer = overlay
    around = outer.behind(files, build.named)
    for one in build.tree:
        files.use([*one.resources, *one.inputs])
    documents, installers = build.documents(files.query), _installers(files, build)
    releases = releases_in(files, installers, around, cluster)
    for kustomization, entry, folder in (chart for one in build.tree for chart in one.charts):
        post_render = partial(build.with_output, entry)
        inflated = inflated_release(files, kustomization, entry, folder)
        releases += (one._replace(post_render=post_render, cluster=cluster) for one in inflated)
    is_partial = any(one.is_partial for one in build.tree)
    made = Expansion(name, kind, build.entry, documents, releases, (), is_partial, cluster=cluster)
    report_build(files, build, made)
    yield made
    yield from _applied_by(files, _appliers(files, installers), cluster, around)


def _installers(files: Files, build: Build) -> list[Document]:
    """Build those that may lead to what is asked for. A patch may make any of them do that."""
    are_patched = files.holding((*INSTALLERS, *KINDS["node-settings"].words), build.patches)

    def may_be_in(path: str) -> bool:
        is_wanted = are_patched or files.wants(path) or files.index.is_excluded(path)
        return bool(is_wanted) and files.may_hold(path, _INSTALLER_KINDS)

    wanted = ResourceFilter(may_be_in, lambda document: document.kind in _INSTALLER_KINDS)
    return [one.document for one in build.objects(wanted)]


def _applied_by(
    files: Files, appliers: list[Applier], cluster: Destination, around: Neighbours
) -> Iterator[Target]:
    for applier in appliers:
        folder, there = applier.folder, reached_by(cluster, applier.root)
        is_built = folder is not None and not applier.is_listing
        kustomization = kustomization_in(files, folder or "") if is_built else None
        is_listed = applier.is_flux or folder is None or kustomization
        kind = TargetKind.KUSTOMIZATION if is_listed else TargetKind.APPLICATION
        source = applier.source
        own_name, entry = literal(applier.name), applier.name.span.path
        name = f"{cluster.top}:{own_name}".removeprefix(".:")
        bound = set() if folder is None else {kustomization or names.all_below(folder)}
        bound.update(applier.overrides)
        if folder is None and (path := literal(source.get("path")).strip("/")):
            bound.update(
                map(names.all_below, moved_to(files.index, names.folders_above(entry), path))
            )
        if any(one.get("components").items for one in (source, source.get("kustomize"))):
            bound |= files.index.once(installed_by, entry)
        expand = partial(_applied, applier, folder, _Overlay(name, kind, there, around))
        # Flux's own Kustomization applies the folder that it is in, so each is followed once.
        namespace = literal(applier.root.get("metadata", "namespace"))
        key = (there, folder, source.span, own_name, namespace)
        answers = partial(_speaks_of, applier)
        anchors = (entry, f"{folder}/") if folder else (entry,)
        yield Target(
            kind, name, entry, Rank.OVERLAY, bound, expand, answers, key=key, anchors=anchors
        )


def _speaks_of(applier: Applier, query: Kind) -> bool:
    """Whether its own fields may add what is asked for, or change what its folder installs."""
    fields = (one for name, one in applier.source.pairs() if name not in _ONLY_WAITED_FOR)
    leaves = (leaf for one in fields for leaf in one.walk())
    text = " ".join(f"{literal(one.key or one)} {literal(one)}" for one in leaves)
    is_named = query is NODES and sounds_like_nodes(text)
    return is_named or holds(text.encode(errors="replace"), (*query.words, *INSTALLERS))


def _applied(
    applier: Applier, folder: str | None, overlay: _Overlay, files: Files
) -> Iterator[Expansion | Target]:
    loader = KustomizationLoader(files)
    origin = Origin.LIKELY if folder is None else applier.origin(files, overlay.around)
    if folder is None or origin is Origin.ELSEWHERE:
        base = _unseen(loader, applier, overlay.around)
    else:
        base = build_for(loader, applier, folder)
        files.use(applier.overrides)
    if base is None:
        return
    build = loader.finished(base, applier.name.span)
    build.has_plugin = applier.source.get("plugin").present
    build.is_foreign = origin in (Origin.PINNED, Origin.UNSURE)
    if origin is Origin.PINNED or (origin is Origin.UNSURE and not applier.is_flux):
        build.steps.append(partial(_of_other_files, origin, changes_of(applier)))
    if origin is Origin.UNSURE and kustomization_in(files, folder or "") in files.index.once(
        listed_bases
    ):
        build.steps.append(_perhaps_not_applied)
    if applier.is_flux:
        build.rewritten = base
        if applier.source.get("postBuild").present:
            build.steps.append(Substitution(applier.root, overlay.around, files.variables))
        build.steps.append(add_pairs(applier.source.get("commonMetadata", "labels"), LABELS))
    yield from _built(files, overlay, build)


def _unseen(loader: KustomizationLoader, applier: Applier, around: Neighbours) -> Build | None:
    """Build the patches of an applier whose folder is not in the project."""
    files, written = loader.files, applier.source.get("path")
    path, build = literal(written), patches_alone(loader, applier)
    is_elsewhere = applier.folder is not None
    if not is_elsewhere and applier.refuse_if_gone(files, around, has_our_patches=bool(build)):
        return None
    if build or sounds_like_nodes(path):
        reason = f"the path {why_not_found(files, '', path.lstrip('/'))}"
        if is_elsewhere:
            reason = f"the path {quoted(path)} is in another repository"
        elif not path.strip("./"):
            reason = "its source may be another repository"
        files.diagnostics.skip_at(written.span, reason)
        if build:
            build.note_gap(written, reason)
    return build


def _of_other_files(
    origin: Origin, changes: tuple[Value, ...], resources: list[Resource], _: Moment
) -> list[Resource]:
    pinned = "the source is pinned to a revision whose files may differ"
    doubt = Doubt(pinned if origin is Origin.PINNED else FOREIGN, changes)
    return [one.doubted(doubt) for one in resources]


def _perhaps_not_applied(resources: list[Resource], _: Moment) -> list[Resource]:
    return [one.in_doubt().doubted(Doubt(FOREIGN, (one.root,), True)) for one in resources]
