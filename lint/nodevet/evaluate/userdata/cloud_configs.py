"""Merges cloud-config parts into the one configuration that cloud-init acts on."""

from nodevet.core.patterns import regex
from nodevet.core.values import Mapping, Sequence, Value

_Mergers = dict[str, list[str]]  # the options for `dict`, `list` and `str`

_MERGER = regex(r"(\w+)\(([^()]*)\)")
_DEFAULT: _Mergers = {"dict": ["replace"], "list": []}
_KEEPING_ALL: _Mergers = {"dict": ["recurse_list"], "list": ["append"]}


def merged(earlier: Value | None, later: Value, header: str | None) -> Value:
    """The later part says how, by a key or its `Merge-Type`. By default each key is replaced."""
    if earlier is None or not isinstance(earlier, Mapping):
        return later
    return _merged(earlier, later, _mergers(later, header))


def _mergers(root: Value, header: str | None) -> _Mergers:
    given = next(
        (one for key in ("merge_how", "merge_type") if not (one := root.get(key)).absent), None
    )
    if given is None and not header:
        return _DEFAULT
    mergers = _parsed(header or "") | _parsed((given.string if given else None) or "")
    for entry in given.items if given else ():
        name, *options = entry.items or [entry.get("name"), *entry.get("settings").items]
        mergers[name.string or ""] = [option.string or "" for option in options]
    return mergers if mergers and (given is None or given.known) else _KEEPING_ALL


def _parsed(written: str) -> _Mergers:
    found = _MERGER.findall(written.lower().replace("-", "_"))
    return {name: [option.strip() for option in options.split(",")] for name, options in found}


def _merged(old: Value, new: Value, mergers: _Mergers) -> Value:
    if isinstance(old, Sequence) and "list" in mergers:
        return old.with_items(_merged_items([*old.items], [*new.items], mergers["list"]))
    if not (isinstance(old, Mapping) and isinstance(new, Mapping) and "dict" in mergers):
        return old
    options, entries = mergers["dict"], dict(old.pairs())
    merges_lists = "recurse_array" in options or "recurse_list" in options
    for key, value in new.pairs():
        if (
            key not in entries
            or "replace" in options
            or (value.absent and "allow_delete" in options)
        ):
            entries[key] = value
        elif isinstance(value, Mapping) or (isinstance(value, Sequence) and merges_lists):
            entries[key] = _merged(entries[key], value, mergers)
    return old.with_entries(entries)


def _merged_items(old: list[Value], new: list[Value], options: list[str]) -> list[Value]:
    if "append" in options:
        return old + new
    if "prepend" in options:
        return new + old
    keeps_old = "no_replace" in options and "replace" not in options
    return old if keeps_old else new[: len(old)] + old[len(new) :]
