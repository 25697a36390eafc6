"""The files that give a template's parameters their values."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress

from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.expand.manifests import report_failures
from nodevet.expand.references import PARAMETER_FILES
from nodevet.expand.targets import Files
from nodevet.read.placeholders import string_node
from nodevet.read.toml import read_toml

Parameters = dict[str, Value]

_MARK = regex(
    rb"""ParameterKey|parameter_overrides|template-file-path|\A\s*\[\s*"\w+="""
    rb"""|(?m:^(?:[ \t{]*"Parameters"|[Pp]arameters|project):)"""
)
_ASSIGNMENT = regex(
    r"""(?:ParameterKey=(\w+),ParameterValue|(\w+))=(?:"([^"]*)"|'([^']*)'|(\S*))"""
)
_OF_NODES = regex(r"(?i:eks|kube|k8s|karpenter|node_?(?:group|pool|image|instance))|Ami|AMI")
# What names an environment or a region, and so no stack.
_NEUTRAL = regex(
    r"param(?:eter)?s?|config|values|overrides|stack|cfn?|default|env|dev(?:elopment)?|test|qa|uat"
    r"|sandbox|stag(?:e|ing)|stg|(?:pre|non)?prod(?:uction)?|prd|(?:north|south)?(?:east|west)?"
    r"|central|..?"
)
_NESTED = "AWS::CloudFormation::Stack"
_TEMPLATE_PATH = regex(r"(?<![\w./-])[\w./-]+\.(?:ya?ml|json|template)\b")
_LETTERS = regex("[a-z]+")
_SAM_TEMPLATES = ("template.yaml", "template.yml", "template.json")


class _Given(NamedTuple):
    parameters: Parameters
    templates: tuple[str, ...] = ()  # what it calls its template, if it does


def parameter_sets(files: Files, path: str, declared: Iterable[str]) -> list[Parameters]:
    """Return the values of each stack that is made of a template; if none shows, the defaults."""
    files.reads.update(PARAMETER_FILES)
    candidates, templates = files.index.once(_candidates)
    found, known = [], set(declared)
    for candidate in files.holding(filter(str.isascii, known), candidates):
        fit = _fit(candidate, path)
        is_nearest = fit >= files.index.once(_best_fit, candidate)
        is_named = is_nearest and fit[1] > 0
        for given, references in _given_in(files, candidate, is_named):
            if references:
                is_its = any(_refers_to(candidate, one, path, templates) for one in references)
            else:
                fits = not known.isdisjoint(given) if is_named else known.issuperset(given)
                is_its = is_nearest and fits and bool(given)
            if is_its and not (
                references or is_named or _is_evident(files, candidate, given, path)
            ):
                reason = f"it may hold another stack's parameters, and not those of {quoted(path)}"
                files.diagnostics.skip(candidate, reason)
                given = {name: Unknown(one.place) for name, one in given.items()}
            if is_its:
                found.append(given)
                files.use([candidate])
    return found or [{}]


def _is_evident(files: Files, path: str, given: Parameters, template: str) -> bool:
    """Keys like `Version` fit any stack, so the file must not be named for, or fit, another."""
    own = path[_fit(path, template)[0] :].rpartition(".")[0].lower()
    if _OF_NODES.search(" ".join([own, *given])):
        return True
    rivals = [one for one in files.index.once(_candidates)[1] if one != template]
    rivals = [one for one in rivals if _fit(path, one) == _fit(path, template)]
    files.reads.update(rivals)
    keys = [key.encode(errors="replace") for key in given]
    if any(all(key in files.searchable(one) for key in keys) for one in rivals):
        return False
    words = _LETTERS.findall(names.name_of(own))
    return all(word in template.lower() or _NEUTRAL.fullmatch(word) for word in words)


def _candidates(index: Index) -> tuple[list[str], list[str]]:
    """List the files that may hold parameters, and all templates."""
    plain = {path: index.searchable(path) for path in index.by_kind.get("", ())}
    templates = {path for path, data in plain.items() if b"AWS::" in data and b"Resources" in data}
    marked = [path for path, data in plain.items() if path not in templates and _MARK.search(data)]
    marked += (path for path in sorted(templates) if _NESTED.encode() in plain[path])
    return marked + index.by_name.get("samconfig.toml", []), sorted(templates)


def _fit(path: str, template: str) -> tuple[int, int]:
    """Rank a template: by the folders that the two share, then by how much of the name is its."""
    shared = posixpath.commonpath([names.folder_of(path), names.folder_of(template)])
    stem = names.name_of(template).partition(".")[0].lower()
    return len(shared), len(stem) if stem in path[len(shared) :].lower() else 0


def _best_fit(index: Index, path: str) -> tuple[int, int]:
    return max((_fit(path, one) for one in index.once(_candidates)[1]), default=(0, 0))


def _refers_to(path: str, reference: str, template: str, templates: list[str]) -> bool:
    """A reference counts from the nearest folder that has it, or from Sceptre's `templates`."""
    for folder in names.folders_above(path):
        for inside in ("", "templates"):
            meant = posixpath.normpath(posixpath.join(folder, inside, reference))
            if meant in templates:
                return meant == template
    return False


def _given_in(files: Files, path: str, is_named: bool) -> Iterator[_Given]:
    if path.endswith(".toml"):
        with suppress(UnreadableError):
            if file := files.index.file(path):
                yield from _of_sam(read_toml(Text.of(file)).root)
        return
    stream = files.stream(path)
    if stream is None:
        return
    if is_named and stream.failures and path not in files.index.once(_candidates)[1]:
        report_failures(stream, files.diagnostics)
    root = stream.first
    if "samconfig" in names.name_of(path):
        yield from _of_sam(root)
    elif "taskcat" in names.name_of(path):
        yield from _of_taskcat(root)
    elif not isinstance(root, Mapping):
        yield _Given(_parameters(root))
    elif root.get("Resources").present:
        yield from _of_parent(root)
    elif root.get("Parameters").present:  # CodePipeline, Rain and `--cli-input-json`
        yield _Given(_parameters(root.get("Parameters")))
    else:  # Git sync and Sceptre
        paths = (root.get("template-file-path"), root.get("template_path"))
        if references := _strings(*paths, root.get("template", "path")):
            yield _Given(_parameters(root.get("parameters")), references)


def _of_parent(root: Value) -> Iterator[_Given]:
    """Only its literals are known. A template in a bucket is told by its name."""
    for _, resource in root.get("Resources").pairs():
        address, given = (resource.get("Properties", one) for one in ("TemplateURL", "Parameters"))
        paths = _TEMPLATE_PATH.findall(address.span.written) if address.present else []
        if paths and resource.get("Type").string == _NESTED:
            literals: Parameters = {
                k: v if isinstance(v, Scalar) else Unknown(v.place) for k, v in given.pairs()
            }
            yield _Given(literals, (paths[-1], names.name_of(paths[-1])))


def _of_sam(root: Value) -> Iterator[_Given]:
    for _, environment in root.pairs():
        options = [environment.get(one, "parameters") for one in ("global", "deploy")]
        overrides = [_parameters(one.get("parameter_overrides")) for one in options]
        paths = (one.get(key) for one in options for key in ("template_file", "template"))
        if any(overrides):
            yield _Given(overrides[0] | overrides[1], _strings(*paths) or _SAM_TEMPLATES)


def _of_taskcat(root: Value) -> Iterator[_Given]:
    project = root.get("project")
    for _, test in root.get("tests").pairs():
        given = _parameters(project.get("parameters")) | _parameters(test.get("parameters"))
        generated = {name: one for name, one in given.items() if "$[" in (one.string or "")}
        given |= {name: Unknown(one.place) for name, one in generated.items()}
        if references := _strings(test.get("template"), project.get("template")):
            yield _Given(given, references[:1])


def _parameters(written: Value) -> Parameters:
    """Read a map, the CLI's list of keys and values, or text of the form `Key=Value`."""
    found = dict(written.pairs())
    for item in written.items:
        if name := item.get("ParameterKey").string:
            found[name] = item.get("ParameterValue")
        elif item.text:
            key, value = item.text.partition("=")
            found |= {key.value: string_node(value.strip('"'))} if value is not None else {}
    for match in _ASSIGNMENT.finditer(written.text.value) if written.text else ():
        if written.text and match.lastindex:
            found[match[1] or match[2]] = string_node(written.text.group(match, match.lastindex))
    return found


def _strings(*values: Value) -> tuple[str, ...]:
    return tuple(one.string for one in values if one.string)
