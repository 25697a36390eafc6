"""Says why an expression failed, and how to write it so that it does not.

No value is quoted, since any may be a secret: the excerpt shows it, masked.
"""

from nodevet.check.secrecy import safe_text
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.units import duration_seconds, parse_quantity
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import listed, quoted
from nodevet.policy.evaluator import MAX_STEPS, Evaluator, Field, Path
from nodevet.policy.functions import name_of, wanted_by
from nodevet.policy.syntax import Expression, Form
from nodevet.policy.terms import Failure, Fault, type_of

_NAME = regex(r"[A-Za-z_]\w*")
_TYPES = {
    "bool": "true or false",
    "int": "a number",
    "double": "a number",
    "uint": "an unsigned number",
    "string": "text",
    "null_type": "null",
    "list": "a list",
    "map": "a map",
    "optional_type": "optional",
    "google.protobuf.Duration": "a duration",
    "google.protobuf.Timestamp": "a time",
}


class Explanation(NamedTuple):
    cause: str
    remedy: str  # for the policy's author
    field: Field | None  # the one to edit


def explained(failure: Failure, evaluator: Evaluator) -> Explanation:
    at, operands = failure.at, failure.operands
    if failure.fault is Fault.COST:
        cause = f"it takes more than {MAX_STEPS:,} steps (the limit)"
        return Explanation(cause, "nest fewer loops, or `filter` first", None)
    if failure.fault is Fault.MISSING:
        return _missing(failure, evaluator)
    culprit = _culprit(failure, evaluator)
    field = evaluator.field_behind(culprit, *operands)
    subject, written = _subject(culprit, evaluator), _written(failure, culprit)
    if failure.fault is Fault.ZERO:
        return Explanation(f"{subject} is zero, and divides", f"test `{written} != 0` first", field)
    if failure.fault is Fault.REFUSED:
        name, wanted = name_of(at), wanted_by(at.name)
        cause = f"{subject} is not {wanted}" if wanted else f"{subject} is refused by `{name}`"
        remedy = _conversion(culprit, written, field, but=name) if name != "quantity" else None
        return Explanation(cause, remedy or f"test `{written}` before `{name}` is given it", field)
    kind = _kind(culprit)
    if failure.fault is Fault.NO_BOOLEAN:
        remedy = "compare it with something, or test for it with `has(…)`"
        remedy = "add `.orValue(…)` or `.hasValue()`" if kind == "optional" else remedy
        return Explanation(f"{subject} is {kind}, and not true or false", remedy, field)
    remedy = _conversion(culprit, written, field) if at.form is Form.CALL else None
    cause = f"{subject} is {kind}, {_mismatch(failure, culprit)}"
    return Explanation(cause, remedy or _type_test(culprit, written), field)


def _missing(failure: Failure, evaluator: Evaluator) -> Explanation:
    at, holder, key = failure.at, failure.operands[0], failure.operands[-1]
    field = evaluator.field_behind(holder, key)
    if at.name == "value" and at.form is Form.CALL:
        name = _named(field.path) if field else "an optional value"
        return Explanation(f"{name} is not set", "use `.orValue(…)` or `.hasValue()`", field)
    owner, default = _spelt(at.parts[0]), f"`{_spelt(failure.wanted, at)}.orValue(…)`"
    if isinstance(holder, Sequence):
        cause = f"{_subject(holder, evaluator)} has no item at index {key.integer}"
        return Explanation(cause, f"test `size({owner})` first, or write {default}", field)
    test = f"has({_spelt(at)})" if at.form is Form.SELECT else f"{_spelt(at.parts[1])} in {owner}"
    remedy = f"test `{test}` first, or write {default}"
    if holder not in evaluator.paths or field is None:
        cause = f"{_subject(key, evaluator)} is no key of the map in which it is looked up"
        return Explanation(cause, remedy, evaluator.field_behind(key, holder))
    source, name = evaluator.field_behind(key), str(key.plain())
    name = "…" if source and source.path[-1] != name else name  # it is another field's value
    field = Field((*field.path, name), holder.get(str(key.plain())))
    return Explanation(f"{_named(field.path)} is not set", remedy, field)


def _culprit(failure: Failure, evaluator: Evaluator) -> Value:
    operands = failure.operands
    if failure.fault is Fault.ZERO or failure.at.name == "@in":
        return operands[-1]
    if failure.at.form is Form.SELECT or failure.at.name == "_?._":
        return operands[0]
    # Methods mostly want text, and operators numbers.
    usual = ("string",) if failure.at.is_method else ("int", "double")
    return min(operands, key=lambda one: (not evaluator.field_behind(one), type_of(one) in usual))


def _subject(value: Value, evaluator: Evaluator) -> str:
    if (field := evaluator.field_behind(value)) is None:
        return "a value in the policy"
    return (
        _named(field.path) if field.value is value else f"what it takes from {_named(field.path)}"
    )


def _written(failure: Failure, culprit: Value) -> str:
    at = failure.at
    return _spelt(at.parts[failure.operands.index(culprit)]) if at.parts else "…"


def _mismatch(failure: Failure, culprit: Value) -> str:
    at = failure.at
    if at.form is Form.SELECT or at.name == "_?._":
        return f"and has no field {quoted(at.name if at.form is Form.SELECT else at.parts[1].text)}"
    if at.form is not Form.CALL:
        return "and not a list or map" if at.form is Form.LOOP else "which does not fit there"
    others = listed(_kind(one) for one in failure.operands if one is not culprit)
    name = "[]" if "[" in at.name else name_of(at)
    return f"which `{name}` does not take{f' with {others}' if others else ''}"


def _conversion(value: Value, written: str, field: Field | None, but: str = "") -> str | None:
    text = value.string or ""
    if field and field.path[:2] == ("node", "packages") and field.value is value:
        return None if but else f"write `{written}.atLeast(…)` or `{written}.within(…)`"
    is_limit = field is not None and "limits" in field.path
    if (text == "Never" or duration_seconds(text)) and not is_limit:
        return f"write `seconds({written})`"
    return None if parse_quantity(text) is None else f"write `quantity({written})`"


def _type_test(value: Value, written: str) -> str:
    kind = type_of(value) if not value.unknown else ""
    if kind == "optional_type":
        return f"write `{written}.orValue(…)`"
    if kind == "null_type":
        return f"test `{written} != null` first"
    if kind == "string":
        return f"convert text with `quantity(…)` or `seconds(…)`, or test `type({written})` first"
    return f"test `type({written})` first" + (", or use `size(…)`" * isinstance(value, Mapping))


def _kind(value: Value) -> str:
    return "unknown" if value.unknown else _TYPES.get(type_of(value), type_of(value))


def _named(path: Path) -> str:
    steps = (f".{one}" if _NAME.fullmatch(str(one)) else f"[{one!r}]" for one in path[1:])
    return quoted(safe_text(f"{path[0]}{''.join(steps)}"))


def _spelt(at: Expression, optional: Expression | None = None) -> str:
    """Return a chain of lookups as it is written, with a `?` at one. Anything else is `…`."""
    mark = "?" if at is optional or at.name in ("_?._", "_[?_]") else ""
    if at.constant:
        return repr(at.constant.plain())
    if at.form is Form.NAME:
        return at.name
    if at.form is Form.SELECT or at.name == "_?._":
        name = at.name if at.form is Form.SELECT else at.parts[1].text
        return f"{_spelt(at.parts[0], optional)}.{mark}{name}"
    if at.name in ("_[_]", "_[?_]"):
        return f"{_spelt(at.parts[0], optional)}[{mark}{_spelt(at.parts[1])}]"
    return "…"
