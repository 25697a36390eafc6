"""Values that ask in words to be replaced: `injected-by-deployer`, but not `replace-unhealthy`."""

from functools import cache, lru_cache

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex

_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_LONGEST = 120  # what is longer is prose


@lru_cache(maxsize=4096)
def asks_to_be_replaced(value: str) -> bool:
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
