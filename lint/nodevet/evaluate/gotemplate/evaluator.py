"""Runs parsed templates. One evaluator renders one file, with conditions decided one way."""

import re
from collections.abc import Callable, Iterator

from nodevet.core.choices import Choices
from nodevet.core.limits import StepLimit, UnreadableError
from nodevet.core.solver import Solver
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Value
from nodevet.evaluate.gotemplate import operands, syntax
from nodevet.evaluate.gotemplate.calls import BaseEvaluator, CallContext, call, check_length
from nodevet.evaluate.gotemplate.functions import FUNCTIONS
from nodevet.evaluate.gotemplate.library import Library
from nodevet.evaluate.gotemplate.marks import gaps_for, holds_object
from nodevet.evaluate.gotemplate.operands import (
    Builtin,
    Opaque,
    Void,
    key_of,
    measured,
    truth,
    voided,
)
from nodevet.evaluate.gotemplate.printing import shown
from nodevet.evaluate.gotemplate.stops import Basis, Stop, described, misuse
from nodevet.evaluate.gotemplate.syntax import (
    Arm,
    Binding,
    Block,
    Call,
    Field,
    Jump,
    Result,
    Variable,
)

MAX_CALL_DEPTH = 50
_TOO_DEEP = "its templates or values are nested too deeply (the limit)"
_CHANGES_DATA = re.compile(r"[{(|]-?\s*(?:\$\w+\s*:?=\s*)?(?:set|(?:must)?(?:[mM]erge|[aA]ppend))")
_METHODS_OF_VALUES = ("AsMap", "YAML", "Table", "PathValue")
_OF_THE_ROOT = re.compile("Values?|Release|Chart|Files|Capabilities|Template")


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
        environment: Callable[[str], str | None] = lambda _: None,  # helmfile's; Helm has none
    ) -> None:
        super().__init__(library, Solver(choices), step_limit)
        self.blurred = False  # an arm that may apply, and that changes maps or lists, was left out
        self._more_values = more_values
        self._wanted = wanted
        self._environment = environment
        self._variables: list[dict[str, Value]] = []
        self._output: list[Text] = []
        self._length = 0
        self._depth = 0
        self._blanks_read = 0
        self._arms: list[tuple[Arm, Basis]] = []  # those being run, and what led into each

    def note(self, stop: Stop) -> None:
        """An arm around a whole object is a switch, which is there to be turned on."""
        if stop.basis is not Basis.UNKNOWN or stop.is_objection:
            around = (basis for arm, basis in self._arms if not holds_object(arm.source.value))
            self.stops.append(stop._replace(basis=max([stop.basis, *around])))

    def render(self, template: syntax.Template, dot: Value) -> Text:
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
            raise UnreadableError(_TOO_DEEP) from None
        finally:
            self._variables, self._output, self._length = outer
            self._depth -= 1

    def _run(self, body: list[syntax.Statement], dot: Value) -> Jump | None:
        for statement in body:
            self.step_limit.spend()
            if isinstance(statement, Text):
                self._write(statement)
            elif isinstance(statement, Block):
                if jump := self._block(statement, dot):
                    return jump
            elif isinstance(statement, Jump):
                return statement
            else:
                value = self._evaluate(statement, dot)
                if not isinstance(statement, Binding):
                    self._write(shown(measured(value, self.step_limit)))
        return None

    def _write(self, text: Text) -> None:
        self._length += len(text)
        check_length(self._length)
        self._output.append(text)

    def _block(self, block: Block, dot: Value) -> Jump | None:
        guesses, blanks = self.solver.guesses, self._blanks_read
        self._variables.append({})
        taken, subject = self._choose(block, dot)
        is_doubtful = self._more_values or self.solver.guesses > guesses
        jump = None
        if taken:
            basis = Basis.BLANKS if self._blanks_read > blanks else Basis.VALUES
            may_be_empty = taken.keyword == "range" and operands.known_truth(subject) is None
            self._arms.append((taken, Basis.UNKNOWN if may_be_empty else basis))
            if taken.keyword == "range":
                self._loop(taken, subject)
            else:
                jump = self._run(taken.body, subject if taken.keyword == "with" else dot)
            self._arms.pop()
        self._variables.pop()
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
            self.solver.choices.place = id(arm)
            tested = arm.subject.value if is_loop and type(arm.subject) is Binding else arm.subject
            subject = self._evaluate(tested, dot)
            if is_loop and (subject.unknown or subject.open):
                return arm, subject
            self.solver.choices.place = id(arm)  # what was evaluated may have had conditions
            if is_loop and not _can_range(arm, subject):
                where = tested.where if isinstance(tested, Call | Field) else arm.source[:1]
                self.note(misuse(where, f"`range` is given {described(subject)}", subject))
            is_true = truth(self.solver, subject)
            if self._wanted and _are_rivals(block.arms[index:], self._wanted):
                if self.solver.decide(f"rival {index}"):
                    return arm, subject if is_true else Opaque(str(id(arm)), subject.place)
                continue
            if is_true:
                return arm, subject
            if self._wanted and _is_only_wanted(block.arms[index:], self._wanted):
                return arm, Opaque(str(id(arm)), subject.place)
        return None, dot

    def _leave_gap(self, arm: Arm) -> None:
        if gaps := gaps_for(arm.source.value):
            self._write(arm.source[:0].becomes(gaps))

    def _loop(self, arm: Arm, subject: Value) -> None:
        for key, member in self._members(subject, is_inline="\n" not in arm.source.value):
            self.step_limit.spend()
            self._variables.append({})
            value = operands.held(member)
            if isinstance(arm.subject, Binding):
                names = arm.subject.names
                for name, bound in zip(names, (key, value)[-len(names) :], strict=True):
                    self._scope_of(name, is_new=arm.subject.declares)[name] = bound
            jump = self._run(arm.body, value)
            self._variables.pop()
            if jump and jump.keyword == "break":
                break
        if subject.unknown or subject.open:
            self._leave_gap(arm)

    def _members(self, subject: Value, *, is_inline: bool) -> Iterator[tuple[Value, Value]]:
        """Yield keys and values. Of a collection that is out of sight, one unknown member.

        Within a line there can be no gap, so there an open list ends with one too.
        """
        where = subject.place
        entries = sorted(subject.entries.items()) if isinstance(subject, Mapping) else []
        yield from ((key_of(name, value), value) for name, value in entries)
        yield from ((Scalar(index, where), item) for index, item in enumerate(subject.items))
        self.step_limit.spend(max(subject.integer or 0, 0))  # ahead, as `until` does
        for index in range(subject.integer or 0):
            yield Scalar(index, where), Scalar(index, where)
        if (subject.unknown or subject.open) and not (entries or (subject.items and not is_inline)):
            self.solver.guesses += 1
            identity = operands.identity_of(subject)
            yield Opaque(f"key of {identity}", where), Opaque(f"one of {identity}", where)

    def _evaluate(self, expression: syntax.Expression, dot: Value) -> Value:
        if isinstance(expression, Value):
            return expression
        self.step_limit.spend()
        if isinstance(expression, Field):
            return self._field(expression, dot)
        if isinstance(expression, Variable):
            name, where = expression
            return dot if name == "." else self._scope_of(name).get(name) or Opaque(name, where)
        if isinstance(expression, Result):
            return voided(self._evaluate(expression.value, dot))
        if isinstance(expression, Binding):
            name, value = expression.names[0], voided(self._evaluate(expression.value, dot))
            if not expression.declares and name not in self._scope_of(name):
                self._slip(value.place, f"`{name}` is assigned to, but never declared with `:=`")
            self._scope_of(name, is_new=expression.declares)[name] = value
            return value
        if expression.name in ("and", "or"):
            return self._logical(expression, dot)
        if not expression.name:
            self._slip(expression.where, "what is not a function is used as one")
        return self._call(expression, FUNCTIONS.get(expression.name), dot)

    def _call(self, written: Call | Field, run: Callable[..., object] | None, dot: Value) -> Value:
        arguments = [self._evaluate(argument, dot) for argument in written.arguments]
        if written.name in ("env", "requiredEnv") and arguments:
            given = self._environment(arguments[0].string or "")
            if given is not None:
                return operands.string(written.where.becomes(given))
        return call(CallContext(self, written.where), written.name, run, arguments)

    def _field(self, field: Field, dot: Value) -> Value:
        owner = self._evaluate(field.owner, dot)
        method = owner.methods.get(field.name) if isinstance(owner, Builtin) else None
        if field.name in _METHODS_OF_VALUES and owner.get(field.name).absent:
            return owner if field.name == "AsMap" else self._call(field, None, dot)
        if not (method or isinstance(owner, Void) or owner.unknown):
            self._check_lookup(field, owner)
        if method or field.arguments:
            return self._call(field, method, dot)
        found = operands.entry(owner, field.name, field.where)
        self._blanks_read += operands.is_unfilled(found)
        return found

    def _check_lookup(self, field: Field, owner: Value) -> None:
        if isinstance(owner, Mapping):
            if field.arguments and not isinstance(owner, Builtin):
                self._slip(field.where, f"`.{field.name}` is no function, but is given arguments")
            return
        stop = misuse(field.where, f"`.{field.name}` is read from {described(owner)}", owner)
        is_of_root = isinstance(field.owner, Field) and _OF_THE_ROOT.fullmatch(field.owner.name)
        if owner.absent and is_of_root:
            remedy = "Inside `range` and `with`, start from `$`, as in `$.Values`."
            stop = stop._replace(remedy=remedy, basis=Basis.VALUES)
        self.note(stop)

    def _slip(self, where: Text, cause: str) -> None:
        self.note(Stop(where, cause, "Correct the action.", Basis.TEMPLATE))

    def _logical(self, written: Call, dot: Value) -> Value:
        """`and` and `or` stop at the argument that settles them. A piped one is run first."""
        guesses, settles = self.solver.guesses, written.name == "or"
        value: Value = operands.nil(written.where)
        piped = self._evaluate(written.arguments[-1], dot) if written.is_piped else None
        for argument in written.arguments:
            is_last = argument is written.arguments[-1]
            value = piped if is_last and piped else self._evaluate(argument, dot)
            if is_last or truth(self.solver, value) == settles:
                break
        value = voided(value)
        return operands.guessed(value) if self.solver.guesses > guesses else value

    def _scope_of(self, name: str, *, is_new: bool = False) -> dict[str, Value]:
        for scope in reversed(self._variables):
            if is_new or name in scope:
                return scope
        return self._variables[-1]


def _can_range(arm: Arm, subject: Value) -> bool:
    """A whole number can be counted up to, but has no keys."""
    kind = operands.kind_of(subject)
    has_key = isinstance(arm.subject, Binding) and len(arm.subject.names) > 1
    return kind in ("map", "slice", "invalid") or (kind in ("int", "int64") and not has_key)


def _are_rivals(arms: list[Arm], wanted: Callable[[str], bool]) -> bool:
    """Whether the first and a later one each hold a wanted object, so both get their turn."""
    first, *others = (holds_object(arm.source.value) and wanted(arm.source.value) for arm in arms)
    return first and any(others)


def _is_only_wanted(arms: list[Arm], wanted: Callable[[str], bool]) -> bool:
    first, *others = (wanted(arm.source.value) for arm in arms)
    return first and not any(others)
