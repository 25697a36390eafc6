"""Paths that a kustomization lists and the project lacks: what they were, or may come to be."""

import posixpath
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.wording import closest
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.references import KUSTOMIZATION_NAMES

# A word that is a whole item of a list.
_LISTED = regex(rb"""(?m)(?:^ {0,4}- +|[\[,] *)["']?([\w.][\w./-]*+)["']? *(?:[\],#]|\r?$)""")
_STEPS = regex(
    r"(?i)(?:^|/)(?:[\w.-]*(?:make|just|task|earth|jenkins|docker|tilt)file[\w.-]*|\.flux\.yaml"
    r"|[\w.-]*(?:-ci|pipelines?|buildspec)[\w.-]*\.ya?ml|\.(?:github|circleci|buildkite)/.*\.ya?ml"
    r"|[^/]*\.(?:sh|bash|mk|ps1|py|tf|tofu))$"
)
_WRITES = regex(
    rb">|\b(?:cp|mv|ln|tee|curl|wget|clone|checkout|filename|write\w*|dest\w*|out\w*)\b| -o "
)
_EDITS = tuple(
    f"kustomize edit add {one}" for one in ("resource", "base", "component", "configmap", "secret")
)
_SOURCES = regex(
    r"[-._](?:\w*tm?pl|j2|jinja|template|envsubst|in|example|sample|dist|enc|jsonnet|cue)"
)


def heirs_in(index: Index, path: str) -> frozenset[str]:
    """Return the heirs of all that a kustomization seems to list in vain, for its bound."""
    folder, words = names.folder_of(path), _LISTED.findall(index.content_of(path))
    listed = {posixpath.normpath(posixpath.join(folder, one.decode())) for one in words}
    lacking = (one for one in listed if one not in index.listed and not _kustomization(index, one))
    return frozenset(heir for one in lacking for heir in heirs_of(index, one, path))


def heirs_of(index: Index, missing: str, user: str) -> Iterator[str]:
    """Yield what a missing path sat beside, or what it may have been renamed to."""
    if names.name_of(missing) in KUSTOMIZATION_NAMES:
        missing = names.folder_of(missing)
    if missing in index.folders:
        yield from _manifests(index, missing)
        return
    if missing.startswith("..") or missing == ".":
        return
    home = next(one for one in names.folders_above(missing) if one in index.folders)
    name, _, rest = missing.removeprefix(home).lstrip("/").partition("/")
    if not rest and names.may_hold_yaml(name):
        yield from _manifests(index, home)
        return
    others = {
        names.name_of(one): posixpath.join(one, rest).rstrip("/") for one in index.folders[home][1]
    }
    entries = {name: _kustomization(index, one) or one for name, one in others.items()}
    found = {name: one for name, one in entries.items() if one in index.listed and one != user}
    if found:
        meant = min(found) if len(found) == 1 else closest(name, found)
        yield from [found[meant]] if meant else ()


def _manifests(index: Index, folder: str) -> Iterator[str]:
    files = filter(names.may_hold_yaml, index.folders[folder][0])
    return (one for one in files if names.name_of(one) not in KUSTOMIZATION_NAMES)


def _kustomization(index: Index, folder: str) -> str | None:
    paths = (posixpath.join(folder, name) for name in KUSTOMIZATION_NAMES)
    return next(filter(index.listed.__contains__, paths), None)


def may_be_generated(project: Project, missing: str) -> bool:
    """Whether it has a template beside it, or a script or pipeline seems to write it or its folder.

    These are signs, in files of any language. A wrong yes turns an error into a skip.
    """
    if names.name_of(missing) in KUSTOMIZATION_NAMES:
        missing = names.folder_of(missing)
    folder, name = names.folder_of(missing), names.name_of(missing)
    beside = [names.name_of(one) for one in project.files_in(folder) + project.files_in(missing)]
    if any(
        _is_template_of(one, wanted) for one in beside for wanted in (name, *KUSTOMIZATION_NAMES)
    ):
        return True
    absent = (one for one in names.folders_above(missing) if not project.is_folder(one))
    words = [names.name_of(one).encode() for one in (missing, *absent)]
    scripts = map(project.searchable, filter(_STEPS.search, project.index.listed))
    naming = (data for data in scripts if any(one in data for one in words))
    lines = (line for data in naming for line in data.replace(b"\\\n", b"").splitlines())
    writes = (_WRITES.search(line) for line in lines if not line.lstrip().startswith(b"#"))
    return any(word in one.string[one.end() :] for one in writes if one for word in words)


def may_be_edited(project: Project) -> bool:
    """Whether a script or pipeline completes some kustomization before it is built."""
    scripts = filter(_STEPS.search, project.index.listed)
    return bool(project.holding(_EDITS, scripts))


def _is_template_of(other: str, name: str) -> bool:
    """`pool.yaml.tpl`, `pool.template.yaml`, `.env.example` or `pool.jsonnet`."""
    stem, suffix = posixpath.splitext(name)
    ends = (other.removeprefix(name), other.removeprefix(stem).removesuffix(suffix))
    return other.startswith(stem) and any(map(_SOURCES.fullmatch, ends))
