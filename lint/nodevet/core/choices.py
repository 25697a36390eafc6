"""Conditions that cannot be decided: their arms are alternatives, and are never mixed."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

MAX_ALTERNATIVES = 8


class Choices:
    """One way to decide every undecided condition. Asked twice, it answers alike."""

    def __init__(self, usual: bool = True, exception: str | None = None) -> None:
        self._usual = usual
        self._exception = exception
        self.asked: dict[str, bool] = {}

    def decide(self, condition: str) -> bool:
        """Ask about the bare condition, not its negation, so that `x` and `not x` disagree."""
        return self.asked.setdefault(condition, self._usual != (condition == self._exception))


def explore(evaluate: Callable[[Choices], _Result], most: int = MAX_ALTERNATIVES) -> list[_Result]:
    """Evaluate with all conditions true, all false, then each false alone, up to a limit."""
    first = Choices()
    results = [evaluate(first)]
    if not first.asked:
        return results
    seen = [first.asked]
    others = [Choices(usual=False), *(Choices(exception=asked) for asked in first.asked)]
    for choices in others[: most - 1]:
        result = evaluate(choices)
        if choices.asked not in seen:
            seen.append(choices.asked)
            results.append(result)
    return results
