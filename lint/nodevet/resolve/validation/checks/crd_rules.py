"""Evaluates the CEL rules of a CRD that the user has supplied."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from nodevet.core import cel
from nodevet.core.patterns import regex
from nodevet.core.values import Mapping, Plain, Value
from nodevet.core.wording import quoted
from nodevet.resolve.validation.checks.context import CheckContext
from nodevet.resolve.validation.checks.pools import go_integer
from nodevet.resolve.validation.schema import Tree
from nodevet.resolve.validation.violation import Violation
from nodevet.resolve.validation.walk import Walk

_RESERVED = """true false null in as break const continue else for function if import let loop
    package namespace return var void while"""
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_USES_OF_SELF = regex(r"\bself\b(?:\.\??(\w+)\b(?!\())?")
_CALL_OF_INT = regex(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(?<![\w.])int\(""")


def _strict_int(value: Any) -> int:
    """The library's `int()` skips white space, and the API server's does not."""
    number = go_integer(value) if isinstance(value, str) else int(value)
    if number is None:
        raise ValueError("not an integer")
    return number


@cache
def compiled(rule: str) -> cel.Program:
    """Raises `cel.CelError`."""
    source = _CALL_OF_INT.sub(lambda match: match[1] or "strictInt(", rule)
    return cel.compile_expression(source, ("self",), (("strictInt", _strict_int),))


def check_cel(site: CheckContext) -> Iterator[Violation]:
    if not _is_decided(site["rule"], site.node):
        return
    walk = Walk(site.node, site.tree, patch=False)
    data = walk.data
    if walk.missing or site["types"].count_errors(data):  # these stop the server's CEL too
        return
    message = " ".join((site.options.get("message") or quoted(site["rule"])).split()).rstrip(".")
    try:
        if compiled(site["rule"]).evaluate({"self": _as_cel_sees(data, site.tree)}) is not False:
            return
        fault = "breaks a rule"
    except cel.CelLimitError:
        return
    except cel.CelError:
        fault = "cannot pass a rule, as a value is missing or malformed"
    problem = f"{site.place.name} {fault} ({message})"
    violation = site.fault(site.place, problem, f"Make it meet {quoted(site['rule'])}.")
    yield violation._replace(code=site["rule"])


def _is_decided(rule: str, node: Value) -> bool:
    """Whether no placeholder is among the fields that the rule reads."""
    fields = _USES_OF_SELF.findall(rule)
    if not isinstance(node, Mapping) or not all(fields) or any("__" in name for name in fields):
        return node.known
    return all(node.get(field).known for field in fields)


def _as_cel_sees(data: Plain, tree: Tree) -> Any:
    """Fill in defaults, and escape the names of fields."""
    if isinstance(data, list):
        return [_as_cel_sees(item, tree.get("items", {})) for item in data]
    if not isinstance(data, dict):
        return float(data) if isinstance(data, int) and tree.get("type") == "number" else data
    fields, others = tree.get("properties", {}), tree.get("additionalProperties", {})
    defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
    return {
        _escaped(name) if name in fields else name: _as_cel_sees(value, fields.get(name, others))
        for name, value in (defaults | data).items()
    }


def _escaped(name: str) -> str:
    if name in _RESERVED.split():
        return f"__{name}__"
    return re.sub(r"__|[./-]", lambda match: _ESCAPES[match[0]], name)
