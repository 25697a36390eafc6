"""What was probably meant by a value that the schema refuses."""

import re
from collections.abc import Iterator

from nodevet.core.units import go_duration
from nodevet.core.values import Primitive, Scalar, Value
from nodevet.core.wording import closest
from nodevet.resolve.validation.bundled import form_of
from nodevet.resolve.validation.schema import Tree, allows

_RENAMED = {"WhenUnderutilized": "WhenEmptyOrUnderutilized"}
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION_TERM = re.compile(
    r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?"
    r"(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?) ?",
    re.IGNORECASE | re.ASCII,
)
_SIZE = re.compile(r"([0-9]{1,9}) ?([KkMGgTt]|m(?=[iIbB]))([iI]?)[bB]?")
_WHOLE = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_BARE = re.compile(r"[-+]?[0-9.][\w.+-]*|y|n|yes|no|on|off|true|false", re.IGNORECASE)
_LONGEST = 80


def likely_value(node: Value, keywords: Tree) -> Primitive:
    """Return a value that means the same and passes; None if there is none."""
    if not isinstance(node, Scalar) or node.absent or len(node.text) > _LONGEST:
        return None
    guesses = _guesses(node, keywords)
    return next((one for one in guesses if one is not None and allows(keywords, one)), None)


def _guesses(node: Scalar, keywords: Tree) -> Iterator[Primitive]:
    if node.string is None:
        written = node.text.value  # as typed, so that `1.30` and `010` keep their zeros
        if not _BARE.fullmatch(written):  # it is computed
            return
    else:
        written = node.string.strip()
        yield int(written) if _WHOLE.fullmatch(written) else None
        yield {"true": True, "false": False}.get(written.lower())
    yield written
    if "enum" in keywords:
        yield from _choices(written, keywords["enum"])
    match form_of(keywords.get("pattern")).get("x-measures"):
        case "time" if written != "0" or not (node.key and node.key.string == "expireAfter"):
            # A lifetime of 0 may mean none, and `0s` would expire each node as it starts.
            yield "Never" if written.lower() == "never" else _same_time(written)
        case "size":
            yield from _same_sizes(written)
        case "group":
            yield written.partition("/")[0]


def _choices(written: str, choices: list[object]) -> Iterator[str | None]:
    yield _RENAMED.get(written)
    yield next((old for old, new in _RENAMED.items() if new == written), None)
    # Only slips of the hand: `Gte` is not `Gt`, and `Windows2025` is not `Windows2022`.
    near = closest(written, map(str, choices), within=min(len(written) // 6, 2))
    if near and re.findall(r"\d", near) == re.findall(r"\d", written):
        yield near


def _same_time(written: str) -> str | None:
    terms = _DURATION_TERM.findall(written)
    total = sum(float(count) * _SECONDS[unit[0].lower()] for count, unit in terms)
    is_clear = terms and not _DURATION_TERM.sub("", written) and "M" not in written  # or months?
    return go_duration(int(total)) if written == "0" or (is_clear and total == int(total)) else None


def _same_sizes(written: str) -> Iterator[str]:
    if size := _SIZE.fullmatch(written):
        count, prefix, is_binary = int(size[1]), size[2].upper(), bool(size[3])
        yield f"{count}{prefix}i" if is_binary else f"{count}{prefix.replace('K', 'k')}"
        if is_binary and prefix == "T":
            yield f"{count * 1024}Gi"
