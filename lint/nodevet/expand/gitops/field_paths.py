"""The dotted paths of replacements. Kustomize reads a source and a target by different rules."""

from __future__ import annotations

import re

from nodevet.core.go_patterns import has_match
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.fields import MOST_STEPS, Change, index_in, with_field
from nodevet.expand.gitops.flaws import StepError, UnsureError
from nodevet.expand.gitops.resources import literal
from nodevet.expand.gitops.scalars import is_quoted
from nodevet.read.placeholders import string_node
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.emit import to_yaml

_STEP = re.compile(r"\[.*?\](?=\.|$)|(?:\\\.|[^.])+")
_MEND = "Mend the path."


def steps_of(path: str) -> list[str]:
    steps = (step.replace("\\.", ".") for step in _STEP.findall(path)[:MOST_STEPS])
    return [step if "=" in step else step.strip("[]") for step in steps]


def looked_up(node: Value, steps: list[str]) -> Value:
    for step in steps:
        if not isinstance(node, Sequence):
            node = node.get(step)
            continue
        if not node.known and (node.open or step[:1] == "["):
            return Unknown(node.place)
        field, _, value = step[1:-1].partition("=")
        place = len(node.items) - 1 if step == "-" else index_in(step)
        found = (
            one
            for at, one in enumerate(node.items)
            if at == place
            or (step[:1] == "[" and literal(one.get(field) if field else one) == value)
        )
        node = next(found, Absent(node.place))
    return node


class Walk(NamedTuple):
    """Changes all that a path leads to. What it creates stands at `where`."""

    change: Change
    where: Text
    create: bool

    def changed(self, node: Value, steps: list[str]) -> Value | None:
        """Return None if the path leads to nothing. Raises `StepError`."""
        if not steps:
            return self.change(node)
        step, is_for_list = steps[0], _is_for_list(steps[0])
        if node.unknown and not (node.text and ":" in node.text.value):
            return node
        if isinstance(node, Absent):
            node = Sequence([], self.where) if is_for_list else Mapping({}, self.where)
        if isinstance(node, Mapping) and not is_for_list:
            return self._in_map(node, step, steps[1:])
        if isinstance(node, Sequence) and is_for_list:
            return self._in_list(node, step, steps[1:])
        if node.absent:
            return self.changed(Absent(self.where), steps) if self.create else None
        if node.text is not None:
            return self._in_text(node.text, steps)
        sort = "a map" if is_for_list else "a list"
        raise StepError(f"{quoted(step)} cannot be looked up in {sort}", _MEND)

    def _in_map(self, node: Mapping, name: str, rest: list[str]) -> Value | None:
        if name not in node.entries and not self.create:
            return node if node.open else None
        old = node.entries.get(name) or Absent(self.where)
        new = self.changed(old, rest)
        return new and with_field(node, name, old, new, self.where)

    def _in_list(self, node: Sequence, step: str, rest: list[str]) -> Value | None:
        items, index = list(node.items), index_in(step)
        if step[:1] == "[":
            chosen = [at for at, one in enumerate(items) if _is_matched(one, step)]
            rest = [] if step[1] == "=" else rest
        else:
            chosen = list(range(len(items))) if index is None else [index]
        if index is not None and index >= len(items) + self.create:
            if node.open:
                return node
            raise StepError(f"the list has no item {index}", _MEND)
        if self.create and (index == len(items) or (step[:1] == "[" and not chosen)):
            chosen = [len(items)]
            items.append(self._new_item(step))
        results = {at: new for at in chosen if (new := self.changed(items[at], rest))}
        if not results:
            field = step[1:-1].partition("=")[0] if step[:1] == "[" else ""
            is_seen = field and not node.open and all(one.get(field).known for one in items)
            return None if node.known or is_seen else node
        return node.with_items([results.get(at, one).under(None) for at, one in enumerate(items)])

    def _new_item(self, step: str) -> Value:
        field, _, value = step[1:-1].partition("=")
        if step[:1] != "[" or not field:
            return Absent(self.where)
        return located({field: value}, self.where)

    def _in_text(self, text: Text, steps: list[str]) -> Value | None:
        """A path may go on into YAML that a string holds, such as the values of a chart."""
        stream = read_yaml(text)
        if stream.failures:
            raise UnsureError("its path leads into text that does not parse")
        inner = self.changed(stream.first, steps) if stream.first.children else None
        return inner and string_node(to_yaml(inner))


def _is_for_list(step: str) -> bool:
    return step == "*" or step[:1] == "[" or (step[:1] != "-" and index_in(step) is not None)


def _is_matched(item: Value, step: str) -> bool:
    """The value is a regular expression, and is looked for anywhere in the field as printed."""
    field, _, pattern = step[1:-1].partition("=")
    compared = item.get(field) if field else item
    if compared.absent and not isinstance(compared, Scalar):
        return False
    written = f'"{literal(compared)}"' if is_quoted(compared) else literal(compared)
    if (answer := pattern in written or has_match(pattern, written)) is None:
        raise UnsureError(f"{quoted(pattern)} is not a regular expression")
    return answer
