"""Edits of one key or value, in the quotes that it has."""

import json
import re

from nodevet.core.fixes import RenameKey, SetValue
from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.core.values import Plain, Scalar, Value
from nodevet.fix.lines import editable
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
        return Splice(editable(node.text), str(value))
    span, new = _with_quotes(node), spelt(value)
    if '"' in new and any(a.style == '"' and a.start < span.start for a in scalars_around(span)):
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
