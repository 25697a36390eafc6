"""What the digests of findings leave out, so that a new password makes no new finding.

Users' baselines hold those digests, so this may never change. It is not for printing.
"""

import re
from functools import lru_cache
from itertools import islice

from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile
from nodevet.read.secrets import masked, starred

_STARS = regex(r"\*{6,}")
_MOST_SECRETS_TRACED = 50  # to their other occurrences; minified files hold any number
_BASE64 = regex(r"[A-Za-z0-9+/]{40,}={0,2}")
_FEWEST_CAPITALS = 0.2  # base64 has about 40%, and paths and names far fewer


@lru_cache(maxsize=256)
def digested_line(file: SourceFile, number: int) -> str:
    return starred(digested_text(file.line(number)), file.undigested.get(number, ()))


@lru_cache(maxsize=4096)
def digested_text(line: str) -> str:
    safe = _BASE64.sub(_starred_if_encoded, masked(line))
    found = islice(_STARS.finditer(safe), _MOST_SECRETS_TRACED)
    secrets = {line[stars.start() : stars.end()] for stars in found}
    for secret in sorted(secrets, key=lambda one: (-len(one), one)):
        safe = safe.replace(secret, "*" * len(secret))
    return safe


def _starred_if_encoded(match: re.Match[str]) -> str:
    word = match[0]
    is_encoded = not word.isupper() and sum(map(str.isupper, word)) >= _FEWEST_CAPITALS * len(word)
    return "*" * len(word) if is_encoded else word
