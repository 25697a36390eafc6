"""The types of a conditional's results. The one that is not taken has a say in the other's."""

from collections.abc import Callable

from nodevet.core.limits import UnreadableError
from nodevet.core.values import Value
from nodevet.evaluate.hcl.conversion import type_of
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.types import ANY, BOOL, NUMBER, STRING, UNSURE, Type, unify
from nodevet.evaluate.hcl.values import EvaluationError
from nodevet.read.hcl import syntax
from nodevet.read.hcl.syntax import Expression

_Attempt = Callable[[Expression, Scope], Value | None]  # gives None for what fails


def common_type(types: list[Type], last: Expression, scope: Scope) -> Type:
    """Return the type that both results of a conditional are converted to."""
    if ANY in types:
        return types[types[0] == ANY]
    common = unify(types, as_elements=False)
    if common is None:
        cause = "the two results of a conditional have types that do not go together"
        remedy = "Give both the same shape, or use `null` for one of them."
        scope.run.fail(EvaluationError(cause, None, remedy), last.at)
    return common or UNSURE


def type_of_unused(arm: Expression, scope: Scope, attempt: _Attempt) -> Type:
    if isinstance(arm, syntax.Literal):
        return type_of(arm.value)
    if isinstance(arm, syntax.Template):
        return STRING
    if isinstance(arm, syntax.Operation):
        return NUMBER if arm.operator in "+-*/%" else BOOL
    with scope.run.aside():
        try:
            value = attempt(arm, scope)
        except UnreadableError:
            value = None
    return _type_of_failed(arm, scope, attempt) if value is None else type_of(value)


def _type_of_failed(arm: Expression, scope: Scope, attempt: _Attempt) -> Type:
    """The parts of a list or an object that do not fail keep their types."""
    if isinstance(arm, syntax.ListOf):
        return Type("tuple", tuple(type_of_unused(one, scope, attempt) for one in arm.items))
    if not isinstance(arm, syntax.ObjectOf):
        return UNSURE
    parts = {k.at.value: one for k, one in arm.entries if isinstance(k, syntax.Literal)}
    names = tuple(sorted(parts))
    if len(names) < len(arm.entries):
        return UNSURE
    types = (type_of_unused(parts[name], scope, attempt) for name in names)
    return Type("object", tuple(types), names)
