"""Answers questions about unknown values, so that no two answers contradict each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from nodevet.core.choices import Choices
from nodevet.core.text import HOLE
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.evaluate.gotemplate.marks import unmarked
from nodevet.evaluate.gotemplate.operands import Guess, identity_of, is_open
from nodevet.read.placeholders import with_holes

_MOST_RELATED_QUESTIONS = 32


class Doubts:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._answers: dict[str, list[tuple[Callable[[Any], bool], bool]]] = defaultdict(list)
        self._samples: dict[str, list[Any]] = defaultdict(list)
        self.count = 0  # goes up whenever something rests on a decision

    def decide(self, question: str) -> bool:
        self.count += 1
        return self._choices.decide(question)

    def holds(
        self, subject: str, question: str, test: Callable[[Any], bool], samples: Iterable[object]
    ) -> bool:
        """Decide a test of one unknown, unless earlier answers settle it.

        `samples` are values on either side of each boundary that the test draws.
        """
        earlier = self._answers[subject]
        if len(earlier) >= _MOST_RELATED_QUESTIONS:
            return self.decide(f"{subject} {question}")
        self._samples[subject] += samples
        possible = {
            test(sample)
            for sample in self._samples[subject]
            if all(asked(sample) == answer for asked, answer in earlier)
        }
        self.count += 1
        if len(possible) == 1:
            return possible.pop()
        answer = self.decide(f"{subject} {question}")
        earlier.append((test, answer))
        return answer

    def truth(self, node: Value) -> bool:
        self.count += isinstance(node, Guess)
        known = known_truth(node)
        return self.decide(identity_of(node)) if known is None else known


def known_truth(node: Value) -> bool | None:
    if isinstance(node, Mapping | Sequence):
        is_filled = bool(node.children)
        return None if is_open(node) and not is_filled else is_filled
    if node.unknown:
        written = "" if node.text is None else unmarked(with_holes(node.text).value)
        return True if written.strip(HOLE) else None
    value = node.plain()
    return bool(unmarked(value) if isinstance(value, str) else value)
