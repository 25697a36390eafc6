"""HCL's JSON syntax, as in `main.tf.json`. Nested blocks, unless dynamic, are read as arguments."""

import json
from collections.abc import Callable, Iterator
from functools import partial

from nodevet.core.diagnostics import Flaw
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.read.hcl import syntax
from nodevet.read.hcl.parser import parse_body, parse_template
from nodevet.read.hcl.syntax import Attribute, Block, Body, Expression, HclError
from nodevet.read.placeholders import has_placeholder
from nodevet.read.yaml import read_yaml

_COMMENT_KEY = "//"


def parse_json_body(source: Text, label_counts: dict[str, int]) -> Body:
    """Read the blocks that `label_counts` names; with none, a file of plain values."""
    stream = read_yaml(source, placeholders=False)
    for problem in stream.failures:
        raise HclError(
            f"line {problem.span.line} is not valid JSON ({problem.cause})", _malformed(source)
        )
    if not label_counts:
        return _body(stream.first, _literal)
    blocks: list[Block] = []
    for kind, count in label_counts.items():
        blocks += _blocks(kind, (), stream.first.get(kind), count)
    return Body({}, blocks)


def _malformed(source: Text) -> Flaw | None:
    try:
        json.loads(source.value)
    except json.JSONDecodeError as error:
        rest = source.value[max(error.pos - 1, 0) :].partition("\n")[0]
        if not has_placeholder(rest[0:1] + rest[1:].partition('"')[0]):
            span = source.span(error.pos, min(error.pos + 1, len(source)))
            return Flaw(span, "the file is not JSON", "Correct its syntax.")
    except (ValueError, RecursionError):
        pass
    return None


def _blocks(kind: str, labels: tuple[str, ...], node: Value, count: int) -> Iterator[Block]:
    for one in node.items or [node]:
        if len(labels) < count:
            for label, inner in one.pairs():
                yield from _blocks(kind, (*labels, label), inner, count)
        elif isinstance(one, Mapping):
            yield Block(kind, labels, (node.key or one).place, _block_body(kind, one))


def _body(node: Value, build: Callable[[Value], Expression]) -> Body:
    pairs = (pair for pair in node.pairs() if pair[0] != _COMMENT_KEY)
    return Body({k: Attribute(_key(k, v), v.place, partial(build, v)) for k, v in pairs}, [])


def _block_body(kind: str, node: Value) -> Body:
    attributes = _body(node, _literal if kind == "variable" else _expression).attributes
    # These two strings hold an expression, and not a template.
    name = {"variable": "type", "dynamic": "iterator"}.get(kind, "")
    if (code := node.get(name).text) and name in attributes:
        attributes[name] = Attribute(attributes[name].name, code, partial(_parsed, code))
    inner, count = ("content", 0) if kind == "dynamic" else ("dynamic", 1)
    if kind == "locals" or attributes.pop(inner, None) is None:
        return Body(attributes, [])
    return Body(attributes, [*_blocks(inner, (), node.get(inner), count)])


def _parsed(code: Text) -> Expression:
    return parse_body("v = " + code).attributes["v"].expression


def _literal(node: Value) -> Expression:
    return syntax.Literal(node.place, node)


def _expression(node: Value) -> Expression:
    if isinstance(node, Mapping):
        entries = [(_expression(Scalar.of(_key(k, v))), _expression(v)) for k, v in node.pairs()]
        return syntax.ObjectOf(node.place, tuple(entries))
    if isinstance(node, Sequence):
        return syntax.ListOf(node.place, tuple(map(_expression, node.items)))
    return parse_template(node.text) if node.text and "{" in (node.string or "") else _literal(node)


def _key(name: str, value: Value) -> Text:
    return (value.key or value).place.strip('"').becomes(name)
