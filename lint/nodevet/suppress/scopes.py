"""Which lines an ignore comment covers.

This goes by layout, as the reader of the file does, and not by a parser: one comment may stand in
shell in MIME in YAML in a template that does not parse until it is rendered.
"""

from bisect import bisect_left, bisect_right
from functools import cache, cached_property

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple

# Blank lines, comments and a template's control lines neither open nor close anything.
_FILLER = regex(
    r"\s*(?:$|#|//|;(?!;)|/\*(?:(?!\*/).)*(?:\*/\s*)?$|\{#|\{\{-? ?/\*"
    r"|(?:\{\{|\{%|%\{)[-~+]?\s*(?:if|el\w+|end\w*|with|range|for|define|set|\$\w+\s*:?=)"
    r"(?!\w)[^}]*\}+\s*$)"
)
_TEMPLATE_OUTPUT = ("{{", "${")  # it is indented as it renders, wherever it is written
_SEPARATOR = regex(r"\s*(?:---|\.\.\.)(?:\s|$)")
_YAML_ENTRY = regex(r"""\s*(?:- |["']?[\w./-]+["']?:(?:\s|$))""")
_OBJECT_START = regex(r"\s*apiVersion:")
_SECTION = regex(r"""\s*\[\[?[\w."'-]+\]\]?\s*(?:#.*)?$""")
_CLOSER = regex(r"\s*(?:[\])}]|\{\s*$|(?:then|else|elif|fi|do|done|esac)(?:[\s;]|$))")
_CONTINUED = regex(r"(?:\\|&&|\|\||[^\s:-]\s*\|)\s*$")
_HERE_DOCUMENT = regex(r"""(?<!<)<<[-~]?\s*["'\\]?([A-Za-z_][\w-]*+)(?!>>)""")
_LONE_WORD = regex(r"\s*[\w-]+\s*$")


class Scope(NamedTuple):
    first: int  # indexes of lines, both included
    last: int
    whole_document: bool = False


class Layout:
    def __init__(self, content: str) -> None:
        self.lines = content.split("\n")
        self._is_code = [not _FILLER.match(line) for line in self.lines]
        self._code = [index for index, is_code in enumerate(self._is_code) if is_code]
        # Many comments may stand above one line.
        self._end_of_document = cache(self._find_end_of_document)
        self._end_of_section = cache(self._find_end_of_section)
        self._end_of_entry = cache(self._find_end_of_entry)

    def scope(self, comment: int) -> Scope:
        if _SEPARATOR.match(self.lines[comment]):
            return self._document(comment, self._next(comment))
        if self._is_code[comment]:
            first = comment
            while first and _CONTINUED.search(self.lines[first - 1]) and self._is_code[first - 1]:
                first -= 1
            return Scope(first, self._end_of_entry(comment))
        target, before = self._next(comment), self._previous(comment)
        if target is None:
            return Scope(0 if before is None else comment, len(self.lines) - 1)
        line = self.lines[target]
        if _SEPARATOR.match(line):
            return self._document(comment, self._next(target))
        opens_document = before is None or _SEPARATOR.match(self.lines[before])
        if _OBJECT_START.match(line) or (opens_document and _YAML_ENTRY.match(line)):
            return self._document(0 if before is None else comment, target)
        if before is None and (comment < self._end_of_heading or _SECTION.match(line)):
            return Scope(0, len(self.lines) - 1, whole_document=True)
        end = self._end_of_section(target) if _SECTION.match(line) else self._end_of_entry(target)
        return Scope(0 if before is None else comment, end)

    @cached_property
    def _end_of_heading(self) -> int:
        """The last blank line above all code: comments before it stand apart from the code."""
        return max((i for i in range(self._code[0]) if not self.lines[i].strip()), default=0)

    def _next(self, index: int) -> int | None:
        position = bisect_right(self._code, index)
        return self._code[position] if position < len(self._code) else None

    def _previous(self, index: int) -> int | None:
        position = bisect_left(self._code, index)
        return self._code[position - 1] if position else None

    def _depth(self, index: int) -> int:
        return len(self.lines[index]) - len(self.lines[index].lstrip())

    def _is_output(self, index: int) -> bool:
        return self.lines[index].lstrip().startswith(_TEMPLATE_OUTPUT)

    def _document(self, first: int, start: int | None) -> Scope:
        if start is None:
            return Scope(first, first)
        return Scope(first, self._end_of_document(start), whole_document=True)

    def _find_end_of_document(self, start: int) -> int:
        """It ends at a separator, or with the block or here-document that holds it."""
        last, depth = start, self._depth(start)
        while (index := self._next(last)) is not None:
            line = self.lines[index]
            is_outside = self._depth(index) < depth and not self._is_output(index)
            is_last_line = _SEPARATOR.match(line) or _LONE_WORD.match(line)
            if is_outside or (is_last_line and self._depth(index) <= depth):
                break
            last = index
        return last

    def _find_end_of_section(self, header: int) -> int:
        last = header
        while (index := self._next(last)) is not None:
            is_boundary = _SECTION.match(self.lines[index]) or _LONE_WORD.match(self.lines[index])
            if is_boundary or self._depth(index) < self._depth(header):
                break
            last = index
        return last

    def _find_end_of_entry(self, start: int) -> int:
        """A key with its value, a list item, a block, or a command with its here-documents."""
        last = self._past_here_document(start)
        while (index := self._next(last)) is not None and self._belongs(index, start, last):
            last = self._past_here_document(index)
        # Comments that are indented like the inside are text of a block scalar, such as a shebang.
        inside = range(last + 1, len(self.lines) if index is None else index)
        return max((i for i in inside if self._depth(i) > self._depth(start)), default=last)

    def _belongs(self, index: int, start: int, last: int) -> bool:
        deeper = self._depth(index) - self._depth(start)
        if deeper > 0 or _CONTINUED.search(self.lines[last]):
            return True
        opener, line = self.lines[start].lstrip(), self.lines[index].lstrip()
        is_key = _YAML_ENTRY.match(opener) is not None
        if is_key and self._is_output(index):
            return True
        is_own_item = is_key and line.startswith("- ") and not opener.startswith("- ")
        return deeper == 0 and (is_own_item or _CLOSER.match(line) is not None)

    def _past_here_document(self, index: int) -> int:
        for word in _HERE_DOCUMENT.findall(self.lines[index]):
            below = range(index + 1, len(self.lines))
            index = next((i for i in below if self.lines[i].strip() == word), index)
        return index
