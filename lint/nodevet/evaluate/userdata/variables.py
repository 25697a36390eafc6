"""The shell's variables, followed as far as they are certain."""

from collections.abc import Iterator
from contextlib import contextmanager

from nodevet.core.text import HOLE, Text


class Variables:
    def __init__(self) -> None:
        self.arguments: list[Text] | None = None  # of the function or script being run
        self.exported: set[str] = set()
        self._values: dict[str, list[Text]] = {}
        self._before: list[dict[str, list[Text] | None]] = []  # one for each open branch

    def get(self, name: str) -> list[Text] | None:
        if name in ("@", "*"):
            return self.arguments
        if name.isdigit() and self.arguments is not None:
            is_given = len(name) < 6 and 0 < int(name) <= len(self.arguments)
            return [self.arguments[int(name) - 1]] if is_given else None
        return self._values.get(name)

    def set(self, name: str, values: list[Text]) -> None:
        if self._before:
            self._before[-1].setdefault(name, self._values.get(name))
        self._values[name] = values

    def forget(self, name: Text) -> None:
        self.set(name.value, [name.becomes(HOLE)])

    @contextmanager
    def in_branch(self) -> Iterator[None]:
        """Afterwards, a variable that the branch may have changed keeps only what is certain."""
        self._before.append({})
        try:
            yield
        finally:
            for name, before in self._before.pop().items():
                after = self._values[name]
                if self._before:
                    self._before[-1].setdefault(name, before)
                if before is not None:
                    self._values[name] = _either(before, after)
                elif after and is_options(after[-1]):
                    self._values[name] = [after[0].becomes(HOLE)]


def is_options(value: Text) -> bool:
    """Options that one branch sets are for the cases that it tests, and are not followed out."""
    return value.value.lstrip(f"{HOLE} ").startswith("-")


def _either(before: list[Text], after: list[Text]) -> list[Text]:
    old, new = [text.value for text in before], [text.value for text in after]
    if old == new or not after:
        return after
    if len(old) == len(new) == 1 and new[0].startswith(f"{old[0]} "):
        return [before[0] + " " + after[0].becomes(HOLE)]  # `FLAGS="$FLAGS --more"`
    is_extended = new[: len(old)] == old
    return [*before, after[-1].becomes(HOLE)] if is_extended else [after[0].becomes(HOLE)]
