"""The parameters that the generators of an ApplicationSet give, as far as the repository tells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Value
from nodevet.discover import names
from nodevet.expand.releases.repositories import Origin, argo_origin
from nodevet.expand.targets import Files
from nodevet.read.placeholders import has_placeholder, string_node
from nodevet.read.yaml import read_yaml

MOST_APPLICATIONS = 2_000

_PARAMETER = regex(
    r"\{\{-?\s*(?:index\s+\.path\.segments\s+(?P<segment>[0-9]+)|\.?(?P<name>[\w.\[\]-]*[\w\]]))\s*-?\}\}"
)


class Parameters(NamedTuple):
    """Those of one Application."""

    known: dict[str, Text]
    is_open: bool = False  # a cluster or a service gives more
    is_doubtful: bool = False  # a selector or a merge may rule it out

    def under(self, other: Parameters) -> Parameters:
        flags = (self.is_open or other.is_open, self.is_doubtful or other.is_doubtful)
        return Parameters(self.known | other.known, *flags)

    def value_of(self, name: str) -> str | None:
        """None if it is missing or not known."""
        text = self.known.get(name)
        return None if text is None or has_placeholder(text.value) else text.value

    def filled_into(self, template: Value) -> Value:
        return with_leaves(template, self._filled) if self.known else template

    def _filled(self, leaf: Value) -> Value:
        text = leaf.text if leaf.unknown else None
        if text is None:
            return leaf
        used = ((m, m["name"] or f"path[{m['segment']}]") for m in _PARAMETER.finditer(text.value))
        edits = [(*match.span(), self.known[name]) for match, name in used if name in self.known]
        return string_node(text.spliced(edits)) if edits else leaf


_UNSEEN = Parameters({}, is_open=True)


def generated_by(files: Files, generator: Value) -> Iterator[Parameters]:
    """Yield those that its `selector` lets through, up to one over the limit."""
    for one in islice(_unselected(files, generator), MOST_APPLICATIONS + 1):
        answers = set(_answers(generator.get("selector"), one))
        if False not in answers:
            yield one._replace(is_doubtful=True) if None in answers else one


def _unselected(files: Files, generator: Value) -> Iterator[Parameters]:
    if generator.get("list").present:
        yield from _listed(generator.get("list"))
    elif (git := generator.get("git")).present:
        yield from (_with_values(one, git) for one in list(_from_git(files, git)) or [_UNSEEN])
    elif len(factors := generator.get("matrix", "generators").items) == 2:
        for first in generated_by(files, factors[0]):
            seconds = generated_by(files, first.filled_into(factors[1]))
            yield from (second.under(first) for second in seconds)
    elif generator.get("merge", "generators").items:
        yield from _merged(files, generator.get("merge"))
    else:
        own = (one for name, one in generator.pairs() if name != "selector")
        yield _with_values(_UNSEEN, next(own, generator))


def _listed(generator: Value) -> Iterator[Parameters]:
    elements, more = generator.get("elements"), generator.get("elementsYaml")
    parsed = read_yaml(more.text).first.items if more.text and not more.unknown else ()
    for element in (*elements.items, *parsed):
        yield Parameters(dict(_flattened(element)), not element.known)
    if elements.unknown or elements.open or more.unknown:
        yield _UNSEEN


def _with_values(parameters: Parameters, generator: Value) -> Parameters:
    values = parameters.filled_into(generator.get("values"))
    return parameters.under(Parameters(dict(_flattened(values, "values."))))


def _merged(files: Files, merge: Value) -> list[Parameters]:
    """Later generators change the parameters of the first where the `mergeKeys` are equal."""
    keys = [one.string or "" for one in merge.get("mergeKeys").items]
    found, *later = (list(generated_by(files, one)) for one in merge.get("generators").items)
    for overrides in later:
        changed = (each for one in found for each in _overridden(one, overrides, keys))
        found = list(islice(changed, MOST_APPLICATIONS + 1))
    return found


def _overridden(base: Parameters, overrides: list[Parameters], keys: list[str]) -> list[Parameters]:
    own, perhaps = [base.value_of(key) for key in keys], []
    for override in overrides:
        pairs = list(zip(own, map(override.value_of, keys), strict=True))
        if all(one == other or None in (one, other) for one, other in pairs):
            if not override.is_doubtful and all(None not in pair for pair in pairs):
                return [base.under(override)]
            perhaps.append(base.under(override))
    return [one._replace(is_doubtful=True) for one in (base, *perhaps)] if perhaps else [base]


def _answers(selector: Value, parameters: Parameters) -> Iterator[bool | None]:
    """Test each of its requirements. None: it cannot be told."""
    labels = selector.get("matchLabels").pairs()
    yield from (_meets(parameters, key, "In", [value]) for key, value in labels)
    for one in selector.get("matchExpressions").items:
        key, operator = one.get("key").string or "", one.get("operator").string
        yield _meets(parameters, key, operator, list(one.get("values").items))
    if not selector.known:
        yield None


def _meets(parameters: Parameters, key: str, test: str | None, values: list[Value]) -> bool | None:
    is_given, value = key in parameters.known, parameters.value_of(key)
    if not key or (parameters.is_open and not is_given):
        return None
    if test in ("Exists", "DoesNotExist"):
        return is_given == (test == "Exists")
    if (is_given and value is None) or any(one.unknown for one in values):
        return None
    is_listed = any(one.text and one.text.value == value for one in values)
    return is_listed == (test == "In") if test in ("In", "NotIn") else None


def _from_git(files: Files, git: Value) -> Iterator[Parameters]:
    origin = argo_origin(files, git)
    entries = [*git.get("directories").items, *git.get("files").items]
    patterns = [(one.get("path").text, one.get("exclude").boolean) for one in entries]
    excluded = [glob.value for glob, excludes in patterns if glob and excludes]
    are_files = git.get("files").present
    prefix = f"{git.get('pathParamPrefix').string}." if git.get("pathParamPrefix").string else ""
    for glob in (glob for glob, excludes in patterns if glob and not excludes):
        for path in _matching(files, glob.value, are_files) if origin < Origin.ELSEWHERE else ():
            if any(fnmatchcase(path, one) for one in excluded):
                continue
            about = _about(path, is_file=are_files)
            located = {prefix + name: glob.becomes(value) for name, value in about.items()}
            stream = files.stream(path) if are_files else None
            for content in (stream.first.items or [stream.first]) if stream else [None]:
                known = dict(_flattened(content) if content else ()) | located
                is_open = are_files and not (content and content.known and content.present)
                yield Parameters(known, is_open, origin is Origin.PINNED)


def _matching(files: Files, glob: str, are_files: bool) -> list[str]:
    """`*` goes through folders in a pattern for files, as in Git, but not in one for folders."""
    glob = glob.removeprefix("./").rstrip("/")
    top = names.folder_of(re.split(r"[*?\[]", glob)[0])
    paths = files.files_in(top, recursive=True)
    if are_files:
        return [path for path in paths if fnmatchcase(path, glob)]
    depth = glob.count("/") + 1
    folders = {"/".join(path.split("/")[:depth]) for path in paths if path.count("/") >= depth}
    shown = (one for one in folders if "/." not in f"/{one}")
    return sorted(folder for folder in shown if fnmatchcase(folder, glob))


def _about(path: str, *, is_file: bool) -> dict[str, str]:
    folder = names.folder_of(path) if is_file else path
    about = {"path": folder, "path.path": folder}
    for key, named in {"basename": folder, **({"filename": path} if is_file else {})}.items():
        about[f"path.{key}"] = name = names.name_of(named)
        about[f"path.{key}Normalized"] = re.sub(r"[^a-z0-9.-]", "-", name.lower())
    for index, step in enumerate(folder.split("/")):
        about[f"path[{index}]"] = about[f"path.segments.{index}"] = step
    return about


def _flattened(node: Value, prefix: str = "") -> Iterator[tuple[str, Text]]:
    for name, value in (*node.pairs(), *enumerate(node.items)):
        if isinstance(value, Mapping) or value.items:
            yield from _flattened(value, f"{prefix}{name}.")
        elif value.text is not None:
            yield f"{prefix}{name}", value.text
