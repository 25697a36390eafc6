"""Functions that read the project's files, and functions on paths."""

import posixpath
import re
from collections.abc import Collection
from typing import Literal, TypeAlias

from nodevet.core.errors import nearest
from nodevet.core.globs import glob_matcher
from nodevet.core.source import Related
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.decoding import UTF_8, encoding_flaw, stray_flaw
from nodevet.discover.pipelines import may_be_overwritten
from nodevet.discover.project import Project
from nodevet.evaluate.hcl.conversion import typed
from nodevet.evaluate.hcl.functions.arguments import Call, Function, mapping, string, text
from nodevet.evaluate.hcl.functions.encodings import encoded
from nodevet.evaluate.hcl.functions.saved import as_saved, with_line_ends
from nodevet.evaluate.hcl.types import STRING
from nodevet.evaluate.hcl.values import (
    Blank,
    EvaluationError,
    NotKnownError,
    Opaque,
    SetOf,
    is_open,
    string_of,
)
from nodevet.read.encodings import normalised
from nodevet.read.hcl import HclError
from nodevet.read.hcl.syntax import free_names

Checks: TypeAlias = Literal["none", "reached", "all"]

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
        if run.cautious and not _is_certainly_missing(call, path):
            raise NotKnownError
        cause, remedy = (
            f"the file {quoted(path)} does not exist",
            "Correct the path, or restore the file.",
        )
        raise EvaluationError(cause, None, remedy)
    file = files.project.read(path)
    if file is None or (run.cautious and files.project.index.once(may_be_overwritten, path)):
        raise NotKnownError
    return Text.of(file)


def _read_text(call: Call, reference: Value) -> Text:
    """Read a file that has to be UTF-8. UTF-16 without a mark happens to be valid as that."""
    content = read_file(call, reference)
    file = content.span(0, 0).file
    flaw = encoding_flaw(file, "Terraform", (*UTF_8, "utf-16-le", "utf-16-be"))
    if flaw := flaw or stray_flaw(file, "Terraform", file.stray_bytes):
        used = Related(call.at.span(), "it is read here")
        call.scope.run.fail(EvaluationError(flaw.cause, flaw.span, flaw.remedy, used), call.at)
    return content


def _is_certainly_missing(call: Call, path: str) -> bool:
    from nodevet.discover.absence import is_lost

    files, name = call.scope.files, names.name_of(path)
    is_elsewhere = name in map(names.name_of, files.project.index.store.paths)
    is_anchored = files.is_sure or ("path.module" in call.at.value and not is_elsewhere)
    return is_anchored and is_lost(Project(files.project.index), path)


def render(call: Call, template: Text, variables: Value, checks: Checks = "none") -> Value:
    """Render a template. `checks` says which of its names have to be among `variables`."""
    run = call.scope.run
    given = {} if variables.unknown or variables.absent else dict(mapping(variables).pairs())
    try:
        parsed = call.scope.files.template(normalised(template))
    except HclError as error:
        if error.malformed and checks != "none":
            span, cause, remedy = error.malformed
            used = Related(call.at.span(), "it is rendered here")
            run.fail(EvaluationError(cause, span, remedy, used), call.at)
        run.note(call.at, f"the template in {template.span().path} is unread: {error}")
        raise NotKnownError from None

    def missing(name: str, at: Text) -> Value:
        if checks != "none" and not is_open(variables) and template.known:
            run.fail(_not_given(at, given, call.at), at)
        return Opaque(at, name)

    for at in free_names(parsed, frozenset(given)) if checks == "all" else ():
        missing(at.value, at)
    return call.evaluate(parsed, call.scope.of_template(given, missing))


def _not_given(at: Text, given: Collection[str], call: Text) -> EvaluationError:
    near = nearest(at.value, given)
    remedy = f"Pass it, or if it is meant for the shell, write `$${{{at.value}}}`."
    remedy = f"Did you mean {quoted(near)}?" if near and not at.value.isupper() else remedy
    cause = f"a template uses {quoted(at.value)}, which is not among the variables that it is given"
    return EvaluationError(cause, at.span(), remedy, Related(call.span(), "they are given here"))


def _fileexists(call: Call, node: Value) -> bool:
    exists = call.scope.files.project.is_file(path := _path(call, node))
    if call.scope.run.cautious and not exists and not _is_certainly_missing(call, path):
        raise NotKnownError
    return exists


def _templatefile(call: Call, path: Value, variables: Value) -> Value:
    template = _read_text(call, path)
    rendered, file = render(call, template, variables, "all"), template.span(0, 0).file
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
    found: list[Value] = [Scalar(posixpath.relpath(f"/{p}", f"/{start}"), call.at) for p in paths]
    if call.scope.run.cautious and not found:
        raise NotKnownError  # they may be generated
    return typed(SetOf(found, call.at), "set", STRING)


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
    "file": lambda call, path: string_of(as_saved(call, _read_text(call, path))),
    "filebase64": lambda call, path: encoded(call, as_saved(call, read_file(call, path))),
    "templatefile": _templatefile,
    "templatestring": lambda call, source, names: render(call, text(source), names, "reached"),
}
READERS = frozenset(_READERS.values())
FUNCTIONS: dict[str, Function] = {
    **_READERS,
    "fileexists": _fileexists,
    "fileset": _fileset,
    "abspath": lambda call, path: text(path).becomes(call.scope.files.absolute(_path(call, path))),
    "basename": _basename,
    "dirname": _dirname,
}
