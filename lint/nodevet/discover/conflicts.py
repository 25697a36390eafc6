"""Finds the markers that Git leaves in a file that it could not merge."""

from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.source import Conflict

SIGNS = ("<<<<<<< ", ">>>>>>> ")
# Git labels the outer two. An editor may have indented all four.
_MARKER = regex(r"(?m)^[ \t]*(?:([<>])\1{6,} [^\s<>][^<>\n]*|\|{7,}(?: .*)?|={7,}[ \t]*)$\n?")
# Where the others were deleted, only a label that Git would write tells one from a banner.
_LEFT_OVER = regex(
    r"[<>]{7} (?:\S+(?: \(.*\))?|Updated upstream|Stashed changes|parent of .*)\s*\Z"
)


def conflicts_in(content: str) -> Iterator[Conflict]:
    if not any(sign in content for sign in SIGNS):
        return
    markers = [(line[0].lstrip()[0], line) for line in _MARKER.finditer(content)]
    opener = parting = None
    for sign, line in [*markers, ("<", None)]:
        if sign == ">" and line and opener and parting:
            yield Conflict(opener.span(), (parting.start(), line.end()))
        elif sign in "<>":
            lone = (one for one in (opener, line if sign == ">" else None) if one)
            yield from (Conflict(one.span()) for one in lone if _LEFT_OVER.match(one[0]))
        else:
            parting = parting or line
            continue
        opener, parting = line if sign == "<" else None, None
