"""What a name says about the value that it is given."""

from enum import IntEnum
from functools import cache, lru_cache
from itertools import dropwhile

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex

_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Hint(IntEnum):
    NONE = 0
    FAINT = 1  # `key`: only what looks generated is a secret
    WEAK = 2  # `auth`: all but plain words
    STRONG = 3  # `password`: any literal


@cache
def words_for(purpose: str) -> tuple[str, ...]:
    return tuple(bundled_json("secrets.json")["words"][purpose].split())


@lru_cache(maxsize=4096)
def hint_of(name: str) -> Hint:
    """The last word decides: `TOKEN_URL` is an address, and `URL_TOKEN` a secret."""
    words = [word.lower() for word in _WORD.findall(name)]
    while words and words[-1] in words_for("neutral"):
        words.pop()
    hints = [_hint_at_end(words[: count + 1]) for count in range(len(words))]
    hint = max(hints, default=Hint.NONE)
    last = max((number for number, one in enumerate(hints) if one), default=0)
    if not hint or any(map(is_about_one, words[last + 1 :])):
        return Hint.NONE
    if words[last] in words_for("may be a name"):
        if "private" not in words and any(word in words_for("public") for word in words):
            return Hint.NONE
        if "existing" in words or words[last - 1] in words_for("pointing"):
            return Hint(hint - 1)
    return hints[-1] or Hint(hint - 1)


@lru_cache(maxsize=4096)
def names_a_map_of_secrets(name: str) -> bool:
    """Whether it is like `secretEnv` or `secure_values`. A single word under it is only a name."""
    words = [word.lower() for word in _WORD.findall(name)]
    kind = [*dropwhile(words_for("collection").__contains__, reversed(words))][::-1]
    if not 0 < len(kind) < len(words):
        return False
    return kind[-1] in words_for("confidential") or hint_of("_".join(kind)) is Hint.STRONG


def is_about_one(name: str) -> bool:
    """Whether it ends in a word such as `name` or `path`."""
    word = "".join(_WORD.findall(name)[-1:]).lower()
    return word in words_for("about") or word.removesuffix("s") in words_for("about")


def _hint_at_end(words: list[str]) -> Hint:
    last, pair = words[-1], "".join(words[-2:])
    if last in words_for("harmless"):
        return Hint.NONE
    endings = words_for("secret ending")
    if (
        last.endswith(endings)
        or last in words_for("secret")
        or pair in endings + words_for("secret")
    ):
        return Hint.STRONG
    if last in ("key", "keys"):
        return Hint.WEAK if words[1:] else Hint.FAINT
    return Hint.WEAK if {last, pair} & {*words_for("perhaps secret")} else Hint.NONE
