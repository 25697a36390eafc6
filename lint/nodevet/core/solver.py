"""Answers questions about unknown values, so that no two answers contradict each other.

An unknown is stood for by samples: each constant that it is compared with, and its neighbours.
An answer rules out the samples that disagree with it. A question on which those that are left
agree is settled; any other is a choice. Each language has its own parser, and asks here.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any

from nodevet.core.choices import Answers, Choices
from nodevet.core.patterns import regex

_Test = Callable[[Any], bool]

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = regex(r"-?[0-9]+(?:\.[0-9]+)?")
_TRUTH = "is true"
_MIRRORED = str.maketrans("<>", "><")
_MOST_SAMPLES = 256  # past these the answers still agree, but a new constant equals nothing
_MOST_TURNS = 16


class Name(str):
    """What an unknown is called. Any other operand is a constant."""


class _Unknown:
    def __init__(self) -> None:
        self.possible: list[Hashable] = []
        self.answers: dict[str, tuple[_Test, bool]] = {}
        self.is_presumed = False
        self._tried: dict[tuple[bool, Hashable], None] = {}

    def consider(self, samples: Iterable[Hashable]) -> None:
        for sample in samples:
            if len(self._tried) < _MOST_SAMPLES and _exact(sample) not in self._tried:
                self._tried[_exact(sample)] = None
                if self.may_be(sample):
                    self.possible.append(sample)

    def may_be(self, sample: Hashable) -> bool:
        return all(test(sample) == answer for test, answer in self.answers.values())

    def record(self, question: str, test: _Test, answer: bool) -> None:
        self.answers[question] = test, answer
        self.possible = [sample for sample in self.possible if test(sample) == answer]

    def otherwise(self, subject: str, question: str) -> list[Answers]:
        """Return the answers of samples that turn one. The nearest to those given come first."""
        test, answer = self.answers[question]
        samples = (sample for _, sample in self._tried if test(sample) != answer)
        given = {f"{subject} {asked}": pair for asked, pair in self.answers.items()}
        turns = {
            tuple(name for name, (test, answer) in given.items() if test(sample) != answer): sample
            for sample in islice(samples, _MOST_TURNS)
        }
        return [
            {subject: _exact(turns[turned])}
            | {name: test(turns[turned]) for name, (test, _) in given.items()}
            for turned in sorted(turns, key=len)
        ]


class Solver:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.guesses = 0  # goes up whenever something rests on a choice
        self._unknowns: dict[str, _Unknown] = defaultdict(_Unknown)

    def decide(self, question: str) -> bool:
        """Answer a question that bears on no other."""
        self.guesses += 1
        return self.choices.decide(question)

    def holds(self, subject: str, question: str, test: _Test, samples: Iterable[Hashable]) -> bool:
        """Answer any test of an unknown. `samples` lie on both sides of each line that it draws."""
        self.guesses += 1
        unknown = self._unknowns[subject]
        if question not in unknown.answers:
            self._consider(subject, samples)
            outcomes = set(map(test, unknown.possible))
            answer = outcomes.pop() if len(outcomes) == 1 else self._choose(subject, question, test)
            unknown.record(question, test, answer)
            if unknown.possible:
                self.choices.samples[subject] = _exact(unknown.possible[0])
        _, answer = unknown.answers[question]
        otherwise = partial(unknown.otherwise, subject, question)
        self.choices.take(f"{subject} {question}", answer, otherwise)
        return answer

    def _choose(self, subject: str, question: str, test: _Test) -> bool:
        """A new question must not rule out the sample that is to lead to an arm."""
        sample = self.choices.given.get(subject)
        usual = test(sample[1]) if isinstance(sample, tuple) else None
        return self.choices.answer(f"{subject} {question}", usual)

    def truth(self, subject: str, is_true: _Test = bool) -> bool:
        return self.holds(subject, _TRUTH, is_true, (True, False))

    def presume_blank(self, subject: str) -> bool:
        """Take an unknown for false, if it can be. That becomes a choice if more is asked of it."""
        unknown = self._unknowns[subject]
        unknown.consider((True, False))
        if _TRUTH not in unknown.answers:
            outcomes = set(map(bool, unknown.possible))
            blank = f"{subject} is blank"
            is_excepted = blank in self.choices.given and not self.choices.decide(blank)
            unknown.is_presumed = len(outcomes) > 1 and not is_excepted
            unknown.record(_TRUTH, bool, not unknown.is_presumed and True in outcomes)
        return not unknown.answers[_TRUTH][1]

    def compare(self, left: Hashable, sign: str, right: Hashable) -> bool:
        """Answer `==`, `!=` or one of `ORDERINGS`. Either side may be a `Name`."""
        if sign == "!=":
            return not self.compare(left, "==", right)
        if isinstance(right, Name) and not (isinstance(left, Name) and left <= right):
            left, sign, right = right, sign.translate(_MIRRORED), left
        if not isinstance(left, Name):
            return _meets(left, sign, right)
        if isinstance(right, Name):
            left, right = Name(f"({left}) - ({right})"), 0
        samples = (True, False, right, *_neighbours(right))
        return self.holds(left, f"{sign} {right!r}", lambda it: _meets(it, sign, right), samples)

    def among(self, subject: Hashable, options: Iterable[Hashable]) -> bool:
        return any(self.compare(subject, "==", option) for option in options)

    def pick(self, subject: str, options: Sequence[str]) -> str | None:
        """Take an unknown to be one of some strings, unless earlier answers rule them all out."""
        unknown = self._unknowns[subject]
        self._consider(subject, options)
        left = [option for option in options if option in unknown.possible]
        if not left:
            return None
        picked = next((one for one in left[:-1] if self.decide(f"{subject} == {one!r}")), left[-1])
        unknown.record(f"== {picked!r}", lambda it: it == picked, True)
        return picked

    def _consider(self, subject: str, samples: Iterable[Hashable]) -> None:
        self._unknowns[subject].consider(samples)
        if self._unknowns[subject].is_presumed:
            self.guesses += 1
            self.choices.decide(
                f"{subject} is blank", True
            )  # so that an alternative presumes otherwise


def as_number(value: object) -> float:
    """Read a number, or a string that spells one. All else is less than any number."""
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value) else -math.inf
    return value if isinstance(value, int | float) and not isinstance(value, bool) else -math.inf


def _exact(value: Hashable) -> tuple[bool, Hashable]:
    return isinstance(value, bool), value  # to Python, `True` is 1


def _meets(value: Hashable, sign: str, bound: Hashable) -> bool:
    if sign == "==":
        return _exact(value) == _exact(bound)
    if isinstance(bound, str):
        return bool(ORDERINGS[sign](value if isinstance(value, str) else "", bound))
    return bool(ORDERINGS[sign](as_number(value), as_number(bound)))


def _neighbours(bound: Hashable) -> tuple[Hashable, ...]:
    """What is compared with whole numbers is taken for one: nothing is `> 1` and `< 2`."""
    if isinstance(bound, str):
        return (f"{bound}\0",)
    if (number := as_number(bound)) == -math.inf:
        return ()
    if number % 1:
        return math.nextafter(number, -math.inf), math.nextafter(number, math.inf)
    return number - 1, number + 1
