"""Fixes as a diff in Git's format."""

import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import Enum, auto
from pathlib import Path

from nodevet.check.secrecy import safe_content
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.discover.decoding import UTF_8, decode, exact_text
from nodevet.discover.names import STDIN_PATH
from nodevet.engine.outcome import Outcome
from nodevet.engine.places import Places
from nodevet.fix.rounds import Change, Repair
from nodevet.read.encodings import BOM
from nodevet.report.escaping import harmless_in_log
from nodevet.report.style import ADDED, BOLD, DIM, REMOVED, Style

_CONTEXT = 3
_LINE = regex(r"[^\n]*\n|[^\n]+")  # as Git counts them
_CHARACTER = regex(r"\r\n|.", re.DOTALL)  # one for each of a `SourceFile`
_COLOURS = {"+": ADDED, "-": REMOVED}
_SPECIAL_IN_NAME = regex(rb'[^ -~]|["\\]|(?<=#)\[')


class Sink(Enum):
    """Where the diff goes, which decides what is spelt out."""

    TERMINAL = auto()  # all that is invisible
    PIPE = auto()  # what a log or a pager would obey
    FILE = auto()  # nothing


class Patch(NamedTuple):
    text: str
    caveats: list[str]  # why `git apply` would not do what `--fix` does


class _Line(NamedTuple):
    sign: str
    written: str
    safe: str


def patch_of(repair: Repair, style: Style, sink: Sink) -> Patch:
    places = repair.before.places
    text: list[str] = []
    caveats: list[str] = []
    for change in repair.changes:
        old = _file(repair.before, change.path, change.old)
        new = _file(repair.after, change.path, change.new)
        text += (style.paint(line, BOLD) + "\n" for line in _header(places, change.path))
        causes: dict[str, None] = {}
        if old.encoding not in UTF_8:
            causes[f"it is saved as {old.encoding.upper()}, and shown as UTF-8"] = None
        for heading, lines in _hunks(change, old, new):
            text.append(style.paint(heading, DIM) + "\n")
            for sign, written, safe in lines:
                body = sign + (safe[:-2] if safe.endswith("\r\n") else safe.removesuffix("\n"))
                shown, line_end = _shown(body, style, sink), safe[len(body) - 1 :]
                text.append(style.paint(shown, _COLOURS.get(sign, "")))
                text.append(line_end or "\n\\ No newline at end of file\n")
                if safe != written:
                    causes["what may be a secret is hidden"] = None
                if shown != body and sink is Sink.PIPE:
                    causes["what a log would obey is spelt out, unless it goes to a file"] = None
        name = places.from_working_folder(change.path)
        caveats += (f"The diff of {name} is not for `git apply`: {cause}." for cause in causes)
    locations = (places.root / one.path for one in repair.changes if one.path != STDIN_PATH)
    if not all(one.is_relative_to(places.working_folder) for one in locations):
        top = os.path.relpath(places.home, places.working_folder)
        caveats.append(f"Run `git apply` in {top}: it leaves out files outside its own folder.")
    return Patch("".join(text), caveats)


def _file(outcome: Outcome, path: str, data: bytes) -> SourceFile:
    """The scan's own knows where its user data has secrets."""
    fresh, scanned = decode(path, data), outcome.analysis.scan.project.index.decoded.get(path)
    return scanned if scanned and scanned.content == fresh.content else fresh


def _header(places: Places, path: str) -> list[str]:
    """Names count from the repository's top, so `git apply` works there and in a subfolder."""
    name = places.from_home(path)
    real = Path(os.path.realpath(places.home / name))  # Git patches no file through a link
    if real.is_relative_to(places.home):
        name = real.relative_to(places.home).as_posix()
    old, new = (_quoted(f"{side}/{name}") for side in "ab")
    end = "\t" * (" " in name)
    return [f"diff --git {old} {new}", f"--- {old}{end}", f"+++ {new}{end}"]


def _quoted(name: str) -> str:
    written = os.fsencode(name)
    escaped = _SPECIAL_IN_NAME.sub(lambda byte: b"\\%03o" % ord(byte[0]), written)
    return name if escaped == written else f'"{escaped.decode()}"'


def _hunks(change: Change, old: SourceFile, new: SourceFile) -> Iterator[tuple[str, list[_Line]]]:
    was, was_safe = _lines(change.old, old, new)
    now, now_safe = _lines(change.new, new, old)
    for group in SequenceMatcher(None, was, now).get_grouped_opcodes(_CONTEXT):
        lines: list[_Line] = []
        for tag, start, end, new_start, new_end in group:
            sign = " " if tag == "equal" else "-"
            lines += (_Line(sign, was[n], was_safe[n]) for n in range(start, end))
            if tag != "equal":
                lines += (_Line("+", now[n], now_safe[n]) for n in range(new_start, new_end))
        first, last = group[0], group[-1]
        yield f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@", lines


def _lines(data: bytes, file: SourceFile, other: SourceFile) -> tuple[list[str], list[str]]:
    """Return them as they are stored, and the same with stars."""
    written = safe = exact_text(data)
    if (content := safe_content(file, other)) != file.content:
        pairs = zip(_CHARACTER.findall(written), content, strict=True)
        safe = "".join("*" if shown == "*" else stored for stored, shown in pairs)
    mark = BOM * (file.encoding == "utf-8-sig")
    return _LINE.findall(mark + written), _LINE.findall(mark + safe)


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _shown(line: str, style: Style, sink: Sink) -> str:
    if sink is Sink.TERMINAL:
        return harmless_in_log("\t".join(map(style.safe, line.split("\t"))))
    return harmless_in_log(line) if sink is Sink.PIPE else line
