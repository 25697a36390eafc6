"""Placeholders that count only in a pool or class, and defaults that are written into one."""

from nodevet.core.patterns import regex
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Scalar, Unknown, Value
from nodevet.read.placeholders import has_placeholder
from nodevet.read.stand_ins import is_stand_in
from nodevet.read.yaml.scalars import YamlScalar, resolve_plain

_WITH_DEFAULT = regex(r"(?<!\$)\$\{\w+:?[=-]([^${}]+)\}")


def with_blanks_resolved(root: Value) -> Value:
    """Make `<name>`, `VPC_ID` and `set-me` unknown, and `${TTL:=24h}` 24h. Not in user data."""
    user_data = root.get("spec", "userData")
    return with_leaves(
        root, lambda leaf: leaf if leaf is user_data else _resolved(leaf), _open_at_blank_keys
    )


def _resolved(leaf: Value) -> Value:
    if isinstance(leaf, Unknown):
        return leaf if leaf.written is None else _with_default(leaf, leaf.written)
    if isinstance(leaf, Scalar) and (value := leaf.string):
        return Unknown.holding(leaf) if is_stand_in(value) else leaf
    return leaf


def _open_at_blank_keys(mapping: Mapping) -> Mapping:
    if "<" not in "".join(mapping.entries):
        return mapping
    blanks = {
        name: value.under(Unknown.holding(value.key))
        for name, value in mapping.entries.items()
        if "<" in name and isinstance(value.key, Scalar) and is_stand_in(name)
    }
    return mapping.with_entries(mapping.entries | blanks, open=True) if blanks else mapping


def _with_default(unknown: Unknown, written: Scalar) -> Value:
    text = written.text
    filled = text.sub(_WITH_DEFAULT, lambda match: text.group(match, 1))
    if filled is text or has_placeholder(filled.value):
        return unknown
    if isinstance(written, YamlScalar) and not written.style:
        unquoted = filled.strip("\"'")
        if len(unquoted) == len(filled):
            return _resolved(Scalar(resolve_plain(filled.value), filled))
        return Scalar.of(unquoted) if unquoted.value else unknown
    return _resolved(Scalar.of(filled))
