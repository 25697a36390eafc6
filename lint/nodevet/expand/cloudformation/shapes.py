"""Where the resources that make nodes are not written as CloudFormation wants them."""

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.facts import bundled_json
from nodevet.core.shapes import Decoder, mismatches
from nodevet.core.values import Mapping, Sequence, Unknown, Value
from nodevet.expand.malformed import refuse_mismatches

_CLOUDFORMATION = Decoder(makes_strings=True)
_OF_AWS = ("AWS::Serverless-", "AWS::LanguageExtensions", "AWS::SecretsManager-")


def is_rewritten(template: Value) -> bool:
    """Whether a macro may make anything of it."""
    transform = template.get("Transform")
    macros = (one for one in transform.items or [transform] if one.present)
    return not all((one.string or "").startswith(_OF_AWS) for one in macros)


def refuse_misshapen(resource: Value, subject: str, diagnostics: Diagnostics) -> None:
    """Only what is written out is judged, not what a function gives."""
    facts = bundled_json("facts/cloudformation.json")
    properties = facts[resource.get("Type").string]
    shape = facts["resource"] | {"Properties": properties}
    for found in mismatches(_written_out(resource), shape, (), _CLOUDFORMATION):
        if len(found.path) == 1 and found.path[0] in {*properties} - {"Version"}:
            cause = f"`{found.dotted}` stands outside `Properties`"
            diagnostics.refuse(found.node.key_span, subject, cause, "Move it there.")
        else:
            refuse_mismatches([found], subject, diagnostics)


def _written_out(node: Value) -> Value:
    if isinstance(node, Sequence):
        return node.with_items(list(map(_written_out, node.items)))
    if not isinstance(node, Mapping):
        return node
    if any(name == "Ref" or "::" in name for name in node.entries):
        return Unknown(node.source, node.start, node.end)
    return node.with_entries({name: _written_out(one) for name, one in node.entries.items()})
