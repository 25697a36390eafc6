"""The only way by which scanned text reaches a report, a fingerprint or a baseline."""

import re
from functools import lru_cache
from itertools import islice

from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, Span
from nodevet.read.secrets import masked, starred

_STARS = regex(r"\*{6,}")
_LONGEST_SENTENCE = 2000
_MOST_SECRETS_TRACED = 50  # to their other occurrences; minified files hold any number
# Base64 may be user data with a secret inside, or a line of a private key.
_BASE64 = regex(r"[A-Za-z0-9+/]{40,}={0,2}")
_FEWEST_CAPITALS = 0.2  # base64 has about 40%, and paths and names far fewer


def safe_text(line: str) -> str:
    """Return a line of the same length, with stars for whatever may be a secret."""
    return _examined(line)[0]


@lru_cache(maxsize=256)
def safe_line(file: SourceFile, number: int) -> str:
    return starred(safe_text(file.line(number)), file.hidden.get(number, ()))


def without_secrets(message: str, span: Span) -> str:
    """Also star the secrets on a finding's line, as a message may quote one without its name."""
    safe = safe_text(_starred(message, _secrets_on(span.file, span.line)))
    half = _LONGEST_SENTENCE // 2  # cut last, as half a secret would not be recognised
    return safe if len(safe) <= _LONGEST_SENTENCE else f"{safe[:half]}…{safe[-half:]}"


@lru_cache(maxsize=256)
def _secrets_on(file: SourceFile, number: int) -> frozenset[str]:
    return _examined(file.line(number))[1]


@lru_cache(maxsize=4096)
def _examined(line: str) -> tuple[str, frozenset[str]]:
    safe = _BASE64.sub(_starred_if_encoded, masked(line))
    found = islice(_STARS.finditer(safe), _MOST_SECRETS_TRACED)
    secrets = frozenset(line[stars.start() : stars.end()] for stars in found)
    return _starred(safe, secrets), secrets


def _starred(text: str, secrets: frozenset[str]) -> str:
    for secret in sorted(secrets, key=lambda one: (-len(one), one)):
        text = text.replace(secret, "*" * len(secret))
    return text


def _starred_if_encoded(match: re.Match[str]) -> str:
    word = match[0]
    is_encoded = not word.isupper() and sum(map(str.isupper, word)) >= _FEWEST_CAPITALS * len(word)
    return "*" * len(word) if is_encoded else word
