"""HCL's JSON syntax, as in `main.tf.json`. Nested blocks are read as arguments."""

from collections.abc import Iterator
from functools import partial

from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.read.hcl import syntax
from nodevet.read.hcl.parser import parse_template
from nodevet.read.hcl.syntax import Attribute, Block, Body, Expression, HclError
from nodevet.read.yaml import read_yaml

_COMMENT_KEY = "//"


def parse_json_body(source: Text, label_counts: dict[str, int]) -> Body:
    """Read the blocks that `label_counts` names; with none, a file of plain values."""
    stream = read_yaml(source, placeholders=False)
    for problem in stream.failures:
        raise HclError(f"line {problem.span.line} is not valid JSON ({problem.cause})")
    if not label_counts:
        return _body(stream.first, has_templates=False)
    blocks = [
        block
        for kind, count in label_counts.items()
        for block in _blocks(kind, (), stream.first.get(kind), count)
    ]
    return Body({}, blocks)


def _blocks(kind: str, labels: tuple[str, ...], node: Value, count: int) -> Iterator[Block]:
    for one in node.items or [node]:
        if len(labels) < count:
            for label, inner in one.pairs():
                yield from _blocks(kind, (*labels, label), inner, count)
        elif isinstance(one, Mapping):
            body = _body(one, has_templates=kind != "variable")
            yield Block(one.place, kind, labels, (node.key or one).place, body)


def _body(node: Value, *, has_templates: bool) -> Body:
    attributes = {
        name: Attribute(_key(name, value), value.place, partial(_expression, value, has_templates))
        for name, value in node.pairs()
        if name != _COMMENT_KEY
    }
    return Body(attributes, [])


def _expression(node: Value, has_templates: bool) -> Expression:
    at = node.place
    if has_templates and isinstance(node, Mapping):
        entries = [(Scalar.of(_key(name, value)), value) for name, value in node.pairs()]
        return syntax.ObjectOf(
            at, tuple((_expression(key, True), _expression(one, True)) for key, one in entries)
        )
    if has_templates and isinstance(node, Sequence):
        return syntax.ListOf(at, tuple(_expression(item, True) for item in node.items))
    if has_templates and node.text and "{" in (node.string or ""):
        return parse_template(node.text)
    return syntax.Literal(at, node)


def _key(name: str, value: Value) -> Text:
    return (value.key or value).place.strip('"').becomes(name)
