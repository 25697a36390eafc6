"""Functions that read the project's files, and functions on paths."""

import posixpath
import re

from nodevet.core.globs import glob_matcher
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.functions.arguments import Call, Function, mapping, string, text
from nodevet.evaluate.hcl.functions.encodings import encoded
from nodevet.evaluate.hcl.functions.saved import as_saved, with_line_ends
from nodevet.evaluate.hcl.values import Blank, EvaluationError, NotKnownError, SetOf, string_of
from nodevet.read.encodings import normalised
from nodevet.read.hcl import HclError

_SPECIAL = re.compile(r"[*?[{\\]")


def read_file(call: Call, reference: Value) -> Text:
    run, files = call.scope.run, call.scope.files
    written = reference.text.value if reference.text else None
    if written is None or not files.is_known(written):
        if not isinstance(reference, Blank):
            run.note(call.at, "the path of the file is not known")
        raise NotKnownError
    path = files.resolve(written)
    if path is None:
        run.note(call.at, f"the file {quoted(written)} is outside the project")
        raise NotKnownError
    if not files.project.is_file(path):
        if not run.trying:
            run.note(call.at, f"the file {quoted(path)} does not exist")
        raise EvaluationError("there is no such file")
    file = files.project.read(path)
    if file is None:
        raise NotKnownError
    return Text.of(file)


def render(call: Call, template: Text, variables: Value) -> Value:
    """Render a template. A name that `variables` does not show is unknown."""
    names = {} if variables.unknown or variables.absent else dict(mapping(variables).pairs())
    try:
        parsed = call.scope.files.template(normalised(template))
    except HclError as error:
        call.scope.run.note(call.at, f"the template in {template.span().path} is unread: {error}")
        raise NotKnownError from None
    return call.evaluate(parsed, call.scope.of_template(names))


def _templatefile(call: Call, path: Value, variables: Value) -> Value:
    template = read_file(call, path)
    rendered, file = render(call, template, variables), template.span(0, 0).file
    if not file.has_crlf or rendered.text is None:
        return rendered
    return string_of(with_line_ends(call, rendered.text, file), [rendered])


def _path(call: Call, node: Value) -> str:
    path = call.scope.files.resolve(text(node).value)
    if path is None:
        raise NotKnownError
    return path


def matching_files(call: Call, folder: str, pattern: str) -> list[str]:
    """List the project's files that match a glob, which counts from a folder of the project."""
    whole = posixpath.normpath(posixpath.join(_SPECIAL.sub(r"\\\g<0>", folder), pattern))
    fixed = _SPECIAL.split(whole)[0].rpartition("/")[0]
    rest = whole[len(fixed) :].lstrip("/")
    paths = call.scope.files.project.files_in(fixed, recursive="/" in rest or "**" in rest)
    call.scope.run.spend(len(paths) * (whole.count("/") + 1) // 10)
    try:
        return sorted(filter(glob_matcher(whole, "terraform"), paths))
    except ValueError:
        raise NotKnownError from None


def _fileset(call: Call, folder: Value, pattern: Value) -> Value:
    start = _path(call, folder)
    paths = matching_files(call, start, string(pattern))
    return SetOf([Scalar(posixpath.relpath(f"/{p}", f"/{start}"), call.at) for p in paths], call.at)


def _basename(call: Call, node: Value) -> Text:
    path = text(node)
    trimmed = path.value.rstrip("/")
    if not trimmed:
        return path.becomes(path.value[:1] or ".")
    return path[trimmed.rfind("/") + 1 : len(trimmed)]


def _dirname(call: Call, node: Value) -> Text:
    path = text(node)
    if not call.scope.files.is_known(path.value):
        raise NotKnownError
    return path.becomes(posixpath.normpath(posixpath.dirname(path.value)))


_READERS: dict[str, Function] = {
    "file": lambda call, path: string_of(as_saved(call, read_file(call, path))),
    "filebase64": lambda call, path: encoded(call, as_saved(call, read_file(call, path))),
    "templatefile": _templatefile,
    "templatestring": lambda call, template, variables: render(call, text(template), variables),
}
READERS = frozenset(_READERS.values())
FUNCTIONS: dict[str, Function] = {
    **_READERS,
    "fileexists": lambda call, path: call.scope.files.project.is_file(_path(call, path)),
    "fileset": _fileset,
    "abspath": lambda call, path: text(path).becomes(call.scope.files.absolute(_path(call, path))),
    "basename": _basename,
    "dirname": _dirname,
}
