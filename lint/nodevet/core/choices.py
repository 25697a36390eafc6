"""Conditions that cannot be decided: their arms are alternatives, and are never mixed."""

from collections.abc import Callable
from itertools import islice
from typing import TypeVar

_Result = TypeVar("_Result")

MAX_ALTERNATIVES = 8


class Choices:
    """One way to decide every undecided condition. Asked twice, it answers alike."""

    def __init__(self, usual: bool = True, exceptions: tuple[str, ...] = ()) -> None:
        self._usual = usual
        self.exceptions = exceptions
        self.asked: dict[str, bool] = {}

    def decide(self, condition: str) -> bool:
        """Ask about the bare condition, not its negation, so that `x` and `not x` disagree."""
        return self.asked.setdefault(condition, self._usual != (condition in self.exceptions))


def explore(evaluate: Callable[[Choices], _Result], most: int = MAX_ALTERNATIVES) -> list[_Result]:
    """Evaluate with all conditions true, all false, then each false alone, up to a limit.

    A condition that is asked only once another is false, as in `else if`, gets its turn too.
    """
    first = Choices()
    results = [evaluate(first)]
    if not first.asked:
        return results
    seen = [first.asked]
    others = [Choices(usual=False), *(Choices(exceptions=(asked,)) for asked in first.asked)]
    queued = set(first.asked)
    for choices in islice(others, most - 1):
        result = evaluate(choices)
        if choices.exceptions:
            new = [asked for asked in choices.asked if asked not in queued]
            others += (Choices(exceptions=(*choices.exceptions, asked)) for asked in new)
            queued.update(new)
        if choices.asked not in seen:
            seen.append(choices.asked)
            results.append(result)
    return results
