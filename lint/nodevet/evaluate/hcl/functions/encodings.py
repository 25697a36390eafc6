"""Base64, JSON and YAML. What is encoded keeps the place where it was written."""

import base64
import json
import re
from datetime import datetime

from nodevet.core.diagnostics import Fault
from nodevet.core.text import HOLE, Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Scalar, Sequence, Value
from nodevet.evaluate.hcl.functions.arguments import Call, Function, string, text
from nodevet.evaluate.hcl.functions.yaml_layout import yaml_text
from nodevet.evaluate.hcl.values import (
    Encoded,
    EvaluationError,
    LongNumber,
    NotKnownError,
    Opaque,
    Packed,
)
from nodevet.evaluate.userdata.payloads import UserData
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.emit import to_json, to_yaml
from nodevet.read.yaml.scalars import YamlScalar

_ESCAPED_FOR_HTML = re.compile("[<>&]")
_CONTENT = re.compile(r"(?m)^[ \t]*[^#\s]")
_AFTER_END = re.compile(r"(?m)^\.\.\.\n+[^#\s.]")
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]+")
_NO_NUMBER = re.compile(r".*_.*|[-+]?0b[01]+")
_DATE = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?P<time>[Tt ].*)?")


def encoded(call: Call, plain: Text) -> Value:
    if not plain.known:
        return Packed(call.at, (UserData(plain),))
    call.scope.run.check_length(len(plain))
    return Encoded(base64.b64encode(plain.value.encode(errors="replace")).decode(), plain)


def decoded(node: Value) -> Text:
    """Return the text that base64 stands for."""
    if isinstance(node, Encoded):
        return node.decoded
    if isinstance(node, Packed) and len(node.parts) == 1 and not node.parts[0].content_type:
        return node.parts[0].text
    try:
        data = base64.b64decode(re.sub("[\r\n]", "", string(node)), validate=True)
        return text(node).becomes(data.decode())
    except ValueError:
        raise EvaluationError("it is not base64 of text") from None


def _base64encode(call: Call, node: Value) -> Value:
    return Packed(call.at, node.parts) if isinstance(node, Packed) else encoded(call, text(node))


def _base64gzip(call: Call, node: Value) -> Value:
    return Packed(call.at, node.parts if isinstance(node, Packed) else (UserData(text(node)),))


def json_text(node: Value) -> Text:
    node = with_leaves(
        node, lambda one: Opaque(one.place, "") if isinstance(one, LongNumber) else one
    )
    return to_json(node).sub(_ESCAPED_FOR_HTML, lambda found: f"\\u{ord(found[0]):04x}")


def _documents(call: Call, node: Value) -> list[Value]:
    written = text(node)
    if not written.value.strip(HOLE + " \n") and node.unknown:
        raise NotKnownError
    call.scope.run.read_characters(len(written))
    stream = read_yaml(written, placeholders=not written.known)
    run = call.scope.run
    for problem in stream.failures:
        if run.trying and problem.fault is Fault.SYNTAX and not node.unknown:
            raise EvaluationError(problem.cause)
        run.note(call.at, f"{problem.span} cannot be decoded ({problem.cause})")
        if not run.trying and problem.fault is Fault.SYNTAX and (fault := stream.lasting(problem)):
            run.record(fault)
        raise NotKnownError
    return stream.documents


def _as_terraform_reads(leaf: Value) -> Value:
    """Unlike Kubernetes, it knows dates, and no octal or binary numbers."""
    if not isinstance(leaf, YamlScalar) or leaf.style or not leaf.text.value[-1:].isalnum():
        return leaf
    written = leaf.text
    if leaf.string is None and _NO_NUMBER.fullmatch(written.value):
        return Scalar.of(written)
    if leaf.string is None and _LEADING_ZERO.fullmatch(written.value[:20]):
        return Scalar(int(written.value), written) if leaf.integer is not None else leaf
    if not (found := _DATE.fullmatch(written.value)):
        return leaf
    try:
        day = datetime.strptime(written.value, "%Y-%m-%d").date()
    except ValueError:
        return Opaque(written, written.value) if found["time"] else leaf
    return Scalar(f"{day}T00:00:00Z", written)


def _yamldecode(call: Call, node: Value) -> Value | None:
    documents = _documents(call, node)
    if len(documents) > 1 or (not node.unknown and _AFTER_END.search(string(node))):
        raise EvaluationError("the text holds several YAML documents")
    if not documents and not node.unknown and not _CONTENT.search(string(node)):
        raise EvaluationError("the text holds no YAML document")
    return with_leaves(documents[0], _as_terraform_reads) if documents else None


def _jsondecode(call: Call, node: Value) -> Value | None:
    if not node.unknown:
        try:
            json.loads(string(node))
        except json.JSONDecodeError as error:
            span = text(node).span(error.pos, min(error.pos + 1, len(error.doc)))
            raise EvaluationError("the text is not JSON", span, "Correct its syntax.") from None
        except (ValueError, RecursionError):
            raise NotKnownError from None
    with call.scope.run.tracing() as trail:
        try:
            return next(iter(_documents(call, node)), None)
        finally:
            trail.failures.clear()  # some JSON is no YAML


FUNCTIONS: dict[str, Function] = {
    "base64encode": _base64encode,
    "textencodebase64": lambda call, node, encoding: _base64gzip(call, node),
    "base64gzip": _base64gzip,
    "base64decode": lambda call, node: decoded(node),
    "jsonencode": lambda call, node: json_text(node),
    "jsondecode": _jsondecode,
    "yamlencode": lambda call, node: yaml_text(node),
    "yamldecode": _yamldecode,
    "provider::kubernetes::manifest_encode": lambda call, node: to_yaml(node) + "\n",
    "provider::kubernetes::manifest_decode": _yamldecode,
    "provider::kubernetes::manifest_decode_multi": lambda call, node: Sequence(
        _documents(call, node), call.at
    ),
}
