"""Regular expressions."""

from __future__ import annotations

import re

from nodevet.core.go_patterns import expanded, find_matches
from nodevet.core.text import Text
from nodevet.evaluate.gotemplate.calls import CallContext, UnknowableError, check_length, function


def _matches(site: CallContext, pattern: str, value: str) -> list[re.Match[str]]:
    found = find_matches(pattern, value, site.evaluator.step_limit.spend)
    if found is None:
        raise UnknowableError
    return found


@function("regexMatch", must=True)
def is_match(site: CallContext, pattern: str, value: str) -> bool:
    return bool(_matches(site, pattern, value))


@function("regexFindAll", must=True)
def find_all(site: CallContext, pattern: str, text: Text, most: int) -> list[Text]:
    found = _matches(site, pattern, text.value)
    return [text.group(match) for match in (found if most < 0 else found[:most])]


@function("regexFind", must=True)
def find(site: CallContext, pattern: str, value: str) -> str:
    return next((match[0] for match in _matches(site, pattern, value)), "")


@function("regexReplaceAllLiteral", must=True)
def replace_literally(site: CallContext, pattern: str, text: Text, new: Text) -> Text:
    found = _matches(site, pattern, text.value)
    check_length(len(found) * len(new))
    return text.spliced((*match.span(), new) for match in found)


@function("regexReplaceAll", must=True)
def replace(site: CallContext, pattern: str, text: Text, new: Text) -> Text:
    found = _matches(site, pattern, text.value)
    references = new.value.count("$")
    check_length(len(found) * len(new) + references * len(text))
    site.evaluator.step_limit.spend(len(found) * references)
    return text.spliced((*match.span(), expanded(new, text, match)) for match in found)


@function("regexSplit", must=True)
def split(site: CallContext, pattern: str, text: Text, most: int) -> list[Text]:
    inner = (m for m in _matches(site, pattern, text.value) if m.end() and m.start() < len(text))
    cuts = list(inner)[: most - 1 if most > 0 else None]
    starts, ends = [0, *(m.end() for m in cuts)], [*(m.start() for m in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)] if most else []


@function("regexQuoteMeta")
def quote_pattern(value: str) -> str:
    return "".join(f"\\{c}" if c in r"\.+*?()|[]{}^$" else c for c in value)
