"""Values that are there to be replaced: `<name>`, `VPC_ID` or `injected-by-deployer`."""

from functools import cache, lru_cache
from itertools import pairwise

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex

_FILL_ME_IN = regex(
    r"<\+?[A-Za-z][^<>\n]{0,80}>|\(\([\w.:/-]+\)\)|^ref\+\w+://|(?<!\d)%[sdv]|\d%%$|@todo$"
    r"|(?<!\w)(?!ON_DEMAND\b)[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?![\w=])"
)
_SIGNS = frozenset("_<(+%@")
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_LONGEST = 120  # what is longer is prose


def is_stand_in(value: str) -> bool:
    is_marked = not _SIGNS.isdisjoint(value) and _FILL_ME_IN.search(value)
    return bool(is_marked) or asks_to_be_replaced(value)


@lru_cache(maxsize=4096)
def asks_to_be_replaced(value: str) -> bool:
    """`replace-me` does, and `replace-unhealthy` does not."""
    written = _WORD.findall(value) if len(value) <= _LONGEST else []
    classes, phrases, names = _grammar()
    words = [word if word in classes else word.lower() for word in written]
    if classes.keys().isdisjoint(words):
        return False
    parts = [{"start"}, *({"any", *classes.get(word, ())} for word in words), {"end"}]
    for at, pair in enumerate(pairwise(words), 1):
        if " ".join(pair) in names:
            parts[at] = parts[at + 1] = {"any"}
    present = set().union(*parts)
    return any(
        all(name in part for name, part in zip(phrase, parts[at:], strict=False))
        for phrase in filter(present.issuperset, phrases)
        for at in range(len(parts) - len(phrase) + 1)
    )


@cache
def _grammar() -> tuple[dict[str, list[str]], list[list[str]], list[str]]:
    """Return the classes of each word, the runs of them that make a phrase, and real names."""
    facts, classes = bundled_json("facts/placeholder-words.json"), dict[str, list[str]]()
    for name, words in facts["words"].items():
        for word in words:
            classes.setdefault(word, []).append(name)
    return classes, facts["phrases"], facts["names"]
