"""The values of a root's variables that `--var` or the settings give."""

from collections.abc import Mapping

from nodevet.core.values import Absent, Scalar, Value
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.values import Opaque
from nodevet.read.hcl import Block, HclError, parse_body, syntax


def supplied(variables: Mapping[str, str], block: Block, from_files: Value, scope: Scope) -> Value:
    """`NAME` is Terraform's `-var`, which beats the files. They beat `TF_VAR_NAME`."""
    name, constraint = block.labels[0], block.body.expression("type")
    written = variables.get(name)
    if written is None and isinstance(from_files, Absent):
        written = variables.get(f"TF_VAR_{name}")
    if written is None:
        return from_files
    is_primitive = isinstance(constraint, syntax.Name) and constraint.at.value != "any"
    if constraint is None or is_primitive:
        return Scalar.of(block.header.becomes(written))
    try:
        return value_of(parse_body(block.header.becomes(f"v = {written}")).attributes["v"], scope)
    except HclError:
        return Opaque(block.header, f"var.{name}")
