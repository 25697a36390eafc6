"""The attributes that providers work out from arguments and files alone."""

import re
from collections.abc import Callable

from nodevet.core.text import Text
from nodevet.core.trees import merged
from nodevet.core.values import Scalar, Sequence, Value
from nodevet.evaluate.hcl.evaluate import evaluate
from nodevet.evaluate.hcl.functions.arguments import Call, text
from nodevet.evaluate.hcl.functions.files import Checks, matching_files, read_file, render
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.values import (
    EvaluationError,
    NotKnownError,
    Packed,
    is_open,
    mapping_of,
    string_of,
)
from nodevet.expand.model import UserData

_Arguments = Callable[[str], Value]

_DOCUMENT_START = re.compile(r"^---[ \t]*(?:#.*)?$", re.MULTILINE)
_CODE = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)
# cloud-init tells the type of an untyped part by how it starts.
_TYPES_BY_START = {
    "#!": "text/x-shellscript",
    "#cloud-config": "text/cloud-config",
    "#cloud-boothook": "text/cloud-boothook",
}


def is_computed(kind: str, name: str) -> bool:
    return (kind, name) in _COMPUTED


def computed_attribute(
    kind: str, name: str, argument: _Arguments, at: Text, scope: Scope
) -> Value | None:
    try:
        return _COMPUTED[kind, name](Call(at, scope, evaluate), argument)
    except (EvaluationError, NotKnownError):
        return None


def mime_parts(listed: Value) -> tuple[UserData, ...]:
    """Read a list of `{content, content_type}`. What is out of sight becomes a HOLE."""
    parts = []
    for part in listed.items:
        content, given = part.get("content"), part.get("content_type")
        if not content.absent:
            written = content.text or content.hole
            by_start = (t for s, t in _TYPES_BY_START.items() if written.value.startswith(s))
            declared = None if given.string == "text/plain" else given.string
            name, how = part.get("filename").string, part.get("merge_type").text
            kind, merge_type = declared or next(by_start, "text/plain"), how.value if how else None
            parts.append(UserData(written, kind, filename=name, merge_type=merge_type))
    if is_open(listed):
        parts.append(UserData(listed.hole, "text/plain"))
    return tuple(parts)


def _cloudinit(call: Call, argument: _Arguments) -> Value:
    packed = Packed(call.at, mime_parts(argument("part")))
    if argument("base64_encode").boolean is False:
        boundary = argument("boundary").string or "MIMEBOUNDARY"
        header = f'Content-Type: multipart/mixed; boundary="{boundary}"\nMIME-Version: 1.0\n'
        parts = [
            f"\n--{boundary}\nContent-Type: {part.content_type}\n\n" + part.text
            for part in packed.parts
        ]
        whole = Text.join([call.at.becomes(header), *parts]) + f"\n--{boundary}--\n"
        call.scope.run.check_length(len(whole))
        packed.written = Scalar.of(whole)
    return packed


def _variables(argument: _Arguments) -> Value:
    given = argument("vars")
    given = given.items[0] if given.items else given  # a block, before Terraform 0.12
    secret = argument("sensitive_vars")
    return given if secret.absent else merged(given, secret)


def _template_file(call: Call, argument: _Arguments) -> Value:
    return render(call, text(argument("template")), _variables(argument), "reached")


def _split(stream: Text) -> list[Value]:
    marks = list(_DOCUMENT_START.finditer(stream.value))
    starts, ends = [0, *(m.end() + 1 for m in marks)], [*(m.start() for m in marks), len(stream)]
    documents = (stream[start:end] for start, end in zip(starts, ends, strict=True))
    return [string_of(one) for one in documents if _CODE.search(one.value)]


def _file_documents(call: Call, argument: _Arguments) -> Value:
    return Sequence(_split(text(argument("content"))), call.at)


def _matches(call: Call, argument: _Arguments) -> Value:
    files = call.scope.files
    pattern = files.resolve(text(argument("pattern")).value)
    if pattern is None:
        raise NotKnownError
    paths = matching_files(call, "", pattern)
    return Sequence([Scalar(files.absolute(path), call.at) for path in paths], call.at)


def _path_documents(call: Call, argument: _Arguments) -> Value:
    documents = []
    for path in _matches(call, argument).items:
        content = read_file(call, path)
        if (is_plain := argument("disable_template")).boolean is not True:
            checks: Checks = "reached" if is_plain.absent or is_plain.boolean is False else "none"
            content = text(render(call, content, _variables(argument), checks))
        documents += _split(content)
    return Sequence(documents, call.at)


def _by_key(listing: Callable[[Call, _Arguments], Value]) -> Callable[[Call, _Arguments], Value]:
    def manifests(call: Call, argument: _Arguments) -> Value:
        documents = enumerate(listing(call, argument).items)
        return mapping_of(((Scalar(index, call.at), one) for index, one in documents), call.at)

    return manifests


_COMPUTED: dict[tuple[str, str], Callable[[Call, _Arguments], Value]] = {
    ("cloudinit_config", "rendered"): _cloudinit,
    ("template_cloudinit_config", "rendered"): _cloudinit,
    ("template_file", "rendered"): _template_file,
    ("local_file", "content"): lambda call, argument: (
        argument("content")
        if argument("content").present
        else string_of(read_file(call, argument("filename")))
    ),
    ("kubectl_file_documents", "documents"): _file_documents,
    ("kubectl_file_documents", "manifests"): _by_key(_file_documents),
    ("kubectl_path_documents", "documents"): _path_documents,
    ("kubectl_path_documents", "manifests"): _by_key(_path_documents),
    ("kubectl_filename_list", "matches"): _matches,
}
