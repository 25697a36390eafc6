"""Values files. Each key has a usual type, and scalars are spelt in all the ways that people do."""

from random import Random
from typing import TypeAlias

Tree: TypeAlias = "str | dict[str, Tree]"  # a string is YAML as it is written

WORDS = ["web", "gpu", "arm64Spot", "m5.large", "team-a", "HTTPProxy", "a_b c", "c7gLarge2", "x"]
_SPELLINGS = {
    "text": [
        *WORDS,
        *("24h", "Never", "eu-west-1a", "2024-01-15", "1:30", "v1.2.3", "a,b,c", "/dev/xvda"),
        *('"10"', "'1.30'", '"true"', '"yes"', '"007"', '"1e3"', '"0x1F"', '" padded "', "10%"),
    ],
    "number": [
        *("0", "1", "2", "5", "10", "100", "-3", "1.5", "1.30", "0.0001", "0.00001", "2.0", "010"),
        *("999999", "1000000", "21000000", "123456789012", "1e3", "0x10", "1_000", "20240115"),
    ],
    "flag": ["true", "false", "true", "false", "yes", "no", "on", "off", "True", "n"],
    "version": ["1.2.3", "v1.30.0", '"1.29"', "0.37.0-rc.1", "1.0.0+build"],
    "template": [
        "'{{ .Release.Name }}-a'",
        "'{{ .Values.name | upper }}'",
        "plain",
        "'{{ 1 }}h'",
        """'{{ print "a" }}'""",
    ],
}
_ODD = ['""', "null", "~", "[]", "{}", '"a: b"', "'#x'", '"two\\nlines"', "'it''s'", "'*'"]
KEYS = {
    "text": ["name", "team", "disk.type", "global.cluster", "global.net.zone"],
    "number": ["weight", "cpu", "disk.size", "global.net.mask"],
    "flag": ["spot", "disk.encrypted", "global.private"],
    "texts": ["zones", "families"],
    "numbers": ["sizes"],
    "map": ["labels", "extra"],
    "version": ["version"],
    "template": ["pattern"],
}
_TYPES = {path: kind for kind, paths in KEYS.items() for path in paths}


def scalar(random: Random, kind: str) -> str:
    return random.choice(_SPELLINGS[kind])


def _value(random: Random, kind: str) -> Tree:
    if random.random() < 0.008:
        return random.choice([*_ODD, scalar(random, random.choice(["text", "number", "flag"]))])
    if kind in ("texts", "numbers"):
        items = (scalar(random, kind[:-1]) for _ in range(random.randint(1, 4)))
        return f"[{', '.join(items)}]"
    if kind == "map":
        names = random.sample(["a", "b", "tier", "example.com/c", "Z"], random.randint(1, 3))
        return {name: _value(random, random.choice(["text", "number", "flag"])) for name in names}
    return scalar(random, kind)


def put(tree: dict[str, Tree], path: str, value: Tree) -> None:
    *above, last = path.split(".")
    for key in above:
        inner = tree.get(key)
        tree[key] = inner = inner if isinstance(inner, dict) else {}
        tree = inner
    tree[last] = value


def layer(random: Random, share: float, *, nulls: float = 0) -> dict[str, Tree]:
    """Set a share of the keys."""
    tree: dict[str, Tree] = {}
    for path, kind in _TYPES.items():
        if random.random() < share:
            put(tree, path, _value(random, kind))
    for name in ("a", "b", "c"):
        if random.random() < share * 0.7:
            put(
                tree,
                f"pools.{name}",
                {"ttl": _value(random, "text"), "cpu": _value(random, "number")},
            )
    for path in ("labels.a", "extra.tier", "optional", "global.spare", "disk.iops"):
        if random.random() < share * 0.5:
            put(tree, path, scalar(random, "text"))
        elif random.random() < nulls:
            put(tree, path, "null")
    if random.random() < nulls / 4:
        put(tree, random.choice([*_TYPES, "pools.a", "disk"]), "null")
    return tree


def written(tree: dict[str, Tree], margin: str = "") -> str:
    lines = []
    for key, value in tree.items():
        if isinstance(value, dict):
            lines.append(
                f"{margin}{key}:\n{written(value, margin + '  ')}"
                if value
                else f"{margin}{key}: {{}}\n"
            )
        else:
            lines.append(f"{margin}{key}: {value}\n")
    return "".join(lines)
