"""What a file may refer to, told from its words without parsing it.

These give the bounds of targets. A word that merely looks like a reference costs only time.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from nodevet.catalogue import KINDS, NODES, POOLS_AND_CLASSES, holds
from nodevet.core.patterns import regex
from nodevet.core.wording import closest
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.expand.chart_layout import DESCRIPTION

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
ARGO_OVERRIDES = ".argocd-source"
INSTALLERS = (*KINDS["release"].names, "fluxcd.io", "/spec/path")
PARAMETER_FILES = frozenset({"kind:", "name:samconfig.toml"})  # of a stack, which names none

_WORD = regex(r"""[^\s"',=\[\]{}();]+""")
_WITH_SPACES = regex(r"""(?<![^\s"',=\[])[\w.$/*][^\s"',=\]}:#]*+(?: +[^\s"',=\]}:#]++)+""")
_PLACEHOLDER = regex(r"\{\{.*?\}\}|\$\{.*?\}")
_PATH_FIELD = regex(r"""\b(path|chart|value)["']?:(?=\s*(?:[&!>|]\S*\s+)*["']?([^\n"',#}]*))""")
_VALUES_GLOB = regex(r"""(?<![^\s"',\[])[\w$./-]*/[\w.-]*[*?\[]""")
_NAME_PART = regex(r"[A-Za-z]{4,}")
_COMMENT = regex(rb"(?<!\S)#.*")
_REPLACED_PATHS = ("spec.path", "source.path", "source.helm.", "spec.sources.", "spec.chart.spec.")
_FEW_FOLDERS = 12
_JSON_PATCH = ("op:", '"op"')
_VALUES_SUFFIXES = (".yaml", ".yml", ".json")
# The kinds of object that a field of Flux names. ConfigMaps are also generated from plain files.
_NAMED_BY = {
    "valuesFrom": ("ConfigMap", ""),
    "substituteFrom": ("ConfigMap", ""),
    "chartRef": ("OCIRepository", "HelmChart", "GitRepository"),
    "GitRepository": ("GitRepository",),
    "Bucket": ("Bucket",),
    "kustomize.toolkit": ("GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"),
}


def listed_by(index: Index, path: str) -> frozenset[str]:
    """Return what a kustomization may read."""
    folder, content = names.folder_of(path), _content(index, path)
    words = _words(content) | {names.name_of(path)}  # which may be a link
    words.update(["charts"] * ("helmCharts" in content))
    listed = [one for word in words if word[-1] != ":" for one in _found(index, [folder], word)]
    found = {_all_of(index, one) for one in listed}
    plain = [one for one in listed if index.kinds.get(one) == [""]]
    if any(holds(index.searchable(one), _REPLACED_PATHS) for one in (path, *plain)):
        found.add(names.all_below(""))
    # An excluded installer is no target, and so has no bound of its own.
    found.update(*(index.once(installed_by, one) for one in listed if index.is_excluded(one)))
    patches = {path, *(one for one in plain if holds(index.searchable(one), _JSON_PATCH))}
    if any(holds(index.searchable(one), INSTALLERS) for one in patches):
        # What one installs may change.
        found.update(*(index.once(installed_by, one) for one in patches))
    return frozenset(found)


def installed_by(index: Index, path: str) -> frozenset[str]:
    """Return what the Flux and Argo CD objects in a file may read."""
    charts = index.by_kind.get("HelmChart", []) if b"chartRef" in index.searchable(path) else []
    content = _PLACEHOLDER.sub("*", "\n".join(_content(index, one) for one in (path, *charts)))
    is_patch = holds(index.searchable(path), _JSON_PATCH)
    fields = _PATH_FIELD.findall(content)
    paths = {one.strip() for field, one in fields if is_patch or field != "value"}
    if "Kustomization" in index.kinds.get(path, ()):  # Flux's, whose path may be left out
        paths.update(["."] * (content.count("path") < content.count("sourceRef") or "/" in paths))
    roots = list(names.folders_above(path))  # a project may hold several repositories
    found = {*places(index, roots, (one.strip("/") for one in paths))}
    folders = [names.folder_of(place) for place in found]
    lost = (one.strip("/") for one in paths if one[:1] != "/" and "*" not in one)
    found.update(names.all_below(new) for one in lost for new in moved_to(index, roots, one))
    overrides = [one for one in index.once(_argo_overrides) if "argoproj.io" in content]
    found.update(own := [one for one in overrides if names.folder_of(one) in folders])
    own += (one for one in overrides if not found.isdisjoint(names.places_of(one)))
    content = "\n".join([content, *(_content(index, one) for one in {*own})])
    if "directory" in content:  # Argo CD then passes over a kustomization
        found.update(
            names.all_below(names.folder_of(one)) for one in [*found] if _is_kustomization(one)
        )
    words = _words(content)
    if "valueFiles" in content:  # a glob stands for all that its folder holds
        words.update(f"{one[:-1]}*.yaml" for one in _VALUES_GLOB.findall(content))
    values = (word for word in words if word.endswith(_VALUES_SUFFIXES) or word.startswith("../"))
    files = [word.partition("/")[2] if word[0] in "$/" else word for word in values]
    if any("*" in one for one in paths):  # the chart may lie at any depth
        files += [one.lstrip("./") for one in files]
        roots += {above for place in found for above in names.folders_above(place)}
    found.update(places(index, [*roots, *folders], files))
    found.update(places(index, folders, words if "components" in content else ()))
    kinds = (kind for field, kinds in _NAMED_BY.items() if field in content for kind in kinds)
    return frozenset(found.union(f"kind:{kind}" for kind in kinds))


def moved_to(index: Index, roots: Iterable[str], reference: str) -> list[str]:
    """List the folders that a missing one may have become, if one step of its path was renamed."""
    found: list[str] = []
    for root in roots:
        path = posixpath.normpath(posixpath.join(root, reference))
        if path == "." or path in index.folders or path in index.listed:
            return []
        parent, name, rest = first_missing_step(index, path)
        others = (posixpath.join(one, rest).rstrip("/") for one in index.once(_heirs, parent))
        is_anchored = parent != root or rest  # else every folder of the root would do
        found += (
            one for one in others if one in index.folders and (is_anchored or _is_like(one, name))
        )
    return sorted({*found} - index.once(_named_paths)) if found else []


def first_missing_step(index: Index, path: str) -> tuple[str, str, str]:
    """Split a path into the last folder that exists, the next name, and the rest."""
    parent = next(one for one in names.folders_above(path) if one in index.folders)
    name, _, rest = path.removeprefix(parent).lstrip("/").partition("/")
    return parent, name, rest


def _named_paths(index: Index) -> set[str]:
    """Return the paths that Flux and Argo CD objects seem to write out."""
    kinds = (*KINDS["release"].names, *KINDS["applier"].names)
    texts = (_content(index, path) for kind in kinds for path in index.by_kind.get(kind, ()))
    fields = (one for text in texts for _, one in _PATH_FIELD.findall(text))
    return {posixpath.normpath(one.strip()).strip("/") for one in fields}


def _heirs(index: Index, folder: str) -> list[str]:
    """List its subfolders; of many, only those that hold a pool or class."""
    subfolders = index.folders[folder][1]
    if len(subfolders) <= _FEW_FOLDERS:
        return subfolders
    paths = (path for kind in POOLS_AND_CLASSES for path in index.by_kind.get(kind, ()))
    holders = {one for path in paths for one in names.folders_above(path)}
    return sorted(holders.intersection(subfolders))[:_FEW_FOLDERS]


def _is_kustomization(path: str) -> bool:
    return names.name_of(path) in KUSTOMIZATION_NAMES


def _is_like(folder: str, name: str) -> bool:
    own = names.name_of(folder)
    is_akin = not {*_NAME_PART.findall(own)}.isdisjoint(_NAME_PART.findall(name))
    return is_akin or (own[:1] == name[:1] and closest(name, [own]) is not None)


def listed_bases(index: Index) -> dict[str, list[str]]:
    """Return what kustomizations seem to list, each with those that do."""
    users = defaultdict(list)
    for path in (path for name in KUSTOMIZATION_NAMES for path in index.by_name.get(name, ())):
        for one in index.once(listed_by, path) - {path}:
            users[one].append(path)
    return dict(users)


def _argo_overrides(index: Index) -> list[str]:
    return [p for name, ps in index.by_name.items() if name.startswith(ARGO_OVERRIDES) for p in ps]


def named_by(index: Index, path: str) -> frozenset[str]:
    """Return the files whose names a file holds, wherever they lie."""
    endings = set(map(names.name_of, _words(_content(index, path))))
    return frozenset(f"name:{name}" for name in endings if name in index.by_name)


def nodes_below(index: Index, path: str) -> str | None:
    """Find a file that names nodes outside comments: this one, or one that it may apply."""
    pending, seen = [path], set()
    while pending:
        if (place := pending.pop()) in seen:
            continue
        seen.add(place)
        if place.endswith("*"):
            pending += (one for one in index.paths if one.startswith(place.rstrip("*")))
        elif holds(_COMMENT.sub(b"", index.searchable(place)), NODES.words):
            return place
        elif _is_kustomization(place):
            pending += index.once(listed_by, place)
        elif "helmfile" in place or holds(index.searchable(place), INSTALLERS):
            pending += index.once(installed_by, place)
    return None


def loses_reference(old: Index, new: Index, path: str) -> bool:
    """Whether an edit of a kustomization or of Terraform drops a word that named a path."""
    if not (_is_kustomization(path) or path.endswith((*names.CONFIGURATION_SUFFIXES, ".hcl"))):
        return False
    dropped = _words(_content(old, path)) - _words(_content(new, path))
    return any(places(old, [names.folder_of(path)], (one.strip("/") for one in dropped)))


def places(index: Index, folders: list[str], references: Iterable[str]) -> Iterator[str]:
    """Of a computed path, the folder that is written out counts."""
    for reference in (one for one in references if "://" not in one):
        written, is_computed, _ = reference.partition("*")
        if is_computed:
            yield from map(names.all_below, _found(index, folders, names.folder_of(written) or "."))
        elif reference:
            yield from (_all_of(index, one) for one in _found(index, folders, reference))


def _found(index: Index, folders: list[str], reference: str) -> Iterator[str]:
    for folder in folders:
        path = posixpath.normpath(posixpath.join(folder, reference))
        if index.leads_through_link(path):
            path = index.follow(path) or path
        if path == "." or path in index.listed or path in index.folders:
            yield "" if path == "." else path


def _all_of(index: Index, path: str) -> str:
    """A folder stands for its kustomization, else for all that is in it."""
    if path in index.listed:
        return path
    is_chart = posixpath.join(path, DESCRIPTION) in index.listed
    return (None if is_chart else listed_kustomization(index, path)) or names.all_below(path)


def listed_kustomization(index: Index, folder: str) -> str | None:
    paths = (posixpath.join(folder, name) for name in KUSTOMIZATION_NAMES)
    return next(filter(index.listed.__contains__, paths), None)


def _words(content: str) -> set[str]:
    return {*_WORD.findall(content), *_WITH_SPACES.findall(content)}


def _content(index: Index, path: str) -> str:
    return index.content_of(path).decode(errors="replace")
