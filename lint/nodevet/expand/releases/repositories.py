"""Which of the repositories that Flux and Argo CD objects name is this project.

Only the files are asked, and never Git's remotes, so that every clone gives the same answer.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from itertools import islice

from nodevet.catalogue import KARPENTER, KINDS
from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.values import Unknown, Value
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import is_chart, is_chart_template
from nodevet.expand.manifests import objects_in, read_manifests
from nodevet.expand.references import moved_to
from nodevet.expand.releases.charts import in_repository
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.read.placeholders import has_placeholder, string_node

BOOTSTRAP = "flux-system"

_INSTALLERS = (*KINDS["release"].names, *KINDS["applier"].names)
_FLUX_SOURCES = ("GitRepository", "OCIRepository", "Bucket")
_MAIN_BRANCHES = ("", "HEAD", "main", "master")
_PIN = regex(r"[0-9a-f]{7,64}$|refs/tags/|[v=<>~^* ]*[0-9*]|.*[-/]v?[0-9]+\.[0-9]+\.[0-9]")
_REF = regex(r"\$(?!ARGOCD_)[\w-]+")
_COMPUTED = regex(r"[*?\[{$].*")
_EXAMPLE = regex(r"(?i)(?:^|/)(?:examples?|samples?|docs?|tests?|testdata|fixtures)/")
_ENOUGH_PATHS = 3  # so many do not all exist here by chance
_SAMPLE = 24  # files


class Origin(IntEnum):
    """What a source is to the project, the nearest first."""

    HERE = auto()  # so what the project lacks is gone
    LIKELY = auto()  # a path that the project has is taken to be meant
    UNSURE = auto()  # the same, but it is a second source beside Flux's own
    PINNED = auto()  # a tag or commit
    ELSEWHERE = auto()


class _Claim(NamedTuple):
    """A path that some object expects in a repository."""

    repository: str
    path: str
    found: str | None
    is_root: bool  # it holds Flux or Argo CD objects, and so the project's own deployment
    revision: str


def argo_origin(project: Project, source: Value) -> Origin:
    """`source` has `repoURL`: that of an Application, or a Git generator."""
    url = source.get("repoURL")
    revision = source.get("revision" if source.get("revision").present else "targetRevision")
    if url.text is None or url.absent:
        return Origin.LIKELY
    origin = _origin(project, _repository(url), _written(revision))
    if has_placeholder(url.text.value) or revision.unknown:
        return Origin.PINNED if origin is Origin.PINNED else Origin.LIKELY
    return max(origin, Origin.LIKELY) if url.text.value.startswith("oci://") else origin


def flux_origin(project: Project, reference: Value, around: Neighbours, path: Value) -> Origin:
    """`reference` is a `sourceRef`, and `path` what is wanted of it."""
    kind, name = reference.get("kind").string, reference.get("name").string
    if kind not in _FLUX_SOURCES or name is None:
        return Origin.LIKELY
    project.of_kind(kind)
    near = around.find(reference, None)
    sources = [near] if near else project.index.once(_flux_sources).get((kind, name), [])
    if name == BOOTSTRAP:
        is_own = kind == "GitRepository" and _is_bootstrapped_from_here(project, path)
        least = Origin.HERE if is_own else Origin.LIKELY
        pinned = (Origin.PINNED for one in sources if _PIN.match(_flux_revision(one)))
        return max([least, *pinned, *map(_limit_of, sources)])
    origins = {max(_flux_source_origin(project, one), _limit_of(one)) for one in sources}
    return origins.pop() if len(origins) == 1 else Origin.LIKELY


def applied_folders(project: Project) -> set[str]:
    """Return the folders and files that Flux and Argo CD objects name, the root apart."""
    return {one.found for one in project.index.once(_all_claims) if one.found}


def _flux_source_origin(project: Project, source: Value) -> Origin:
    repository = _flux_repository(source)
    if has_placeholder(repository) or not repository:
        return Origin.LIKELY
    origin = _origin(project, repository, _flux_revision(source))
    is_second = repository not in _bootstrap_repositories(project.index)
    return Origin.UNSURE if origin is Origin.LIKELY and is_second else origin


def _limit_of(source: Value) -> Origin:
    """An artifact may be made of any folder, and `include` adds other repositories to one."""
    spec = source.get("spec")
    is_plain = source.get("kind").string == "GitRepository" and spec.get("include").absent
    return Origin.HERE if is_plain and spec.get("ref").known else Origin.LIKELY


def _origin(project: Project, repository: str, revision: str) -> Origin:
    project.of_kind(*_INSTALLERS, *_FLUX_SOURCES)
    origin, branches = project.index.once(_judged, repository)
    if origin is not Origin.ELSEWHERE and _PIN.match(revision):
        return Origin.PINNED
    # Any other name may be a tag, or a branch that has other files.
    is_followed = revision.removeprefix("refs/heads/") in (*_MAIN_BRANCHES, *branches)
    return origin if is_followed else max(origin, Origin.LIKELY)


def _judged(index: Index, repository: str) -> tuple[Origin, set[str]]:
    """Also return the branches from which the project deploys itself."""
    name = names.name_of(repository).encode(errors="replace")
    naming = (one for one in _installer_files(index) if name in index.searchable(one).lower())
    sample = _claims(index, islice(naming, _SAMPLE))
    own = [one for one in sample if one.repository == repository]
    origin = Origin.HERE
    if not _has_many_paths(own):  # only then is every object parsed
        claims = defaultdict(list)
        for claim in index.once(_all_claims):
            claims[claim.repository].append(claim)
        own, bootstrapped = claims.pop(repository, []), _bootstrap_repositories(index)
        for other in () if repository in bootstrapped else bootstrapped:
            claims[other].append(_Claim(other, BOOTSTRAP, BOOTSTRAP, True, ""))
        origin = _weighed(repository, own, claims)
    return origin, {one.revision for one in own if one.is_root}


def _weighed(repository: str, own: list[_Claim], others: dict[str, list[_Claim]]) -> Origin:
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
    is_likeliest = found >= max(missing, 1) and not rivals
    is_upstream = repository.startswith(f"aws/{KARPENTER}")
    return Origin.HERE if is_likeliest and not is_upstream else Origin.LIKELY


def _is_proved(claims: list[_Claim]) -> bool:
    return any(one.is_root for one in claims) or _has_many_paths(claims)


def _has_many_paths(claims: list[_Claim]) -> bool:
    found, missing = _counts(claims)
    return found >= max(_ENOUGH_PATHS, 2 * missing)


def _counts(claims: list[_Claim]) -> tuple[int, int]:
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
    project.of_kind(*_INSTALLERS)
    own = {BOOTSTRAP, *_bootstrap_repositories(index)}
    claims = [one for one in index.once(_all_claims) if one.repository in own]
    found, missing = _counts(claims)
    is_near = missing == 1 and written.partition("/")[0] in index.folders
    return bool(
        _is_proved(claims) or found >= max(missing, 1) or is_near or moved_to(index, [""], written)
    )


def _all_claims(index: Index) -> list[_Claim]:
    return list(_claims(index, _installer_files(index)))


def _installer_files(index: Index) -> list[str]:
    project = Project(index)
    paths = project.holding(["argoproj.io/", "fluxcd.io/"], project.of_kind(*_INSTALLERS))
    paths = project.holding(["path", "GitRepository", "Bucket", "$"], paths)
    return [one for one in paths if not is_chart_template(project, one)]


def _claims(index: Index, paths: Iterable[str]) -> Iterator[_Claim]:
    project = Project(index)
    for root in (one for path in paths for one in _objects(index, path)):
        for repository, path, revision in _references(index, root):
            written = _written(path)
            fixed = _COMPUTED.sub("*", written)
            folder = names.folder_of(fixed) if fixed.endswith("*") else fixed
            if folder.strip("./"):
                found = in_repository(project, path, folder)
                is_root = bool(found) and _holds_installers(project, found or "", path.span.path)
                yield _Claim(repository, posixpath.normpath(folder), found, is_root, revision)


def _references(index: Index, root: Value) -> Iterator[tuple[str, Value, str]]:
    """Yield the repository, path and revision of each."""
    spec, kind = root.get("spec"), root.get("kind").string
    if kind in ("Kustomization", "HelmRelease"):
        holder = spec if kind == "Kustomization" else spec.get("chart", "spec")
        path = holder.get("path" if kind == "Kustomization" else "chart")
        key = (holder.get("sourceRef", "kind").string, holder.get("sourceRef", "name").string)
        sources = index.once(_flux_sources).get(key, [])
        yield from ((_flux_repository(one), path, _flux_revision(one)) for one in sources)
        if not sources and key[0] != "HelmRepository":
            yield key[1] or "", path, ""
    elif kind in _INSTALLERS:
        for node in (one for one in spec.walk() if one.get("repoURL").text):
            url, revision = _repository(node.get("repoURL")), _written(node.get("targetRevision"))
            holders = (node, *node.get("directories").items, *node.get("files").items)
            yield from ((url, one.get("path"), revision) for one in holders)
        yield from _values_references(
            spec.get("template", "spec") if kind != "Application" else spec
        )


def _values_references(spec: Value) -> Iterator[tuple[str, Value, str]]:
    sources = spec.get("sources").items
    for file in (file for one in sources for file in one.get("helm", "valueFiles").items):
        if named := referenced_by(file, sources):
            source, path = named
            yield _repository(source.get("repoURL")), path, _written(source.get("targetRevision"))


def referenced_by(file: Value, sources: Iterable[Value]) -> tuple[Value, Value] | None:
    """Split `$values/a.yaml` into the source whose `ref` is `values`, and the path in it."""
    name, path = file.text.partition("/") if file.text else (None, None)
    if name is None or path is None or not _REF.fullmatch(name.value):
        return None
    named = (one for one in sources if f"${_written(one.get('ref'))}" == name.value)
    return next(named, Unknown(name)), string_node(path)


def _holds_installers(project: Project, folder: str, own: str) -> bool:
    if own.startswith(f"{folder}/"):
        return True
    kinds, paths = project.index.kinds, project.files_in(folder, recursive=True)
    if is_chart(project, folder):
        return False  # a published chart may lie at the same place in a fork
    appliers = (
        one for one in paths if not {*kinds.get(one, ())}.isdisjoint(KINDS["applier"].names)
    )
    return bool(project.holding(KINDS["applier"].words, appliers))


def _flux_sources(index: Index) -> dict[tuple[str | None, str | None], list[Value]]:
    project, found = Project(index), defaultdict(list)
    for path in project.of_kind(*_FLUX_SOURCES):
        # Flux's own components name these kinds, in a megabyte of definitions.
        if not (
            "CustomResourceDefinition" in index.kinds[path] or is_chart_template(project, path)
        ):
            for root in _objects(index, path):
                found[root.get("kind").string, root.get("metadata", "name").string].append(root)
    return {key: roots for key, roots in found.items() if key[0] in _FLUX_SOURCES}


def _bootstrap_repositories(index: Index) -> list[str]:
    sources = index.once(_flux_sources).get(("GitRepository", BOOTSTRAP), [])
    return list(map(_flux_repository, sources))


def _objects(index: Index, path: str) -> list[Value]:
    try:
        stream = index.once(read_manifests, path)
    except UnreadableError:
        return []
    return list(objects_in(stream.documents)) if stream else []


def _flux_repository(source: Value) -> str:
    bucket = source.get("spec", "bucketName")
    return _repository(bucket if bucket.present else source.get("spec", "url"))


def _flux_revision(source: Value) -> str:
    """Return a branch, or what `_PIN` matches."""
    reference = source.get("spec", "ref")
    is_git = source.get("kind").string == "GitRepository"
    if is_git and any(reference.get(one).present for one in ("tag", "semver", "commit")):
        return "refs/tags/"
    return _written(reference.get("name")) or _written(reference.get("branch"))


def _repository(url: Value) -> str:
    """Return owner and name, which are the same over HTTPS and SSH."""
    address = _written(url).lower().rstrip("/").removesuffix(".git").replace(":", "/")
    return "/".join([step for step in address.split("/") if step != "_git"][-2:])


def _written(node: Value) -> str:
    return node.text.value if node.text and not node.absent else ""
