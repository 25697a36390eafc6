"""How Kubernetes wants names, label keys and label values to be spelled."""

import re
from functools import lru_cache

from nodevet.core.patterns import regex

LONGEST_DNS_NAME = 253

_DNS_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DNS_NAME = regex(rf"{_DNS_LABEL}(?:\.{_DNS_LABEL})*")
_WORD = regex(r"[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?", re.ASCII)


def is_dns_name(name: str) -> bool:
    return len(name) <= LONGEST_DNS_NAME and _DNS_NAME.fullmatch(name) is not None


@lru_cache(maxsize=4096)
def is_label_value(value: str) -> bool:
    return not value or _WORD.fullmatch(value) is not None


@lru_cache(maxsize=1024)
def is_label_key(key: str) -> bool:
    """Annotation keys and finalizers have the same form."""
    domain, slash, word = key.rpartition("/")
    return bool(word) and is_label_value(word) and (not slash or is_dns_name(domain))
