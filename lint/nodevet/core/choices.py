"""Conditions that cannot be decided: their arms are alternatives, and are never mixed."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache
from typing import TypeAlias, TypeVar

_Result = TypeVar("_Result")
Answers: TypeAlias = Mapping[str, Hashable]  # to conditions, and a sample for each unknown
_Arm: TypeAlias = tuple[Hashable, str, bool]  # where a condition stands, what it asks, an answer
_Turns: TypeAlias = Callable[[], list[Answers]]  # ways to change answers for the other arm

MAX_ALTERNATIVES = 64


class Choices:
    """One way to decide every undecided condition. Asked twice, it answers alike."""

    def __init__(self, given: Answers | None = None, *, usual: bool = True) -> None:
        self.given = given or {}
        self.asked: dict[str, bool] = {}
        self.samples: dict[str, Hashable] = {}  # a value for each unknown that fits the answers
        self.place: Hashable = None  # of the condition at hand: one question may guard many arms
        self.taken: dict[_Arm, _Turns] = {}
        self._usual = usual

    def decide(self, condition: str, usual: bool | None = None) -> bool:
        """Ask about the bare condition, not its negation, so that `x` and `not x` disagree."""
        answer = self.answer(condition, usual)
        self.take(condition, answer, lambda: [{condition: not answer}])
        return answer

    def answer(self, condition: str, usual: bool | None = None) -> bool:
        answer = self.given.get(condition, self._usual if usual is None else usual)
        return self.asked.setdefault(condition, bool(answer))

    def take(self, condition: str, answer: bool, otherwise: _Turns) -> None:
        self.taken.setdefault((self.place, condition, answer), otherwise)


def explore(
    evaluate: Callable[[Choices], _Result],
    on_limit: Callable[[str], object] = lambda _: None,
    most: int = MAX_ALTERNATIVES,
) -> list[_Result]:
    """Evaluate with all conditions true, then all false, then until every arm has had its turn.

    If `most` evaluations are too few for that, `on_limit` gets a line for `skipped`.
    """
    first = Choices()
    results = [evaluate(first)]
    if not first.asked:
        return results
    search, seen = _Search(first), [first.asked]
    for count, choices in enumerate(search.ways(at_least=most // 8), 2):
        if count > most:
            on_limit(f"some arms are not checked: they need more than {most} passes (the limit)")
            break
        result = evaluate(choices)
        search.learn(choices)
        if choices.asked not in seen:
            seen.append(choices.asked)
            results.append(result)
    return results


class _Search:
    def __init__(self, first: Choices) -> None:
        self._first = first
        self._done: list[Answers] = []
        self._closed: set[_Arm] = set()  # taken, or out of reach
        # Each arm that is left, with the evaluation that passed it by.
        self._open: dict[_Arm, tuple[Choices, _Turns]] = {}
        self.learn(first)

    def learn(self, choices: Choices) -> None:
        self._done.append(choices.asked)
        self._closed.update(choices.taken)
        for (place, condition, answer), otherwise in choices.taken.items():
            self._open.pop((place, condition, answer), None)
            other = place, condition, not answer
            if other not in self._closed and other not in self._open:
                self._open[other] = choices, cache(otherwise)

    def ways(self, at_least: int) -> Iterator[Choices]:
        yield Choices(usual=False)
        yield from self._for_open_arms()
        # Some faults take two arms, so evaluations that are to spare have one condition false.
        for condition in self._first.asked if len(self._first.asked) > 1 else ():
            if len(self._done) < at_least:
                yield Choices({condition: False})
        yield from self._for_open_arms()

    def _for_open_arms(self) -> Iterator[Choices]:
        """Turn all that one evaluation passed by at once. An arm that this hides comes up again."""
        while self._open:
            arm, (base, otherwise) = next(iter(self._open.items()))
            if otherwise():
                yield from self._if_new(base, self._turns_from(base))
            for turns in otherwise():
                if arm in self._open:
                    yield from self._if_new(base, turns)
            self._open.pop(arm, None)
            self._closed.add(arm)

    def _turns_from(self, base: Choices) -> Answers:
        turns: dict[str, Hashable] = {}
        for one, otherwise in self._open.values():
            wanted = next(iter(otherwise() if one is base else ()), {})
            if all(turns.get(condition, answer) == answer for condition, answer in wanted.items()):
                turns |= wanted
        return turns

    def _if_new(self, base: Choices, turns: Answers) -> Iterator[Choices]:
        given = {**base.samples, **base.asked, **turns}
        if not any(done.items() <= given.items() for done in self._done):
            yield Choices(given)
