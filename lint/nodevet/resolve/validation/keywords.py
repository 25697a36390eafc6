"""Puts into words what a validator found, and what is missing."""

import json
from collections.abc import Iterator
from typing import Any

from nodevet.core.values import Mapping, Primitive, Scalar, Sequence
from nodevet.core.wording import counted, listed, quoted
from nodevet.resolve.validation.bundled import form_of
from nodevet.resolve.validation.guesses import likely_value
from nodevet.resolve.validation.schema import BOUNDS, Schema, Tree
from nodevet.resolve.validation.violation import Place, Replace, Violation, named
from nodevet.resolve.validation.walk import Walk

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "`true` or `false`",
    "array": "a list",
    "object": "a map",
    "null": "null",
}
_COUNTED = {"Items": ("item",), "Length": ("character",), "Properties": ("entry", "entries")}
# What is out of sight cannot undo these. Any other verdict needs the whole value.
_CERTAIN = ("type", "maxItems", "maxProperties", "uniqueItems")
_NEEDS_WHOLE_OBJECT = ("required", "minProperties", "anyOf", "oneOf", "not")
_USUAL_VALUES = {
    "consolidateAfter": "Add it. `0s` is what applies when `disruption` is left out altogether.",
    "group": "Add it. For an EC2NodeClass it is `karpenter.k8s.aws`.",
    "kind": "Add it. With Karpenter on AWS it is `EC2NodeClass`.",
    "requirements": "Add it. An empty list, `[]`, allows every instance type.",
    "amiSelectorTerms": "Add it, with one term such as `alias: al2023@` and a release.",
}


def keyword_violations(walk: Walk, schema: Schema, *, patch: bool) -> Iterator[Violation]:
    """Yield one violation for each value that the schema's keywords refuse."""
    errors: dict[tuple[str | int, ...], Any] = {}
    for error in schema.errors(walk.data):
        if (path := tuple(error.absolute_path)) not in errors or error.validator == "type":
            errors[path] = error
    for path, error in errors.items():
        place, keyword = walk.place_of(path), error.validator
        is_partial = patch and isinstance(place.node, Mapping) and keyword in _NEEDS_WHOLE_OBJECT
        if _slips_through(place, error.schema):
            continue
        if keyword in _CERTAIN or (place.node.known and not is_partial):
            violation = _explained(place, keyword, error.schema, error.instance)
            yield violation._replace(maybe_new=_may_be_widened(place, keyword, error.schema))


def missing_field(place: Place, tree: Tree) -> Violation:
    name = str(place.path[-1])
    inner = tree.get("required")
    with_fields = f", with {listed(map(quoted, inner))}" if inner else ""
    values = f", as {_choices(tree)}" if "enum" in tree else ""
    help = _USUAL_VALUES.get(name) or f"Add it{with_fields}{values}."
    problem = f"{named(place.path[:-1])} lacks the required field {quoted(name)}"
    return place.violates("required", problem, help)


def _may_be_widened(place: Place, keyword: str, keywords: Tree) -> bool:
    """Releases have changed types, choices and bounds, but never what is a map or a list."""
    is_shape = not isinstance(place.node, Scalar) or keywords.get("type") in ("object", "array")
    is_kubernetes = place.path[:1] == ("metadata",)
    return not (is_kubernetes or place.node.absent or (keyword == "type" and is_shape))


def _slips_through(place: Place, keywords: Tree) -> bool:
    """The server's validator takes any list for a text that has a `format`."""
    is_list = isinstance(place.node, Sequence)
    return is_list and "format" in keywords and place.path[0] != "metadata"


def _explained(place: Place, keyword: str, keywords: Tree, value: Any) -> Violation:
    if keyword in BOUNDS:
        limit, is_upper = keywords[keyword], keyword.startswith("max")
        size = counted(len(value), *_COUNTED[keyword[3:]])
        problem = f"{place.name} has {size}, and the {'most' if is_upper else 'least'} is {limit}"
        help = "Shorten it." if limit else "Remove it."
        return place.violates(keyword, problem, help if is_upper else "Fill it in.")
    if keyword == "uniqueItems":
        return place.violates(keyword, f"{place.name} lists a value twice", "Keep one of the two.")
    wanted = _wanted(keyword, keywords)
    problem = f"{place.name} is {_found(place, keyword, keywords)}, but must be {wanted}"
    likely = None if "userData" in place.path else likely_value(place.node, keywords)
    if likely is not None:
        help = f"Write {_spelled(likely, place)}."
        return place.violates(keyword, problem, help, Replace(likely))
    return place.violates(keyword, problem, _remedy(place, keyword, keywords))


def _found(place: Place, keyword: str, keywords: Tree) -> str:
    node, shown = place.node, place.shown
    if keyword != "type" or not isinstance(node, Scalar) or not shown.startswith("`"):
        return shown
    if node.string is not None:  # in place of a map or list, it may be a stray script
        return "text" if keywords["type"] in ("object", "array") else f"the text {shown}"
    return f"the {'number' if node.boolean is None else 'boolean'} {shown}"


def _wanted(keyword: str, keywords: Tree) -> str:
    limit = keywords[keyword]
    match keyword:
        case "type":
            types = [limit] if isinstance(limit, str) else limit
            return listed((_TYPES[name] for name in types), "or")
        case "enum":
            return _choices(keywords)
        case "pattern":
            return form_of(limit).get("title") or f"a match for {quoted(limit)}"
        case "format":
            return "a date, time and zone such as `2026-01-31T09:00:00Z`"
        case "minimum":
            return f"{'above' if keywords.get('exclusiveMinimum') else 'at least'} {limit}"
        case "maximum":
            return f"{'below' if keywords.get('exclusiveMaximum') else 'at most'} {limit}"
        case "multipleOf":
            return f"a multiple of {limit}"
    return f"in line with the schema's `{keyword}`"


def _choices(keywords: Tree) -> str:
    return listed(map(quoted, keywords["enum"]), "or")


def _spelled(value: Primitive, place: Place) -> str:
    needs_quotes = isinstance(value, str) and (place.node.string is None or value.isdigit())
    return quoted(value if isinstance(value, str) and not needs_quotes else json.dumps(value))


def _remedy(place: Place, keyword: str, keywords: Tree) -> str:
    if place.path[-1:] == ("userData",):
        return "Write it as a block of text, after `userData: |`."
    if place.path[-2:] == ("limits", "resources"):
        return "Put its entries directly under `limits`: only a Provisioner has `resources`."
    if place.node.absent:
        return "Remove the empty item."
    if keyword == "type" and "enum" in keywords:
        return f"Write {_choices(keywords)}."
    if keyword == "type" and keywords["type"] == "object":
        return "Write `key: value` lines, indented below it."
    if keyword == "type" and keywords["type"] == "array":
        return "Write it as a list, with `- ` before each item."
    if keyword == "type" and (form := form_of(keywords.get("pattern"))):
        return f"Write {form['title']}, as text."
    return f"Change it to {'one of these' if keyword == 'enum' else 'such a value'}."
