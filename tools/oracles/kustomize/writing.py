"""Writes YAML in which every scalar keeps the spelling that was chosen for it."""

import json
from itertools import count
from random import Random
from typing import Any


class Raw(str):
    """A scalar as it is written, with its quotes or without."""

    __slots__ = ()


_WORDS = ("a", "web", "gpu", "250m", "1Gi", "24h", "10%", "a-b-c", "x.y", "a/b", "p:q", "r_1")
_TYPED = (
    *("yes", "no", "on", "Off", "y", "N", "true", "False", "null", "~"),
    *("0", "1", "5", "400", "-3", "010", "0o17", "0x1F", "1_000", "089", "1000000"),
    *("1.30", "2.0", "0.5", "1e3", "2026-01-02", "12:30"),
)


def scalar(random: Random) -> Raw:
    word = random.choice(random.choice((_WORDS, _TYPED)))
    return Raw(random.choice(("{}", "{}", "{}", '"{}"', "'{}'")).format(word))


class Writer:
    """Chooses block or flow style, and now and then uses anchors and merge keys."""

    def __init__(self, random: Random, *, anchors: bool = False) -> None:
        self._random = random
        self._anchors: dict[str, str] | None = {} if anchors else None
        self._numbers = count()

    def document(self, value: Any) -> str:
        if isinstance(value, dict | list) and value:
            return "\n".join(self._block(value)) + "\n"
        return self.flow(value) + "\n"

    def flow(self, value: Any) -> str:
        if isinstance(value, dict):
            entries = [
                f"{key}: {'' if one is None else self.flow(one)}" for key, one in value.items()
            ]
            if self._anchors is not None and value and self._random.random() < 0.3:
                merged = f"<<: {{{self._random.choice(list(value))}: merged, size: merged}}"
                entries.insert(self._random.randint(0, len(entries)), merged)
            return "{" + ", ".join(entries) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.flow, value)) + "]"
        if not isinstance(value, Raw):
            is_word = isinstance(value, str) and value.isalpha() and len(value) > len("false")
            return value if is_word else json.dumps(value)
        if self._anchors is None:
            return value
        if value in self._anchors:
            return "*" + self._anchors[value]
        self._anchors[value] = f"a{next(self._numbers)}"
        return f"&{self._anchors[value]} {value}"

    def _block(self, value: dict[str, Any] | list[Any]) -> list[str]:
        pairs = value.items() if isinstance(value, dict) else [(None, one) for one in value]
        lines = []
        for key, one in pairs:
            head = "-" if key is None else f"{key}:"
            if isinstance(one, dict | list) and one and self._random.random() < 0.8:
                lines += [head, *(f"  {line}" for line in self._block(one))]
            elif isinstance(one, str) and one.endswith("\n"):
                lines += [f"{head} |", *(f"  {line}" for line in one.splitlines())]
            else:
                lines.append(head if one is None else f"{head} {self.flow(one)}")
        return lines
