"""Runs parsed templates. One evaluator renders one file, with conditions decided one way."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nodevet.core.choices import Choices
from nodevet.core.limits import StepLimit, UnreadableError
from nodevet.core.solver import Solver
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Value
from nodevet.evaluate.gotemplate.calls import BaseEvaluator, CallContext, call, check_length
from nodevet.evaluate.gotemplate.functions import FUNCTIONS
from nodevet.evaluate.gotemplate.library import Library
from nodevet.evaluate.gotemplate.marks import gaps_for, holds_object
from nodevet.evaluate.gotemplate.operands import (
    Builtin,
    Opaque,
    entry,
    guessed,
    identity_of,
    is_open,
    key_of,
    measured,
    nil,
    truth,
)
from nodevet.evaluate.gotemplate.printing import printed
from nodevet.evaluate.gotemplate.syntax import (
    Action,
    Arm,
    Binding,
    Block,
    Call,
    Expression,
    Field,
    Jump,
    Statement,
    Template,
    Variable,
)

MAX_CALL_DEPTH = 50
_CHANGES_DATA = re.compile(r"[{(|]-?\s*(?:\$\w+\s*:?=\s*)?(?:set|(?:must)?(?:[mM]erge|[aA]ppend))")


class Evaluator(BaseEvaluator):
    """`more_values`: values may be set out of sight, so any arm that is left out may be rendered.

    `wanted` picks, by its source, an arm to enter although its condition is false.
    """

    def __init__(
        self,
        library: Library,
        choices: Choices,
        step_limit: StepLimit,
        *,
        more_values: bool = False,
        wanted: Callable[[str], bool] | None = None,
    ) -> None:
        super().__init__(library, Solver(choices), step_limit)
        self.blurred = False  # an arm that may apply, and that changes maps or lists, was left out
        self._more_values = more_values
        self._wanted = wanted
        self._variables: list[dict[str, Value]] = []
        self._output: list[Text] = []
        self._length = 0
        self._depth = 0

    def render(self, template: Template, dot: Value) -> Text:
        """Return the text, with its marks. Raises `UnreadableError` past a limit."""
        if self._depth >= MAX_CALL_DEPTH:
            raise UnreadableError(f"templates nest more than {MAX_CALL_DEPTH} deep (the limit)")
        outer = self._variables, self._output, self._length
        self._variables, self._output, self._length = [{"$": dot}], [], 0
        self._depth += 1
        try:
            self._run(template.body, dot)
            return Text.join(self._output or [template.source[:0]])
        except RecursionError:
            raise UnreadableError(
                "its templates or values are nested too deeply (the limit)"
            ) from None
        finally:
            self._variables, self._output, self._length = outer
            self._depth -= 1

    def _run(self, body: list[Statement], dot: Value) -> Jump | None:
        for statement in body:
            self.step_limit.spend()
            if isinstance(statement, Text):
                self._write(statement)
            elif isinstance(statement, Action):
                value = self._evaluate(statement.expression, dot)
                if not isinstance(statement.expression, Binding):
                    self._write(printed(measured(value, self.step_limit)))
            elif jump := statement if isinstance(statement, Jump) else self._block(statement, dot):
                return jump
        return None

    def _write(self, text: Text) -> None:
        self._length += len(text)
        check_length(self._length)
        self._output.append(text)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        variables = self._variables
        variables.append({})
        yield
        variables.pop()

    def _block(self, block: Block, dot: Value) -> Jump | None:
        guesses = self.solver.guesses
        with self._scope():
            taken, subject = self._choose(block, dot)
            is_doubtful = self._more_values or self.solver.guesses > guesses
            jump = None
            if taken and taken.keyword == "range":
                self._loop(taken, subject)
            elif taken:
                jump = self._run(taken.body, subject if taken.keyword == "with" else dot)
        if is_doubtful:
            for arm in block.arms:
                if arm is not taken:
                    self._leave_gap(arm)
                    self.blurred |= _CHANGES_DATA.search(arm.source.value) is not None
        return jump

    def _choose(self, block: Block, dot: Value) -> tuple[Arm | None, Value]:
        """Return the arm to run, and the value that it tested."""
        for index, arm in enumerate(block.arms):
            if arm.subject is None:
                return arm, dot
            is_loop = arm.keyword == "range"
            tested = arm.subject.value if is_loop and type(arm.subject) is Binding else arm.subject
            subject = self._evaluate(tested, dot)
            if is_loop and (subject.unknown or is_open(subject)):
                return arm, subject
            is_true = truth(self.solver, subject)
            if self._are_rivals(block.arms[index:]):
                if self.solver.decide(f"rival {index}"):
                    return arm, subject if is_true else Opaque(str(id(arm)), subject.place)
                continue
            if is_true:
                return arm, subject
            if self._wants(block.arms[index:]):
                return arm, Opaque(str(id(arm)), subject.place)
        return None, dot

    def _are_rivals(self, arms: list[Arm]) -> bool:
        """Whether the first and a later one each hold a wanted object, so both get their turn."""
        if self._wanted is None:
            return False
        sources = (arm.source.value for arm in arms)
        first, *others = (holds_object(one) and self._wanted(one) for one in sources)
        return first and any(others)

    def _wants(self, arms: list[Arm]) -> bool:
        if self._wanted is None:
            return False
        first, *others = (self._wanted(arm.source.value) for arm in arms)
        return first and not any(others)

    def _leave_gap(self, arm: Arm) -> None:
        if gaps := gaps_for(arm.source.value):
            self._write(arm.source[:0].becomes(gaps))

    def _loop(self, arm: Arm, subject: Value) -> None:
        for key, value in self._members(subject):
            self.step_limit.spend()
            with self._scope():
                if isinstance(arm.subject, Binding):
                    names = arm.subject.names
                    for name, bound in zip(names, (key, value)[-len(names) :], strict=True):
                        self._bind(name, bound, declares=arm.subject.declares)
                jump = self._run(arm.body, value)
            if jump and jump.keyword == "break":
                break
        if subject.unknown or is_open(subject):
            self._leave_gap(arm)

    def _members(self, subject: Value) -> Iterator[tuple[Value, Value]]:
        """Yield keys and values. Of a collection that is out of sight, one unknown member."""
        where = subject.place
        entries = sorted(subject.entries.items()) if isinstance(subject, Mapping) else []
        yield from ((key_of(name, value), value) for name, value in entries)
        yield from ((Scalar(index, where), item) for index, item in enumerate(subject.items))
        self.step_limit.spend(max(subject.integer or 0, 0))  # ahead, as `until` does
        for index in range(subject.integer or 0):
            yield Scalar(index, where), Scalar(index, where)
        if (subject.unknown or is_open(subject)) and not (entries or subject.items):
            self.solver.guesses += 1
            identity = identity_of(subject)
            yield Opaque(f"key of {identity}", where), Opaque(f"one of {identity}", where)

    def _evaluate(self, expression: Expression, dot: Value) -> Value:
        if isinstance(expression, Value):
            return expression
        self.step_limit.spend()
        if isinstance(expression, Field):
            return self._field(expression, dot)
        if isinstance(expression, Variable):
            return dot if expression.name == "." else self._variable(expression)
        if isinstance(expression, Binding):
            value = self._evaluate(expression.value, dot)
            self._bind(expression.names[0], value, declares=expression.declares)
            return value
        if expression.name in ("and", "or"):
            return self._logical(expression, dot)
        return self._call(expression, FUNCTIONS.get(expression.name), dot)

    def _call(self, syntax: Call | Field, run: Callable[..., object] | None, dot: Value) -> Value:
        arguments = [self._evaluate(argument, dot) for argument in syntax.arguments]
        return call(CallContext(self, syntax.where), syntax.name, run, arguments)

    def _field(self, field: Field, dot: Value) -> Value:
        owner = self._evaluate(field.owner, dot)
        method = owner.methods.get(field.name) if isinstance(owner, Builtin) else None
        if method or field.arguments:
            return self._call(field, method, dot)
        return entry(owner, field.name, field.where)

    def _logical(self, syntax: Call, dot: Value) -> Value:
        """`and` and `or` stop at the argument that settles them, and return it."""
        guesses = self.solver.guesses
        value: Value = nil(syntax.where)
        for argument in syntax.arguments:
            value = self._evaluate(argument, dot)
            if argument is syntax.arguments[-1] or truth(self.solver, value) == (
                syntax.name == "or"
            ):
                break
        return guessed(value) if self.solver.guesses > guesses else value

    def _variable(self, variable: Variable) -> Value:
        for scope in reversed(self._variables):
            if variable.name in scope:
                return scope[variable.name]
        return Opaque(variable.name, variable.where)

    def _bind(self, name: str, value: Value, *, declares: bool) -> None:
        holders = (
            () if declares else (scope for scope in reversed(self._variables) if name in scope)
        )
        next(iter(holders), self._variables[-1])[name] = value
