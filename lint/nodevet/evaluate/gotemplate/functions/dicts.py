"""Maps. `set`, `unset` and the merges change their first argument, as in Sprig."""

from __future__ import annotations

from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.evaluate.gotemplate.calls import CallContext, Tree, UnknowableError, function
from nodevet.evaluate.gotemplate.marks import BLANK, unmarked
from nodevet.evaluate.gotemplate.operands import (
    Builtin,
    blank,
    key_of,
    known_truth,
    may_be_unset,
    measured,
    string,
)
from nodevet.evaluate.gotemplate.printing import printed
from nodevet.evaluate.gotemplate.stops import described


@function("dict")
def make_dict(site: CallContext, *flat: Value) -> Value:
    made = Mapping({}, site.where)
    values = [*flat[1::2], Scalar.of(site.where[:0])]
    for key, value in zip(flat[::2], values, strict=False):
        put(made, printed(measured(key, site.evaluator.step_limit)), value)
    return made


@function("set")
def put(mapping: Mapping, name: Text, value: Value) -> Value:
    key = string(name, may_hold_placeholders=True)
    mapping.entries[name.value] = _under(value, key)
    mapping.open |= key.unknown or BLANK in name.value
    return mapping


def _under(value: Value, key: Value) -> Value:
    """A map is stored itself, not a copy, so that all who hold it see it change."""
    if not isinstance(value, Mapping):
        return value.under(key)
    value.key = value.key or key
    return value


@function("unset")
def unset(mapping: Mapping, name: str) -> Value:
    mapping.entries.pop(name, None)
    return mapping


@function("get")
def get(site: CallContext, mapping: Value, name: str) -> Value:
    if mapping.unknown:
        raise UnknowableError
    entries = mapping.entries if isinstance(mapping, Mapping) else {}
    return entries.get(name) or blank(site.where)


@function("hasKey")
def has_key(mapping: Value, name: str) -> bool:
    if mapping.unknown or may_be_unset(mapping.get(name)):
        raise UnknowableError
    return isinstance(mapping, Mapping) and name in mapping.entries


@function("dig")
def dig(site: CallContext, *arguments: Value) -> Value:
    *path, fallback, value = arguments
    for key in path:
        if value.unknown or key.string is None:
            raise UnknowableError
        if not isinstance(value, Mapping):
            site.stop(f"`dig` meets {described(value)} where it needs a map", value)
        if not isinstance(value, Mapping) or unmarked(key.string) not in value.entries:
            return fallback
        value = value.entries[unmarked(key.string)]
    return value


@function("keys")
def keys(*mappings: Mapping) -> list[Value]:
    return [key_of(*pair) for mapping in mappings for pair in sorted(mapping.entries.items())]


@function("values")
def values_of(mapping: Mapping) -> list[Value]:
    return [value for _, value in sorted(mapping.entries.items())]


@function("pluck")
def pluck(name: str, *mappings: Mapping) -> list[Value]:
    return [mapping.entries[name] for mapping in mappings if name in mapping.entries]


@function("pick")
def pick(mapping: Mapping, *names: str) -> dict[str, Value]:
    return {name: mapping.entries[name] for name in names if name in mapping.entries}


@function("omit")
def omit(mapping: Mapping, *names: str) -> dict[str, Value]:
    return {name: value for name, value in mapping.entries.items() if name not in names}


@function("deepCopy", must=True)
def copy_of(site: CallContext, value: Tree) -> Value:
    if value.absent:
        site.stop(f"`deepCopy` is given {described(value)}", value)
    return deep_copy(value)


def deep_copy(value: Value) -> Value:
    if isinstance(value, Mapping) and not isinstance(value, Builtin):
        return value.with_entries({k: deep_copy(child) for k, child in value.entries.items()})
    if isinstance(value, Sequence):
        return value.with_items([deep_copy(item) for item in value.items])
    return value


@function("merge", must=True)
def merge(site: CallContext, target: Mapping, *sources: Mapping) -> Value:
    for source in sources:
        _merge(site, target, source, overwrite=False)
    return target


@function("mergeOverwrite", must=True)
def merge_overwriting(site: CallContext, target: Mapping, *sources: Mapping) -> Value:
    for source in sources:
        _merge(site, target, source, overwrite=True)
    return target


def _merge(site: CallContext, target: Mapping, source: Mapping, *, overwrite: bool) -> None:
    """Without `overwrite`, a value still gives way if it is empty, false or zero."""
    site.evaluator.step_limit.spend(1 + len(source.entries))
    target.open |= source.open
    for name, value in list(source.entries.items()):
        old = target.entries.get(name)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            if old is not value:
                _merge(site, old, value, overwrite=overwrite)
        elif overwrite or (not value.absent and (old is None or known_truth(old) is False)):
            target.entries[name] = value
