"""Values that are there to be replaced: `<name>`, `VPC_ID` or `injected-by-deployer`."""

from functools import cache, lru_cache

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex

_FILL_ME_IN = regex(
    r"<\+?[A-Za-z][^<>\n]{0,80}>|\(\([\w.:/-]+\)\)|^ref\+\w+://"
    r"|(?<!\w)(?!ON_DEMAND\b)[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?![\w=])"
)
_SIGNS = frozenset("_<(+")
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_LONGEST = 120  # what is longer is prose


def is_stand_in(value: str) -> bool:
    is_marked = not _SIGNS.isdisjoint(value) and _FILL_ME_IN.search(value)
    return bool(is_marked) or asks_to_be_replaced(value)


@lru_cache(maxsize=4096)
def asks_to_be_replaced(value: str) -> bool:
    """`replace-me` does, and `replace-unhealthy` does not."""
    words = [word.lower() for word in _WORD.findall(value)] if len(value) <= _LONGEST else []
    classes, phrases = _grammar()
    if classes.keys().isdisjoint(words):
        return False
    parts = [{"start"}, *({"any", *classes.get(word, ())} for word in words), {"end"}]
    return any(
        all(name in part for name, part in zip(phrase, parts[at:], strict=False))
        for phrase in phrases
        for at in range(len(parts) - len(phrase) + 1)
    )


@cache
def _grammar() -> tuple[dict[str, list[str]], list[list[str]]]:
    """Return the classes of each word, and the runs of classes that make a phrase."""
    facts, classes = bundled_json("facts/placeholder-words.json"), dict[str, list[str]]()
    for name, words in facts["words"].items():
        for word in words:
            classes.setdefault(word, []).append(name)
    return classes, facts["phrases"]
