"""Small helpers for messages."""

from collections.abc import Iterable

from nodevet.core.text import HOLE

_LONGEST_QUOTE = 80


def quoted(value: object) -> str:
    """Return a user's value in backticks, on one line and of a readable length."""
    shown = " ".join(str(value).replace(HOLE, "…").replace("`", "'").split("\n")).strip()
    return f"`{shown if len(shown) <= _LONGEST_QUOTE else shown[: _LONGEST_QUOTE - 1] + '…'}`"


def listed(words: Iterable[str], conjunction: str = "and", *, most: int | None = None) -> str:
    """Return "a, b and c", or "a, b and 3 more"."""
    shown = list(words)
    if most is not None and len(shown) > most:
        shown[most:] = [f"{len(shown) - most} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def edit_distance(first: str, second: str) -> int:
    """Count insertions, deletions, changes and swaps of neighbours."""
    older: list[int] = []
    previous = list(range(len(second) + 1))
    for row, one in enumerate(first, 1):
        current = [row]
        for column, other in enumerate(second, 1):
            cost = min(previous[column] + 1, current[-1] + 1, previous[column - 1] + (one != other))
            if row > 1 and column > 1 and (one, other) == (second[column - 2], first[row - 2]):
                cost = min(cost, older[column - 2] + 1)
            current.append(cost)
        older, previous = previous, current
    return previous[-1]


def closest(word: str, known: Iterable[str], *, within: int | None = None) -> str | None:
    """Return the likeliest intended name. Case is free; by default a third may differ."""
    limit = max(1, len(word) // 3) if within is None else within
    near = (name for name in known if abs(len(name) - len(word)) <= limit)
    ranked = ((edit_distance(word.lower(), name.lower()), name) for name in near)
    distance, best = min(ranked, default=(0, None))
    return best if distance <= limit else None
