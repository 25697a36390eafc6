"""Finds `nodevet: ignore[...]` comments, in the comment syntax of every format that is read."""

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile, Span

MARK = "nodevet:"
_COMMENT = regex(
    r"(?<!\S)(?:#+|//|;|/\*+|\{\{-? ?/\*|\{#-?)[ \t]*"
    r"(?P<directive>nodevet:[ \t]*"
    r"(?:ignore[ \t]*\[(?P<rules>[^\[\]\n]*)\]|(?:ignore|disable|skip)[\w-]*))"
)
_RULE = regex(r"[^\s,]+")
_STRING = regex(r"""(?<![\w\\])(?:"(?:[^"\\]|\\.)*+"|'[^']*+')""")
_OTHER_COMMENT = regex(r"(?<!\S)(?:#|//)")
_LONGEST_LINE = 10_000  # no one annotates minified text, and searching it again is quadratic


class Ignore(NamedTuple):
    span: Span  # from `nodevet:` to the closing bracket
    rules: list[str]  # none, if it is malformed
    scope: Span
    whole_document: bool


def ignores_in(file: SourceFile) -> list[Ignore]:
    if MARK not in file.content:
        return []
    from nodevet.suppress.scopes import Layout  # few files have such a comment

    layout = Layout(file.content)
    ignores = []
    for index, line in enumerate(layout.lines):
        if MARK not in line or len(line) > _LONGEST_LINE:
            continue
        offset = file.line_starts[index]
        for match in _COMMENT.finditer(line):
            if _is_quoted(line, match.start()):
                continue
            first, last, whole_document = layout.scope(index)
            end = file.line_starts[last] + len(layout.lines[last])
            start, stop = match.span("directive")
            span = Span(file, offset + start, offset + stop)
            scope = Span(file, file.line_starts[first], end)
            ignores.append(Ignore(span, _RULE.findall(match["rules"] or ""), scope, whole_document))
    return ignores


def _is_quoted(line: str, column: int) -> bool:
    done = 0
    for string in _STRING.finditer(line):
        if string.start() >= column or _OTHER_COMMENT.search(line, done, string.start()):
            return False
        if column < string.end():
            return True
        done = string.end()
    return False
