"""The Applications that an Argo CD ApplicationSet generates, as far as the repository tells.

A parameter that comes from a cluster or a service stays a placeholder.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice, product

from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.trees import opened, with_leaves
from nodevet.core.values import Mapping, Value
from nodevet.discover import names
from nodevet.expand.model import Document
from nodevet.expand.targets import Files
from nodevet.read.placeholders import string_node

Parameters = dict[str, Text]

_MOST_APPLICATIONS = 2_000
_PARAMETER = regex(
    r"\{\{-?\s*(?:index\s+\.path\.segments\s+(?P<segment>[0-9]+)|\.?(?P<name>[\w.\[\]-]*[\w\]]))\s*-?\}\}"
)


def applications_of(files: Files, document: Document) -> list[Value]:
    """Return the Applications that an object is or generates; none if it is something else."""
    if document.group != "argoproj.io" or document.kind not in ("Application", "ApplicationSet"):
        return []
    if document.kind == "Application":
        return [document.root]
    spec = document.root.get("spec")
    template = spec.get("template")
    if spec.get("templatePatch").present:
        template = opened(template)
    generated = (each for one in spec.get("generators").items for each in _generated(files, one))
    applications = [_filled(template, one) for one in islice(generated, _MOST_APPLICATIONS + 1)]
    if len(applications) > _MOST_APPLICATIONS:
        reason = f"it generates more than {_MOST_APPLICATIONS:,} Applications (the limit)"
        files.diagnostics.skip(spec.key_span.path, reason)
    return list(dict.fromkeys(applications)) or [template]


def _generated(files: Files, generator: Value) -> Iterator[Parameters]:
    if elements := generator.get("list", "elements").items:
        yield from (dict(_flattened(element)) for element in elements)
    elif generator.get("git").present:
        yield from list(_from_git(files, generator.get("git"))) or [{}]
    elif len(factors := generator.get("matrix", "generators").items) == 2:
        first, second = (islice(_generated(files, f), _MOST_APPLICATIONS + 1) for f in factors)
        yield from (other | one for one, other in product(first, second))
    else:
        yield {}


def _from_git(files: Files, git: Value) -> Iterator[Parameters]:
    entries = [*git.get("directories").items, *git.get("files").items]
    patterns = [(one.get("path").text, one.get("exclude").boolean) for one in entries]
    excluded = [glob.value for glob, excludes in patterns if glob and excludes]
    are_files = git.get("files").present
    prefix = f"{git.get('pathParamPrefix').string}." if git.get("pathParamPrefix").string else ""
    for glob in (glob for glob, excludes in patterns if glob and not excludes):
        for path in _matching(files, glob.value, are_files):
            if any(fnmatchcase(path, one) for one in excluded):
                continue
            about = _about(names.folder_of(path) if are_files else path)
            located = {prefix + name: glob.becomes(value) for name, value in about.items()}
            stream = files.stream(path) if are_files else None
            for content in (stream.first.items or [stream.first]) if stream else [None]:
                yield dict(_flattened(content) if content else ()) | located


def _matching(files: Files, glob: str, are_files: bool) -> list[str]:
    """`*` goes through folders in a pattern for files, as in Git, but not in one for folders."""
    glob = glob.removeprefix("./").rstrip("/")
    top = names.folder_of(re.split(r"[*?\[]", glob)[0])
    paths = files.files_in(top, recursive=True)
    if are_files:
        return [path for path in paths if fnmatchcase(path, glob)]
    depth = glob.count("/") + 1
    folders = {"/".join(path.split("/")[:depth]) for path in paths if path.count("/") >= depth}
    return sorted(folder for folder in folders if fnmatchcase(folder, glob))


def _about(folder: str) -> dict[str, str]:
    name = names.name_of(folder)
    about = {"path": folder, "path.path": folder, "path.basename": name}
    about["path.basenameNormalized"] = re.sub(r"[^a-z0-9.-]", "-", name.lower())
    return about | {f"path[{index}]": step for index, step in enumerate(folder.split("/"))}


def _flattened(node: Value, prefix: str = "") -> Iterator[tuple[str, Text]]:
    for name, value in node.pairs():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value.text is not None:
            yield prefix + name, value.text


def _filled(template: Value, parameters: Parameters) -> Value:
    def fill(leaf: Value) -> Value:
        text = leaf.text if leaf.unknown else None
        if text is None:
            return leaf
        used = ((m, m["name"] or f"path[{m['segment']}]") for m in _PARAMETER.finditer(text.value))
        edits = [(*match.span(), parameters[name]) for match, name in used if name in parameters]
        return string_node(text.spliced(edits)) if edits else leaf

    return with_leaves(template, fill) if parameters else template
