"""Checks one of nodevet's own files against its published schema, and words the first fault."""

from typing import Any

from nodevet.core.errors import RunError, unknown
from nodevet.core.facts import bundled_json
from nodevet.core.source import Span
from nodevet.core.values import Scalar, Value
from nodevet.core.wording import listed, quoted

_TYPES = {
    "object": "a map",
    "array": "a list",
    "string": "text",
    "number": "a number",
    "boolean": "true or false",
}


def fault_at(span: Span, cause: str) -> RunError:
    return RunError(f"{span}: {cause}")


def validate_against(schema: str, root: Value, key_noun: str) -> None:
    """Raise `RunError` unless it is valid. `key_noun` is what messages call an unknown key."""
    from jsonschema import Draft7Validator

    errors = list(Draft7Validator(bundled_json(schema)).iter_errors(root.plain()))
    # A misspelt key is also a missing one, and the first says more.
    telling = [error for error in errors if error.validator != "required"] or errors
    faults = [_worded(error, root, key_noun) for error in telling]
    if faults:
        raise fault_at(*min(faults, key=lambda fault: fault[0].start))


def _worded(error: Any, root: Value, key_noun: str) -> tuple[Span, str]:
    node, name = root, "the file"
    for step in error.absolute_path:
        if isinstance(step, int):
            node, name = node.items[step], f"an item of {name}"
        else:
            node, name = node.get(step), quoted(step)
    wanted = error.validator_value
    if error.validator == "additionalProperties":
        keys = error.schema["properties"]
        key = next(key for key in error.instance if key not in keys)
        return node.get(key).key_span, unknown(key_noun, key, keys)
    if error.validator == "required":
        missing = [quoted(key) for key in wanted if key not in error.instance]
        return node.span, f"{name} lacks {listed(missing)}"
    if error.validator == "enum":
        choices = [str(choice) for choice in wanted if not isinstance(choice, bool)]
        if isinstance(node, Scalar) and node.present and node.text.value not in choices:
            return node.span, unknown(f"{name} value", node.text.value, choices)
        return node.key_span, f"{name} must be {listed(choices, 'or')}"
    if error.validator == "type":
        types = [wanted] if isinstance(wanted, str) else wanted
        words = [_TYPES[one] for one in types if one in _TYPES]
        return node.key_span, f"{name} must be {listed(words, 'or')}"
    if error.validator == "pattern":
        return node.span, f"{name} must be like {quoted(error.schema['examples'][0])}"
    if error.validator == "maxLength":
        return node.span, f"{name} must be at most {wanted} characters long"
    return node.key_span, f"{name} must not be empty"
