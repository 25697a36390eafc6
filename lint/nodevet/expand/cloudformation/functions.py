"""CloudFormation's intrinsic functions, evaluated on demand with one set of parameters."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nodevet.core.choices import Choices
from nodevet.core.limits import MAX_DEPTH, StepLimit, UnreadableError
from nodevet.core.solver import Name, Solver
from nodevet.core.text import Text
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Unknown, Value
from nodevet.read.placeholders import string_node

_VARIABLE = re.compile(r"\$\{(!?)([^${}]*)\}")
_SSM_PARAMETER = "AWS::SSM::Parameter::Value<"
_CHARACTERS_A_STEP = 20
_ARGUMENT_COUNTS = {"Fn::Join": 2, "Fn::Split": 2, "Fn::Select": 2, "Fn::If": 3}


Embed = Callable[[str], Text | None]  # reads a file that the template names


class Reference(Unknown):
    """What only a deployment tells: a resource's id or attribute, or a parameter's value."""

    __slots__ = ("name",)

    def __init__(self, name: str, at: Value) -> None:
        super().__init__(at.source, at.start, at.end)
        self.name = name


class Encoded(Unknown):
    """The result of `Fn::Base64`, which is of use only as user data."""

    __slots__ = ("content",)

    def __init__(self, content: Text) -> None:
        super().__init__(content)
        self.content = content


def long_form(tag: str, argument: Value) -> Value:
    """Read `!Sub x` as `{"Fn::Sub": x}`."""
    name = tag.removeprefix("!")
    key = name if name in ("Ref", "Condition") else f"Fn::{name}"
    return Mapping({key: argument}, argument.source, argument.start, argument.end)


def printed(value: Value) -> Text:
    text = value.text if value.present else None
    return value.hole if text is None else text


class Evaluator:
    """Evaluates one template under one way to decide its open conditions."""

    def __init__(
        self,
        template: Value,
        choices: Choices,
        step_limit: StepLimit,
        embed: Embed,
        given: dict[str, Value],
    ) -> None:
        self._given = given
        self._template = template
        self._solver = Solver(choices)
        self._step_limit = step_limit
        self._embed = embed
        self._depth = 0
        self._conditions: dict[str, bool] = {}
        self._functions: dict[str, Callable[[Value], Value | None]] = {
            "Ref": lambda name: self._named(self.get(name).string or "", name),
            "Fn::GetAtt": self._attribute,
            "Fn::Base64": lambda content: Encoded(printed(self.get(content))),
            "Fn::Sub": self._substitute,
            "Fn::Join": self._join,
            "Fn::Split": self._split,
            "Fn::Select": self._select,
            "Fn::FindInMap": self._find_in_map,
            "Fn::If": self._either,
            "Fn::Rain::Embed": self._embedded,
        }

    def get(self, node: Value, *path: str) -> Value:
        """Follow a path, through any function on the way. What lies below it stays as written."""
        node = self._evaluated(node)
        for name in path:
            if isinstance(node, Mapping) and "Fn::Transform" in node.entries:
                node = node.with_entries(node.entries, open=True)
            node = self._evaluated(node.get(name))
        return node

    def items(self, node: Value, *path: str) -> list[Value]:
        values = map(self.get, self.get(node, *path).items)
        return [value for value in values if not value.absent]

    def _evaluated(self, node: Value) -> Value:
        name, argument = _call_in(node)
        if name != "Ref" and not name.startswith("Fn::"):
            return node
        with self._nested():
            function = self._functions.get(name)
            fits = name not in _ARGUMENT_COUNTS or _ARGUMENT_COUNTS[name] == len(argument.items)
            result = function(argument) if function and fits else None
        return Unknown(node.source, node.start, node.end) if result is None else result

    def _named(self, name: str, at: Value, *, keep_blank: bool = False) -> Value:
        if name == "AWS::NoValue":
            return Absent(at.source, at.start, at.end)
        parameter = self._template.get("Parameters", name)
        default, kind = parameter.get("Default"), parameter.get("Type").string or ""
        default = self._given.get(name, default) if parameter.present else default
        if default.text is None or default.absent or not (default.text or keep_blank):
            return Reference(name, at)
        if kind.startswith(_SSM_PARAMETER):
            return string_node("{{resolve:ssm:" + default.text + "}}")
        if kind == "CommaDelimitedList" or kind.startswith("List<"):
            return _list_of([item.strip() for item in default.text.split(",")], default)
        return default

    def _attribute(self, argument: Value) -> Value | None:
        name = (argument.items or [argument])[0].string
        return Reference(name.partition(".")[0], argument) if name else None

    def _substitute(self, argument: Value) -> Value | None:
        written, *rest = argument.items or [argument]
        template = self.get(written).text
        if template is None:
            return None
        given = _as_written(rest[0]) if rest else {}
        own: dict[str, Value] = {}  # each is evaluated once, however often it is used

        def filled(variable: re.Match[str]) -> Text:
            whole, name = template.group(variable), variable[2].strip()
            if variable[1]:
                return whole[:2] + whole[3:]
            if name in given and name not in own:
                own[name] = self.get(given[name])
            value = own.get(name) or self._named(name, Unknown(whole))
            return self._paid_for(whole[:0] if value.absent else printed(value))

        return string_node(template.sub(_VARIABLE, filled))

    def _join(self, argument: Value) -> Value | None:
        separator, listed = map(self.get, argument.items)
        if separator.string is None or not isinstance(listed, Sequence) or listed.open:
            return None
        parts = [self._paid_for(printed(item)) for item in self.items(listed)]
        self._step_limit.spend(len(parts) * len(separator.string) // _CHARACTERS_A_STEP)
        return string_node(Text.join(parts or [printed(separator)[:0]], separator.string))

    def _split(self, argument: Value) -> Value | None:
        separator, whole = map(self.get, argument.items)
        if not separator.string or whole.string is None:
            return None  # what is unknown may hold separators
        self._step_limit.spend(whole.string.count(separator.string))
        return _list_of(printed(whole).split(separator.string), argument)

    def _select(self, argument: Value) -> Value | None:
        index, listed = map(self.get, argument.items)
        by_index = {str(number): item for number, item in enumerate(listed.items)}
        chosen = by_index.get(printed(index).value)
        return None if chosen is None else self.get(chosen)

    def _find_in_map(self, argument: Value) -> Value | None:
        keys = [self.get(key) for key in argument.items[:3]]
        if len(keys) != 3 or not all(key.known for key in keys):
            return None
        found = self._template.get("Mappings")
        for key in keys:
            name, entries = printed(key).value, _as_written(found)
            self._step_limit.spend(len(entries) // _CHARACTERS_A_STEP)
            found = entries.get(name) or found.get(name)
        if found.absent and len(argument.items) > 3:
            found = self.get(argument.items[3], "DefaultValue")
        return found if found.present else None

    def _either(self, argument: Value) -> Value | None:
        condition, yes, no = argument.items
        self._solver.choices.place = argument.start
        self._conditions.clear()  # each `Fn::If` has arms of its own to try
        return self.get(yes if self._holds(condition) else no)

    def _embedded(self, path: Value) -> Value | None:
        content = self._embed(path.string) if path.string else None
        return None if content is None else string_node(content)

    def _holds(self, test: Value) -> bool:
        name, argument = _call_in(test)
        with self._nested():
            if test.boolean is not None:
                return test.boolean
            if condition := (argument if name == "Condition" else test).string:
                return self._condition(condition)
            if name in ("Fn::And", "Fn::Or"):
                return (all if name == "Fn::And" else any)(map(self._holds, argument.items))
            if name == "Fn::Not" and argument.items:
                return not self._holds(argument.items[0])
            if name == "Fn::Equals" and len(argument.items) == 2:
                left, right = map(self._operand, argument.items)
                return self._solver.compare(left, "==", right)
            if name == "Fn::Contains" and len(argument.items) == 2:
                listed, wanted = self.get(argument.items[0]), self._operand(argument.items[1])
                if isinstance(listed, Sequence) and not listed.open:
                    return self._solver.among(wanted, map(self._operand, listed.items))
        return self._solver.decide(test.place.value)

    def _condition(self, name: str) -> bool:
        if name not in self._conditions:
            test = self._template.get("Conditions", name)
            is_defined = test.present
            self._conditions[name] = self._holds(test) if is_defined else self._solver.decide(name)
        return self._conditions[name]

    def _operand(self, written: Value) -> str:
        name, argument = _call_in(written)
        if name == "Ref" and argument.string:
            value = self._named(argument.string, argument, keep_blank=True)
        else:
            value = self.get(written)
        if isinstance(value, Scalar):
            return value.text.value if value.boolean is None else str(value.value).lower()
        return Name(value.name if isinstance(value, Reference) else written.place.value)

    def _paid_for(self, text: Text) -> Text:
        self._step_limit.spend(1 + len(text) // _CHARACTERS_A_STEP)
        return text

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._step_limit.spend()
        self._depth += 1
        if self._depth > MAX_DEPTH:
            cause = f"refer to themselves or nest more than {MAX_DEPTH} levels (the limit)"
            raise UnreadableError(f"its functions and conditions {cause}")
        yield
        self._depth -= 1


def _call_in(node: Value) -> tuple[str, Value]:
    is_call = isinstance(node, Mapping) and len(node.entries) == 1
    return next(iter(node.pairs()), ("", node)) if is_call else ("", node)


def _as_written(mapping: Value) -> dict[str, Value]:
    """Return entries by their keys' spelling: to YAML, `1.30` is 1.3 and `N` is false."""
    return {printed(one.key).value if one.key else name: one for name, one in mapping.pairs()}


def _list_of(items: list[Text], at: Value) -> Value:
    return Sequence(list(map(string_node, items)), at.source, at.start, at.end)
