"""Private-use characters that travel in rendered text. Tests and comparisons do not see them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from nodevet.core.text import HOLE, Text

# A blank value that was printed. It counts as empty in the template, and as unknown afterwards.
BLANK = "\uf8f1"
# Where Go prints something for it, such as `null`, that stands between BLANK and this.
_END = "\uf8f2"
NO_VALUE = "<no value>"  # what Go prints for nil, and Helm then takes out

# A gap says that lines may be missing here. Its code is the column at which they would start.
_FIRST_GAP, _LAST_COLUMN = 0xF800, 0x7F
_GAP = re.compile("[\uf800-\uf87f]")
_MARK = re.compile(f"[{BLANK}{_END}\uf800-\uf87f]")
_PRINTED_BLANK = re.compile(f"(?:{BLANK}[^{BLANK}{_END}]*+)?{_END}")
_NO_VALUE = re.compile(NO_VALUE)
_EMPTY_ENTRY = re.compile(rf'(?<=[:-] ){BLANK}(?:(null|""|\[\]|\{{\}}|){_END})?$', re.MULTILINE)
_BLANK_MARK = re.compile(f"[{BLANK}{_END}]")
_BLANKS = re.compile(f"{BLANK}+")
_BLANK_LINE = re.compile(rf"^( *){BLANK}+ *$", re.MULTILINE)

_NEXT_DOCUMENT = re.compile(r"^---", re.MULTILINE)
_WHOLE_OBJECT = re.compile(r"^kind:", re.MULTILINE)
_WRITTEN_LINE = re.compile(
    r"indent +(?P<given>[0-9]{1,2})\b"
    r"|\n(?P<spaces> *)(?!.*indent +[0-9])"
    r"(?=[^\s#{]|\{\{ *[.$(]\S*[^:=\n]*\}\}|\{\{-? *(?:include|template|toYaml|tpl)\b)"
)


def unmarked(value: str) -> str:
    return value if value.isascii() else _MARK.sub("", value)


def as_blank(value: str) -> str:
    return f"{BLANK}{unmarked(value)}{_END}"


def without_no_value(text: Text) -> Text:
    return text.sub(_NO_VALUE, lambda _: "")


def with_blanks_printed(text: Text) -> Text:
    """Return what Helm prints if nothing fills the blanks."""
    return without_no_value(text.sub(_BLANK_MARK, lambda _: ""))


def with_empty_entries(text: Text) -> Text:
    """Write out the blanks that are a whole YAML value. Read again, they are blanks of its type."""
    return text if text.value.isascii() else text.sub(_EMPTY_ENTRY, lambda found: found[1] or "")


def without_gaps(text: Text) -> Text:
    return text if text.value.isascii() else text.sub(_GAP, lambda _: "")


def marks_in(text: Text) -> Text:
    return text.becomes("".join(_MARK.findall(text.value)))


def with_gaps_moved(text: Text, columns: int) -> Text:
    return text.sub(_GAP, lambda gap: _gap(ord(gap[0]) - _FIRST_GAP + columns))


def holds_object(source: str) -> bool:
    return _WHOLE_OBJECT.search(source) is not None


@lru_cache(maxsize=1024)
def gaps_for(source: str) -> str:
    """Return the gaps for a stretch of template that may be rendered (again) out of sight."""
    source = _NEXT_DOCUMENT.split(source, maxsplit=1)[0]
    if holds_object(source):
        return ""
    lines = _WRITTEN_LINE.finditer(source)
    columns = [int(line["given"] or len(line["spaces"])) for line in lines]
    return "".join(map(_gap, dict.fromkeys((columns[0], min(columns))))) if columns else ""


def settled(text: Text) -> Text:
    """Turn marks into what the YAML reader knows: a HOLE, and a line that holds only one."""
    return with_gap_lines(text).sub(_BLANKS, lambda _: HOLE)


def with_gap_lines(text: Text) -> Text:
    if text.value.isascii():
        return text
    text = text.sub(_PRINTED_BLANK, lambda _: BLANK)
    text = text.spliced(_gap_edits(text.value))
    return text.sub(_BLANK_LINE, lambda line: line[1] + HOLE)


def _gap_edits(value: str) -> Iterator[tuple[int, int, str]]:
    start = 0
    for line in value.split("\n"):
        if gaps := list(_GAP.finditer(line)):
            columns = dict.fromkeys(ord(gap[0]) - _FIRST_GAP for gap in gaps)
            added = "\n".join(" " * column + HOLE for column in columns)
            comes_first = not line[: gaps[0].start()].strip()
            if comes_first:
                yield start, start, added + "\n"
            yield from ((start + gap.start(), start + gap.end(), "") for gap in gaps)
            if not comes_first:
                yield start + len(line), start + len(line), "\n" + added
        start += len(line) + 1


def _gap(column: int) -> str:
    return chr(_FIRST_GAP + min(column, _LAST_COLUMN))
