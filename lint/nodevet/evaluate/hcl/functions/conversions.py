"""Conversions between types."""

from nodevet.evaluate.hcl.conversion import converted
from nodevet.evaluate.hcl.functions.arguments import Function
from nodevet.evaluate.hcl.types import ANY, BOOL, NUMBER, STRING, Type

_TYPES = (STRING, NUMBER, BOOL, *(Type(kind, (ANY,)) for kind in ("list", "set", "map")))


def _converter(wanted: Type) -> Function:
    return lambda call, node: converted(node, wanted)


FUNCTIONS: dict[str, Function] = {
    **{f"to{one.kind}": _converter(one) for one in _TYPES},
    "sensitive": lambda call, node: node,
    "nonsensitive": lambda call, node: node,
}
