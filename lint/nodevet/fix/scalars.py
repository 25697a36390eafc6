"""Edits of one key or value, in the quotes that it has."""

import json
import re

from nodevet.core.fixes import RenameKey, SetValue
from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.core.values import Plain, Scalar, Value
from nodevet.fix.lines import before, editable
from nodevet.fix.splices import Splice, UnfixableError
from nodevet.fix.surroundings import scalars_around
from nodevet.read.yaml.scalars import YamlScalar, resolve_plain

# Means itself between any quotes, in YAML, JSON and HCL.
_WORD = regex(r"\w[\w./@*+=-]*", re.ASCII)


def spelt(value: Plain) -> str:
    """Return a value as YAML, with quotes only if it needs them."""
    is_plain = isinstance(value, str) and _WORD.fullmatch(value) and resolve_plain(value) == value
    return str(value) if is_plain else json.dumps(value)


def value_set(edit: SetValue) -> Splice:
    node, value = edit
    if not isinstance(node, Scalar):
        raise UnfixableError
    if node.string is not None and spelt(value) == value:
        span = editable(node.text)
        is_number = span.written.isdigit() and not before(span).endswith(("'", '"'))
        if not is_number:  # which a template or a type has turned into text
            return Splice(span, str(value))
    else:
        span = _with_quotes(node)
    around = scalars_around(span)
    is_block_yaml = around and not any(one.in_flow for one in around)
    new = spelt(value) if is_block_yaml else json.dumps(value)  # JSON and HCL have no bare text
    if '"' in new and any(one.style == '"' and one.start < span.start for one in around):
        raise UnfixableError  # it would end the text that this YAML lies in
    return Splice(span, new)


def key_renamed(edit: RenameKey) -> Splice:
    key = edit.node.key
    if not isinstance(key, Scalar) or spelt(edit.name) != edit.name:
        raise UnfixableError
    return Splice(editable(key.text), edit.name)


def _with_quotes(node: Value) -> Span:
    """A type can be changed only if no template stands between the scalar and its file."""
    if not isinstance(node, YamlScalar) or node.style in ("|", ">"):
        raise UnfixableError
    editable(node.source[max(node.start - 1, 0) : node.end])
    if node.source.value[node.start] in "&!":
        raise UnfixableError
    return node.span
