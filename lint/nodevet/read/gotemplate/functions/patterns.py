"""Regular expressions, translated from Go's syntax."""

from __future__ import annotations

import re
import warnings

from nodevet.core.text import Text
from nodevet.read.gotemplate.calls import Site, UnknowableError, check_length, function

_TRANSLATIONS = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": r" \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:punct:]": r"!-/:-@\[-`{-~",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:word:]": r"\w",
    "[:xdigit:]": "0-9a-fA-F",
    r"\z": r"\Z",
    "(?<": "(?P<",
}
_DIALECT = re.compile(r"\[:[a-z]+:\]|\(\?<|\\.")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
_REPETITION = re.compile(r"[*+{]|(?<!\()\?")
_REPEATED_GROUP = re.compile(r"\)[*+{]")
_REFERENCE = re.compile(r"\$(?:(\$)|\{(\w+)\}|(\w+))")
_MOST_TRIES = 10**8
_TRIES_PER_STEP = 10**4


def _matches(site: Site, pattern: str, value: str) -> list[re.Match[str]]:
    translated = _DIALECT.sub(lambda found: _TRANSLATIONS.get(found[0], found[0]), pattern)
    tries = _worst_case(translated, len(value))
    if tries > _MOST_TRIES:
        raise UnknowableError
    site.evaluator.budget.spend(tries // _TRIES_PER_STEP)
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(translated, re.ASCII)
    except re.error as error:
        raise UnknowableError from error
    found: list[re.Match[str]] = []
    for match in compiled.finditer(value):
        site.evaluator.budget.spend()
        if match[0] or not found or found[-1].end() < match.start():  # as Go skips these
            found.append(match)
    return found


def _worst_case(pattern: str, length: int) -> int:
    """Estimate the backtracking that Python may need, where Go needs none."""
    skeleton = _ESCAPE_OR_CLASS.sub("x", pattern)
    repetitions = len(_REPETITION.findall(skeleton))
    if _REPEATED_GROUP.search(skeleton) and (repetitions > 1 or "|" in skeleton):
        return 1 << min(length, 64)
    options = skeleton.count("|") + skeleton.count("?")
    loops = repetitions - skeleton.count("?") + skeleton.count("(?")
    return int(
        2 ** min(options, 64) * (length + 1) * max(length // max(loops, 1), 2) ** min(loops, 64)
    )


@function("regexMatch", must=True)
def is_match(site: Site, pattern: str, value: str) -> bool:
    return bool(_matches(site, pattern, value))


@function("regexFindAll", must=True)
def find_all(site: Site, pattern: str, text: Text, most: int) -> list[Text]:
    found = _matches(site, pattern, text.value)
    return [text.group(match) for match in (found if most < 0 else found[:most])]


@function("regexFind", must=True)
def find(site: Site, pattern: str, value: str) -> str:
    return next((match[0] for match in _matches(site, pattern, value)), "")


@function("regexReplaceAllLiteral", must=True)
def replace_literally(site: Site, pattern: str, text: Text, new: Text) -> Text:
    found = _matches(site, pattern, text.value)
    check_length(len(found) * len(new))
    return text.spliced((*match.span(), new) for match in found)


@function("regexReplaceAll", must=True)
def replace(site: Site, pattern: str, text: Text, new: Text) -> Text:
    found = _matches(site, pattern, text.value)
    references = new.value.count("$")
    check_length(len(found) * len(new) + references * len(text))
    site.evaluator.budget.spend(len(found) * references)
    return text.spliced((*match.span(), _expanded(new, text, match)) for match in found)


def _expanded(new: Text, text: Text, match: re.Match[str]) -> Text:
    def group(reference: re.Match[str]) -> Text | str:
        name = reference[2] or reference[3]
        if name is None:
            return "$"
        number = int(name) if name.isdecimal() else match.re.groupindex.get(name, -1)
        return text.group(match, number) if 0 <= number <= match.re.groups and match[number] else ""

    return new.sub(_REFERENCE, group)


@function("regexSplit", must=True)
def split(site: Site, pattern: str, text: Text, most: int) -> list[Text]:
    inner = (m for m in _matches(site, pattern, text.value) if m.end() and m.start() < len(text))
    cuts = list(inner)[: most - 1 if most > 0 else None]
    starts, ends = [0, *(m.end() for m in cuts)], [*(m.start() for m in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)] if most else []


@function("regexQuoteMeta")
def quote_pattern(value: str) -> str:
    return "".join(f"\\{c}" if c in r"\.+*?()|[]{}^$" else c for c in value)
