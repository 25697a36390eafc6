"""What Flux and Argo CD objects expect of each repository, and whether the project has it."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from nodevet.catalogue import KINDS
from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.values import Unknown, Value
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import is_chart, is_chart_template
from nodevet.expand.manifests import objects_in, read_manifests
from nodevet.expand.releases.charts import in_repository
from nodevet.read.placeholders import string_node

BOOTSTRAP = "flux-system"
INSTALLER_KINDS = (*KINDS["release"].names, *KINDS["applier"].names)
FLUX_SOURCES = ("GitRepository", "OCIRepository", "Bucket")
_REF = regex(r"\$(?!ARGOCD_)[\w-]+")
_GITLAB = regex(r"(?:^|@)gitlab\.")
_COMPUTED = regex(r"[*?\[{$].*")


class Claim(NamedTuple):
    """A path that some object expects in a repository."""

    repository: str
    path: str
    found: str | None
    is_root: bool  # it holds Flux or Argo CD objects, and so the project's own deployment
    revision: str

    @property
    def address(self) -> str:
        return f"{self.repository}@{self.revision}:{self.path}"


def all_claims(index: Index) -> list[Claim]:
    return list(claims_in(index, installer_files(index)))


def installer_files(index: Index) -> list[str]:
    project = Project(index)
    paths = project.holding(["argoproj.io/", "fluxcd.io/"], project.of_kind(*INSTALLER_KINDS))
    paths = project.holding(["path", "GitRepository", "Bucket", "$"], paths)
    return [one for one in paths if not is_chart_template(project, one)]


def claims_in(index: Index, paths: Iterable[str]) -> Iterator[Claim]:
    project = Project(index)
    for root in (one for path in paths for one in objects_of(index, path)):
        for repository, path, revision in _references(index, root):
            written = as_written(path)
            fixed = _COMPUTED.sub("*", written)
            folder = names.folder_of(fixed) if fixed.endswith("*") else fixed
            if folder.strip("./"):
                found = in_repository(project, path, folder)
                is_root = bool(found) and _holds_installers(project, found or "", path.span.path)
                yield Claim(repository, posixpath.normpath(folder), found, is_root, revision)


def _references(index: Index, root: Value) -> Iterator[tuple[str, Value, str]]:
    """Yield the repository, path and revision of each."""
    spec, kind = root.get("spec"), root.get("kind").string
    if kind in ("Kustomization", "HelmRelease"):
        holder = spec if kind == "Kustomization" else spec.get("chart", "spec")
        path = holder.get("path" if kind == "Kustomization" else "chart")
        key = (holder.get("sourceRef", "kind").string, holder.get("sourceRef", "name").string)
        sources = index.once(flux_sources).get(key, [])
        yield from ((flux_repository(one), path, flux_revision(one)) for one in sources)
        if not sources and key[0] != "HelmRepository":
            yield key[1] or "", path, ""
    elif kind in INSTALLER_KINDS:
        for node in (one for one in spec.walk() if one.get("repoURL").text):
            url, revision = (
                repository_at(node.get("repoURL")),
                as_written(node.get("targetRevision")),
            )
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
            yield (
                repository_at(source.get("repoURL")),
                path,
                as_written(source.get("targetRevision")),
            )


def referenced_by(file: Value, sources: Iterable[Value]) -> tuple[Value, Value] | None:
    """Split `$values/a.yaml` into the source whose `ref` is `values`, and the path in it."""
    name, path = file.text.partition("/") if file.text else (None, None)
    if name is None or path is None or not _REF.fullmatch(name.value):
        return None
    named = (one for one in sources if f"${as_written(one.get('ref'))}" == name.value)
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


def flux_sources(index: Index) -> dict[tuple[str | None, str | None], list[Value]]:
    project, found = Project(index), defaultdict(list)
    for path in project.of_kind(*FLUX_SOURCES):
        # Flux's own components name these kinds, in a megabyte of definitions.
        if not (
            "CustomResourceDefinition" in index.kinds[path] or is_chart_template(project, path)
        ):
            for root in objects_of(index, path):
                found[root.get("kind").string, root.get("metadata", "name").string].append(root)
    return {key: roots for key, roots in found.items() if key[0] in FLUX_SOURCES}


def bootstrap_repositories(index: Index) -> list[str]:
    sources = index.once(flux_sources).get(("GitRepository", BOOTSTRAP), [])
    return list(map(flux_repository, sources))


def objects_of(index: Index, path: str) -> list[Value]:
    try:
        stream = index.once(read_manifests, path)
    except UnreadableError:
        return []
    return list(objects_in(stream.documents)) if stream else []


def flux_repository(source: Value) -> str:
    bucket = source.get("spec", "bucketName")
    return repository_at(bucket if bucket.present else source.get("spec", "url"))


def flux_revision(source: Value) -> str:
    """Return its branch; `refs/tags/` for any pin."""
    reference = source.get("spec", "ref")
    is_git = source.get("kind").string == "GitRepository"
    if is_git and any(reference.get(one).present for one in ("tag", "semver", "commit")):
        return "refs/tags/"
    return as_written(reference.get("name")) or as_written(reference.get("branch"))


def repository_at(url: Value) -> str:
    """Return owner and name, which are the same over HTTPS and SSH."""
    address = as_written(url).lower().rstrip("/").removesuffix(".git").replace(":", "/")
    steps = [step for step in address.split("/") if step != "_git"]
    # GitLab nests groups, and projects in two of them may have one name.
    host = next((at for at, step in enumerate(steps[:-2]) if _GITLAB.search(step)), None)
    path = steps[-2:] if host is None else steps[host + 1 + steps[host + 1].isdigit() :]
    return "/".join(path)


def as_written(node: Value) -> str:
    return node.text.value if node.text and not node.absent else ""
