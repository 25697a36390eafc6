"""Flux's `postBuild`: variables, filled in after the build.

Flux turns a variable that is not set into nothing. Here it stays a placeholder.
"""

import re
from collections.abc import Collection
from functools import cached_property

from nodevet.catalogue import POOLS_AND_CLASSES
from nodevet.core.limits import MAX_USER_DATA_BYTES
from nodevet.core.source import Related
from nodevet.core.text import Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.expand.gitops.build import Moment
from nodevet.expand.gitops.resources import Resource
from nodevet.expand.model import Doubt, Unquoted
from nodevet.expand.releases.neighbours import Neighbours, data_of
from nodevet.read.placeholders import has_placeholder, string_node
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.emit import to_yaml

_OPT_OUT = "kustomize.toolkit.fluxcd.io/substitute"
_VARIABLE = re.compile(r"\$\$|\$\{(?P<name>[A-Za-z_]\w*)(?P<form>(?:[^{}]|\{[^{}]*\})*)\}")
_DEFAULT = re.compile(r":?=|:-")
_SLICE = re.compile(r":([0-9]{1,6})(?::([0-9]{1,6}))?")
_REPLACE = re.compile(r"/(/?)([^/\\$#%][^/\\$]*)/([^/\\$]*)")
_CASES = {"^^": str.upper, ",,": str.lower}
_LINE_BREAK = re.compile("\n")


class Substitution:
    def __init__(self, applier: Value, around: Neighbours, given: Collection[str]) -> None:
        self._post_build = applier.get("spec", "postBuild")
        self._namespace = applier.get("metadata", "namespace").string
        self._around = around
        self._given = given  # the variables that the user supplies
        self._used: dict[str, Value] = {}  # by the object at hand, one for each file
        self._guessed: list[Value] = []  # what it took, although an unseen source comes later
        self._overridable: set[str] | None = None  # None: all sources are in sight

    def __call__(self, resources: list[Resource], _: Moment) -> list[Resource]:
        return [self._substituted(one) for one in resources]

    def _substituted(self, resource: Resource) -> Resource:
        marks = (resource.root.get("metadata", one, _OPT_OUT) for one in ("labels", "annotations"))
        if any(mark.string == "disabled" for mark in marks):
            return resource
        self._used = {}
        self._guessed = []
        root = (
            with_leaves(resource.root, self._leaf, self._keys)
            if self._runs
            else _unfilled(resource.root)
        )
        if root is resource.root:
            return resource
        document = resource.becomes(root).document
        sources = (Related(one.span, "a variable is set here") for one in self._used.values())
        shaped = document._replace(shaped_by=(*document.shaped_by, *sources))
        filled = Resource(shaped, resource.identities)
        reason = "a `substituteFrom` source that is out of sight may override a variable"
        return filled.doubted(Doubt(reason, tuple(self._guessed))) if self._guessed else filled

    @cached_property
    def _runs(self) -> bool:
        """With no variable at all, Flux leaves even `${name:=default}` as it is."""
        has_any = self._variables or self._overridable is not None or self._given
        is_forced = self._post_build.get("substituteStrategy").string == "Always"
        return bool(has_any or is_forced or not self._post_build.known)

    def _leaf(self, leaf: Value) -> Value:
        text = leaf.text if leaf.unknown or "$$" in (leaf.string or "") else None
        if text is None or (filled := self._filled(text)).value == text.value:
            return leaf
        if len(filled) > MAX_USER_DATA_BYTES:
            return Unknown(text)
        # Flux writes the object without needless quotes, fills it in, and parses it again.
        if to_yaml(leaf).value != text.value:
            return string_node(filled)
        stream = read_yaml(filled)
        is_block = isinstance(stream.first, Mapping | Sequence) and filled.value[0] not in "[{"
        if stream.failures or is_block:
            return Unknown(text)
        value = stream.first
        if isinstance(value, Scalar) and not value.absent and value.string is None:
            return Unquoted(value.value, value.source, value.start, value.end)
        return value

    def _keys(self, node: Mapping) -> Mapping:
        if not node.open:  # as any map is whose key holds a variable
            return node
        entries: dict[str, Value] = {}
        for name, value in node.entries.items():
            key = self._leaf(value.key) if value.key and value.key.unknown else None
            entries |= {key.string: value.under(key)} if key and key.string else {name: value}
        return node if entries == node.entries else node.with_entries(entries)

    def _filled(self, text: Text) -> Text:
        return text.sub(_VARIABLE, lambda match: self._expanded(text, match))

    def _expanded(self, text: Text, match: re.Match[str]) -> Text | str:
        if match["name"] is None:
            return "$"
        if self._is_given(match["name"]):
            return text.group(match)  # filled in later, as in any manifest
        form, value = text.group(match, "form"), self._value_of(match["name"])
        if default := _DEFAULT.match(form.value):
            if value is None and self._overridable is not None:
                self._guessed.append(Scalar.of(form))
            return value or self._filled(form[default.end() :])
        if value is not None and not form:
            return value
        changed = _transformed(value, form.value) if value and value.known else None
        return text.group(match) if changed is None else changed

    def _is_given(self, name: str) -> bool:
        """`--var` stands for the sources that are out of sight."""
        is_settled = name in self._variables and name not in (self._overridable or ())
        return name in self._given and not is_settled

    def _value_of(self, name: str) -> Text | None:
        value = self._variables.get(name)
        if value is None:
            return None
        self._used.setdefault(value.span.path, value)
        if name in (self._overridable or ()):
            self._guessed.append(value)
        if value.text is None:
            return value.hole
        return value.text.sub(_LINE_BREAK, lambda _: "")

    @cached_property
    def _variables(self) -> dict[str, Value]:
        variables: dict[str, Value] = {}
        for reference in self._post_build.get("substituteFrom").items:
            source = self._around.find(reference, self._namespace)
            if source is None or source.get("data").open or source.get("sops").present:
                self._overridable = set(variables)
            variables |= self._settled(data_of(source))
        return variables | self._settled(dict(self._post_build.get("substitute").pairs()))

    def _settled(self, later: dict[str, Value]) -> dict[str, Value]:
        if self._overridable:
            self._overridable -= later.keys()
        return later


def _unfilled(root: Value) -> Value:
    """Make text of the variables. In user data they are the shell's."""
    user_data = root.get("spec", "userData")

    def as_text(leaf: Value) -> Value:
        if not isinstance(leaf, Unknown) or leaf.written is None or leaf is user_data:
            return leaf
        return leaf if has_placeholder(_VARIABLE.sub("", leaf.written.text.value)) else leaf.written

    return with_leaves(root, as_text) if root.get("kind").string in POOLS_AND_CLASSES else root


def _transformed(value: Text, form: str) -> Text | None:
    if "$" in value.value:
        return None
    if part := _SLICE.fullmatch(form):
        rest = value[int(part[1]) :]
        return rest[: int(part[2])] if part[2] else rest
    if swap := _REPLACE.fullmatch(form):
        return value.becomes(value.value.replace(swap[2], swap[3], -1 if swap[1] else 1))
    return value.becomes(_CASES[form](value.value)) if form in _CASES else None
