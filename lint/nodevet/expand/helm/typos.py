"""Keys of a template that look like misspelt fields. An arm that writes one is worth entering."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from nodevet.core.facts import bundled_json
from nodevet.core.wording import closest

_KEY = re.compile(r"^[ -]+([A-Za-z]{6,}):(?=\s)", re.MULTILINE)
_SCHEMAS = ("common", "nodepool-v1", "nodepool-v1beta1", "ec2nodeclass-v1", "ec2nodeclass-v1beta1")


@lru_cache(maxsize=1024)
def has_typo(source: str) -> bool:
    return any(map(_is_typo, set(_KEY.findall(source))))


@lru_cache(maxsize=1024)
def _is_typo(key: str) -> bool:
    return key not in _fields() and closest(key, sorted(_fields()), within=2) is not None


@cache
def _fields() -> set[str]:
    return {name for one in _SCHEMAS for name in _names_in(bundled_json(f"karpenter/{one}.json"))}


def _names_in(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        for inner in schema.values():
            yield from _names_in(inner)
