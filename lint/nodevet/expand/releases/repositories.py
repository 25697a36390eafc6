"""Which of the repositories that Flux and Argo CD objects name is this project.

Only the files are asked, and never Git's remotes, so that every clone gives the same answer.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import IntEnum, auto
from itertools import islice

from nodevet.catalogue import KARPENTER, KINDS
from nodevet.core.patterns import regex
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.references import moved_to
from nodevet.expand.releases.charts import in_repository
from nodevet.expand.releases.claims import (
    BOOTSTRAP,
    FLUX_SOURCES,
    INSTALLER_KINDS,
    Claim,
    all_claims,
    as_written,
    bootstrap_repositories,
    claims_in,
    flux_repository,
    flux_revision,
    flux_sources,
    installer_files,
    objects_of,
    repository_at,
)
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.read.placeholders import has_placeholder

FOREIGN = "the source may be another repository"

_MAIN_BRANCHES = ("", "HEAD", "main", "master")
_PIN = regex(r"[0-9a-f]{7,64}$|refs/tags/|[v=<>~^* ]*[0-9*]|.*[-/]v?[0-9]+\.[0-9]+\.[0-9]")
_BUILT = regex(r"rendered|hydrated|generated|gh-pages")  # branches that a pipeline fills
_EXAMPLE = regex(r"(?i)(?:^|/)(?:examples?|samples?|docs?|tests?|testdata|fixtures)/")
_ENOUGH_PATHS = 3  # so many do not all exist here by chance
_SAMPLE = 24  # files


class Origin(IntEnum):
    """What a source is to the project, the nearest first."""

    HERE = auto()  # so what the project lacks is gone
    LIKELY = auto()  # a path that the project has is taken to be meant
    UNSURE = auto()  # the same, but another repository is as likely to be this one
    PINNED = auto()  # a tag or commit
    ELSEWHERE = auto()


def argo_origin(project: Project, source: Value) -> Origin:
    """`source` has `repoURL`: that of an Application, or a Git generator."""
    url = source.get("repoURL")
    revision = source.get("revision" if source.get("revision").present else "targetRevision")
    if url.text is None or url.absent:
        return Origin.LIKELY
    origin = _origin(project, repository_at(url), as_written(revision))
    if has_placeholder(url.text.value) or revision.unknown:
        return Origin.PINNED if origin is Origin.PINNED else Origin.LIKELY
    return max(origin, Origin.LIKELY) if url.text.value.startswith("oci://") else origin


def flux_origin(project: Project, reference: Value, around: Neighbours, path: Value) -> Origin:
    """`reference` is a `sourceRef`, and `path` what is wanted of it."""
    kind, name = reference.get("kind").string, reference.get("name").string
    if kind == "ExternalArtifact" and (copied := _copied_from(project, name, path)):
        return flux_origin(project, copied, around, path)
    if kind not in FLUX_SOURCES or name is None:
        return Origin.LIKELY
    project.of_kind(kind)
    near = around.find(reference, None)
    sources = [near] if near else project.index.once(flux_sources).get((kind, name), [])
    if name == BOOTSTRAP:
        is_own = kind == "GitRepository" and _is_bootstrapped_from_here(project, path)
        least = Origin.HERE if is_own else Origin.LIKELY
        pinned = (Origin.PINNED for one in sources if _PIN.match(flux_revision(one)))
        return max([least, *pinned, *map(_limit_of, sources)])
    origins = {max(_flux_source_origin(project, one), _limit_of(one)) for one in sources}
    return origins.pop() if len(origins) == 1 else Origin.LIKELY


def has_stray_patches(index: Index) -> bool:
    """Whether something patches releases in a folder that cannot be told."""
    project = Project(index)
    paths = project.holding(["patches"], installer_files(index))
    for root in (one for path in paths for one in objects_of(index, path)):
        holders = (one for one in root.walk() if one.get("path").unknown and one.get("path").text)
        words = " ".join(as_written(one) for holder in holders for one in holder.walk())
        if any(kind in words for kind in KINDS["release"].names):
            return True
    return False


def applied_folders(project: Project) -> set[str]:
    """Return the folders and files that Flux and Argo CD objects name, the root apart."""
    return {one.found for one in project.index.once(all_claims) if one.found}


def own_claims(index: Index, paths: Collection[str]) -> Iterator[Claim]:
    """Yield the references to some paths that certainly mean this project."""
    sources = (one for ones in index.once(flux_sources).values() for one in ones)
    vague = {flux_repository(one) for one in sources if _limit_of(one) is not Origin.HERE}
    for one in index.once(all_claims):
        if one.found in paths and one.repository not in vague:
            origin = _origin(Project(index), one.repository, one.revision)
            if origin is Origin.HERE or one.repository == BOOTSTRAP:
                yield one


def _copied_from(project: Project, artifact: str | None, path: Value) -> Value | None:
    """Return the Git source of which an ArtifactGenerator copies a path to the same place."""
    generators = (
        one for at in project.of_kind("ArtifactGenerator") for one in objects_of(project.index, at)
    )
    copies = [
        (generator, copy)
        for generator in generators
        for one in generator.get("spec", "artifacts").items
        for copy in one.get("copy").items
        if one.get("name").string == artifact
    ]
    if len(copies) != 1:
        return None
    generator, copy = copies[0]
    alias, _, pattern = as_written(copy.get("from")).partition("/")
    folder = as_written(copy.get("to")).removeprefix("@artifact/")
    if pattern != f"{folder}**" or not f"{posixpath.normpath(as_written(path))}/".startswith(
        folder
    ):
        return None
    sources = (
        one
        for one in generator.get("spec", "sources").items
        if f"@{as_written(one.get('alias'))}" == alias
    )
    return next((one for one in sources if one.get("kind").string == "GitRepository"), None)


def _flux_source_origin(project: Project, source: Value) -> Origin:
    repository = flux_repository(source)
    if has_placeholder(repository) or not repository:
        return Origin.LIKELY
    origin = _origin(project, repository, flux_revision(source))
    is_second = repository not in bootstrap_repositories(project.index)
    return Origin.UNSURE if origin is Origin.LIKELY and is_second else origin


def _limit_of(source: Value) -> Origin:
    """An artifact may be made of any folder, and `include` adds other repositories to one."""
    spec = source.get("spec")
    is_plain = source.get("kind").string == "GitRepository" and spec.get("include").absent
    return Origin.HERE if is_plain and spec.get("ref").known else Origin.LIKELY


def _origin(project: Project, repository: str, revision: str) -> Origin:
    project.of_kind(*INSTALLER_KINDS, *FLUX_SOURCES)
    origin, branches = project.index.once(_judged, repository)
    if origin is not Origin.ELSEWHERE and _PIN.match(revision):
        return Origin.PINNED
    # Any other name may be a tag, or a branch that has other files.
    is_followed = revision.removeprefix("refs/heads/") in (*_MAIN_BRANCHES, *branches)
    return origin if is_followed else max(origin, Origin.LIKELY)


def _judged(index: Index, repository: str) -> tuple[Origin, set[str]]:
    """Also return the branches from which the project deploys itself."""
    name = names.name_of(repository).encode(errors="replace")
    naming = (one for one in installer_files(index) if name in index.searchable(one).lower())
    sample = claims_in(index, islice(naming, _SAMPLE))
    own = [one for one in sample if one.repository == repository]
    origin = Origin.HERE
    if not _has_many_paths(own):  # only then is every object parsed
        claims = defaultdict(list)
        for claim in index.once(all_claims):
            claims[claim.repository].append(claim)
        own, bootstrapped = claims.pop(repository, []), bootstrap_repositories(index)
        for other in () if repository in bootstrapped else bootstrapped:
            claims[other].append(Claim(other, BOOTSTRAP, BOOTSTRAP, True, ""))
        origin = _weighed(repository, own, claims)
    return origin, {one.revision for one in own if one.is_root and not _BUILT.search(one.revision)}


def _weighed(repository: str, own: list[Claim], others: dict[str, list[Claim]]) -> Origin:
    found, missing = _counts(own)
    rivals = {name: claims for name, claims in others.items() if _counts(claims)[0]}
    # The address behind a placeholder, or of a source that is out of sight, may be this very one.
    named = [one for name, one in rivals.items() if "/" in name and not has_placeholder(name)]
    proved = list(filter(_is_proved, named))
    if _is_proved(own):  # but many a repository has a folder `apps`
        is_outdone = any(_counts(one)[0] >= found for one in proved)
        return Origin.LIKELY if is_outdone and not _has_many_paths(own) else Origin.HERE
    if proved:
        return Origin.ELSEWHERE
    if any(_counts(one)[0] >= found for one in named):
        return Origin.UNSURE
    is_likeliest = found >= max(missing, 1) and not rivals
    is_upstream = repository.startswith(f"aws/{KARPENTER}")
    return Origin.HERE if is_likeliest and not is_upstream else Origin.LIKELY


def _is_proved(claims: list[Claim]) -> bool:
    return any(one.is_root for one in claims) or _has_many_paths(claims)


def _has_many_paths(claims: list[Claim]) -> bool:
    found, missing = _counts(claims)
    return found >= max(_ENOUGH_PATHS, 2 * missing)


def _counts(claims: list[Claim]) -> tuple[int, int]:
    """Count the paths that exist, and the others. Every repository has a root."""
    missing = {one.path for one in claims if one.found is None}
    return len({one.found for one in claims if one.found}), len(missing)


def _is_bootstrapped_from_here(project: Project, path: Value) -> bool:
    """Flux calls its own source so, but an example may speak of its reader's repository."""
    if in_repository(project, path) is not None:
        return True
    if _EXAMPLE.search(path.span.path):
        return False
    index, written = project.index, posixpath.normpath(path.string or ".").lstrip("/")
    project.of_kind(*INSTALLER_KINDS)
    own = {BOOTSTRAP, *bootstrap_repositories(index)}
    claims = [one for one in index.once(all_claims) if one.repository in own]
    found, missing = _counts(claims)
    is_near = missing == 1 and written.partition("/")[0] in index.folders
    return bool(
        _is_proved(claims) or found >= max(missing, 1) or is_near or moved_to(index, [""], written)
    )
