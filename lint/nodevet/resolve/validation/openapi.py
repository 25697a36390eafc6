"""Converts a CRD's schema to the form of our own. What is malformed in it sets no constraint."""

from collections.abc import Iterator
from math import isfinite

from nodevet.core import cel
from nodevet.core.go_patterns import go_regex
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import counted, quoted
from nodevet.resolve.validation import schema
from nodevet.resolve.validation.bundled import metadata_tree
from nodevet.resolve.validation.checks.crd_rules import compiled
from nodevet.resolve.validation.schema import Schema, Tree, field_at
from nodevet.resolve.validation.walk import KEEPS_UNKNOWN

_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_MOST_REPLICAS = 2**31 - 1  # for any field that `kubectl scale` sets


class Converter:
    def __init__(self) -> None:
        self._without_cel = 0
        self._unsupported: list[str] = []

    def root(self, version: Value) -> Tree:
        written = version.get("schema", "openAPIV3Schema")
        tree = self._tree(written)
        fields = tree.setdefault("properties", {})
        fields |= {"apiVersion": {}, "kind": {}, "metadata": metadata_tree()}
        if "status" in fields and version.get("subresources", "status").present:
            fields["status"] = _outline(fields["status"], KEEPS_UNKNOWN) | {"x-dropped": True}
        if scaled := version.get("subresources", "scale", "specReplicasPath").string:
            replicas = field_at(tree, tuple(scaled.split(".")[1:])) or {}
            replicas |= {"minimum": 0, "maximum": _MOST_REPLICAS} | replicas
        return tree

    def omissions(self) -> Iterator[str]:
        """Say what of the CRD will not be checked."""
        if self._without_cel:
            rules = counted(self._without_cel, "CEL rule")
            yield f"{rules} could not be evaluated: {cel.HOW_TO_INSTALL}"
        for what in self._unsupported:
            yield f"{what} is not supported, and was not checked"

    def _tree(self, node: Value) -> Tree:
        if not isinstance(node, Mapping):
            return {KEEPS_UNKNOWN: True}
        tree = _types(node) | _limits(node) | self._children(node)
        if (pattern := node.get("pattern").string) is not None:
            if go_regex(pattern):
                tree["pattern"] = pattern
            else:
                self._unsupported.append(f"the pattern {quoted(pattern)}")
        if node.get("default").present:
            tree["default"] = node.get("default").plain()
        rules, unevaluated = self._rules(node.get("x-kubernetes-validations"))
        if unevaluated:
            tree[schema.UNEVALUATED] = unevaluated
        if rules:
            types = Schema("", "", _outline(tree, "type"))
            rules = [rule | {"types": types} for rule in rules]
        if keys := _strings(node.get("x-kubernetes-list-map-keys")):
            rules.insert(0, {"check": "unique-by", "fields": keys})
        if rules:
            tree["x-checks"] = rules
        return tree

    def _children(self, node: Mapping) -> Tree:
        fields, others = node.get("properties"), node.get("additionalProperties")
        tree: Tree = {"properties": {name: self._tree(field) for name, field in fields.pairs()}}
        is_open = node.open or fields.unknown or (isinstance(fields, Mapping) and fields.open)
        if is_open or node.get(KEEPS_UNKNOWN).boolean:
            tree[KEEPS_UNKNOWN] = True
        if node.get("x-kubernetes-embedded-resource").boolean:
            own = {name: {KEEPS_UNKNOWN: True} for name in ("apiVersion", "kind", "metadata")}
            tree["properties"] |= own
        if others.present and others.boolean is not False:
            tree["additionalProperties"] = self._tree(others)
        if node.get("items").present:
            tree["items"] = self._tree(node.get("items"))
        if isinstance(node.get("not"), Mapping) and node.get("not").known:
            tree["not"] = self._tree(node.get("not"))
        for keyword in schema.JUNCTIONS:
            parts = node.get(keyword)
            if parts.items and parts.known and not all(map(_is_only_a_type, parts.items)):
                tree[keyword] = [self._tree(part) for part in parts.items]
        return tree

    def _rules(self, validations: Value) -> tuple[list[Tree], list[str]]:
        """Return the checks, and the text of the rules that cannot be evaluated."""
        checks, unevaluated = [], []
        for validation in validations.items:
            rule = validation.get("rule").string
            if rule is None or "oldSelf" in rule:  # it is about an update
                continue
            try:
                compiled(rule)
            except cel.CelMissingError:
                self._without_cel += 1
            except cel.CelError:
                self._unsupported.append(f"the rule {quoted(rule)}")
            else:
                message = validation.get("message").string
                checks.append({"check": "cel", "rule": rule, "message": message})
                continue
            unevaluated.append(rule)
        return checks, unevaluated


def _types(node: Value) -> Tree:
    written = node.get("type").string
    types = [written] if written in _TYPES else []
    if node.get("x-kubernetes-int-or-string").boolean:
        types = ["integer", "string"]
    if node.get("nullable").boolean:
        return {"nullable": True} | ({"type": [*types, "null"]} if types else {})
    return {"type": types[0] if len(types) == 1 else types} if types else {}


def _limits(node: Value) -> Tree:
    values = {keyword: node.get(keyword).plain() for keyword in schema.NUMBERS}
    tree: Tree = {k: v for k, v in values.items() if isinstance(v, int | float) and isfinite(v)}
    if tree.get("multipleOf", 1) <= 0:
        del tree["multipleOf"]
    sizes = {keyword: node.get(keyword).integer for keyword in schema.BOUNDS}
    tree |= {keyword: size for keyword, size in sizes.items() if size is not None and size >= 0}
    tree |= {flag: True for flag in schema.FLAGS if node.get(flag).boolean}
    if node.get("x-kubernetes-list-type").string == "set":
        tree["uniqueItems"] = True
    if node.get("format").string == "date-time":
        tree["format"] = "date-time"
    if (choices := node.get("enum")).items and choices.known:
        tree["enum"] = choices.plain()
    if required := _strings(node.get("required")):
        tree["required"] = required
    return tree


def _strings(node: Value) -> list[str]:
    return list(dict.fromkeys(item.string for item in node.items if item.string is not None))


def _is_only_a_type(part: Value) -> bool:
    """An int-or-string repeats its two types under `anyOf`."""
    return [keyword for keyword, _ in part.pairs()] == ["type"]


def _outline(tree: Tree, keyword: str) -> Tree:
    """Keep the fields, and just one keyword of each."""
    fields = tree.get("properties", {})
    kept: Tree = {"properties": {name: _outline(field, keyword) for name, field in fields.items()}}
    kept |= {k: _outline(tree[k], keyword) for k in ("items", "additionalProperties") if k in tree}
    return kept | ({keyword: tree[keyword]} if keyword in tree else {})
