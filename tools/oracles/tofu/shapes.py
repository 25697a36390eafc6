"""Random types, and the literals and type constraints that fit them."""

from __future__ import annotations

import json
from random import Random
from typing import Any, NamedTuple


class Shape(NamedTuple):
    """A `list` may turn out a tuple, and a `map` an object. Neither is empty, and a map has `a`."""

    kind: str
    parts: tuple[Shape, ...] = ()  # the element; for an object, one for each of its first KEYS


KEYS = ("a", "b", "c", "d")
STRING, NUMBER, BOOL = PRIMITIVES = Shape("string"), Shape("number"), Shape("bool")
WORDS = (
    *("web", "Batch", "720h", "m5.large", "eu-west-1a", "a,b,,c", " padded ", "two words", "1.30"),
    *("12", "007", "true", "no", "null", "", "é-ü", "k=v", 'say "hi"', "a\nb\n", "<&>", "x/y/z"),
    *("a: b", "# c", "back\\slash", "tab\there", "2024-01-02", "100%", "\n", "a  b " * 20 + "end"),
)
NUMBERS = (0, 1, 2, 3, 7, 10, 100, 4100, -1, -12, 0.5, 1.5, 1.3, 0.25, 1000000, 123456789012)


def list_of(element: Shape) -> Shape:
    return Shape("list", (element,))


def map_of(element: Shape) -> Shape:
    return Shape("map", (element,))


def random_shape(chance: Random, depth: int = 2) -> Shape:
    kind = chance.choice(["plain", "plain", "list", "map", "object"]) if depth else "plain"
    if kind == "plain":
        return chance.choice([STRING, *PRIMITIVES])
    count = chance.randint(1, 3) if kind == "object" else 1
    return Shape(kind, tuple(random_shape(chance, depth - 1) for _ in range(count)))


def random_data(chance: Random, shape: Shape) -> Any:
    if shape in PRIMITIVES:
        return chance.choice({STRING: WORDS, NUMBER: NUMBERS, BOOL: (True, False)}[shape])
    parts = shape.parts if shape.kind == "object" else shape.parts * chance.randint(1, 3)
    values = [random_data(chance, part) for part in parts]
    return values if shape.kind == "list" else dict(zip(KEYS, values, strict=False))


def loosened(chance: Random, data: Any) -> Any:
    """Spell some values in another type, which a constraint converts back."""
    if isinstance(data, dict):
        return {key: loosened(chance, value) for key, value in data.items()}
    if isinstance(data, list):
        return [loosened(chance, item) for item in data]
    if chance.random() < 0.7:
        return data
    return chance.choice([8, 1.5, True]) if isinstance(data, str) else json.dumps(data)


def written(chance: Random, data: Any) -> str:
    if isinstance(data, list):
        return bracketed(chance, [written(chance, item) for item in data])
    if isinstance(data, dict):
        return braced(chance, {key: written(chance, value) for key, value in data.items()})
    if isinstance(data, float) and chance.random() < 0.3:
        return f"{data}0"
    return json.dumps(data, ensure_ascii=chance.random() < 0.2)


def bracketed(chance: Random, items: list[str]) -> str:
    if chance.random() < 0.2:
        return "[\n" + "".join(f"    {item}, # an item\n" for item in items) + "  ]"
    return f"[{', '.join(items)}]"


def braced(chance: Random, entries: dict[str, str]) -> str:
    form = chance.choice(["{} = {}", "{} = {}", '"{}" = {}', '"{}" : {}', '("{}") = {}'])
    pairs = [form.format(*pair) for pair in entries.items()]
    chance.shuffle(pairs)
    if chance.random() < 0.3:
        return "{\n" + "".join(f"    {pair}\n" for pair in pairs) + "  }"
    return f"{{ {', '.join(pairs)} }}"


def constraint(chance: Random, shape: Shape, *, is_exact: bool = False) -> str:
    """Unless it `is_exact`, parts of it may be `any`."""
    if not is_exact and chance.random() < 0.2:
        return "any"
    if shape in PRIMITIVES:
        return shape.kind
    parts = [constraint(chance, part, is_exact=is_exact) for part in shape.parts]
    if shape.kind != "object":
        return f"{shape.kind}({parts[0]})"
    parts = [chance.choice([part, f"optional({part})"]) for part in parts]
    return f"object({{ {', '.join(f'{k} = {v}' for k, v in zip(KEYS, parts, strict=False))} }})"
