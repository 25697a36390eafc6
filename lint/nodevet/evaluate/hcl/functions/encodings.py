"""Base64, JSON and YAML. What is encoded keeps the place where it was written."""

import base64
import json
import re

from nodevet.core.text import HOLE, Text
from nodevet.core.values import Sequence, Value
from nodevet.evaluate.hcl.functions.arguments import Call, Function, string, text
from nodevet.evaluate.hcl.values import Encoded, EvaluationError, NotKnownError, Packed
from nodevet.evaluate.userdata.payloads import UserData
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.emit import to_json, to_yaml

_ESCAPED_FOR_HTML = re.compile("[<>&]")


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
    return to_json(node).sub(_ESCAPED_FOR_HTML, lambda found: f"\\u{ord(found[0]):04x}")


def _documents(call: Call, node: Value) -> list[Value]:
    written = text(node)
    if not written.value.strip(HOLE + " \n") and node.unknown:
        raise NotKnownError
    call.scope.run.read_characters(len(written))
    stream = read_yaml(written, placeholders=not written.known)
    for problem in stream.failures:
        if not call.scope.run.trying:
            call.scope.run.note(call.at, f"{problem.span} cannot be decoded ({problem.cause})")
        raise NotKnownError if node.unknown else EvaluationError(problem.cause)
    return stream.documents


def _yamldecode(call: Call, node: Value) -> Value | None:
    documents = _documents(call, node)
    if len(documents) > 1:
        raise EvaluationError("there are several documents")
    return documents[0] if documents else None


def _jsondecode(call: Call, node: Value) -> Value | None:
    if not node.unknown:
        try:
            json.loads(string(node))
        except (ValueError, RecursionError):
            raise EvaluationError("it is not JSON") from None
    return _yamldecode(call, node)


FUNCTIONS: dict[str, Function] = {
    "base64encode": _base64encode,
    "textencodebase64": lambda call, node, encoding: _base64gzip(call, node),
    "base64gzip": _base64gzip,
    "base64decode": lambda call, node: decoded(node),
    "jsonencode": lambda call, node: json_text(node),
    "jsondecode": _jsondecode,
    "yamlencode": lambda call, node: to_yaml(node) + "\n",
    "yamldecode": _yamldecode,
    "provider::kubernetes::manifest_encode": lambda call, node: to_yaml(node) + "\n",
    "provider::kubernetes::manifest_decode": _yamldecode,
    "provider::kubernetes::manifest_decode_multi": lambda call, node: Sequence(
        _documents(call, node), call.at
    ),
}
