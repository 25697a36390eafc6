"""Conditions and loops in a template that nothing in the project renders.

Terraform, Go and Jinja directives are understood just well enough to keep the arms of a
condition apart. Templates with a visible user are evaluated properly, in `nodevet.expand`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from nodevet.core.choices import MAX_ALTERNATIVES, Choices, explore
from nodevet.core.limits import MAX_DEPTH
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import HOLE, Text
from nodevet.read.placeholders import find_placeholders

_KEYWORD = regex(
    r"(?:%\{|\{\{|\{%|<[%<]|\[[\[%])[-~+]?\s*"
    r"(?:(?P<word>else\s+if|else\s+with|if|elif|elsif|else|with|for|range|define|block|set"
    r"|raw(?=[ -]*%\})|end(?:if|for|with|raw|block|set|macro|call|filter)?"
    r"|(?:IF|UNLESS|ELSIF|ELSE|FOREACH|END)(?=[^\n]*%\]))\b"
    r"|(?P<silent>/\*|\$\w*\s*:?=))"
)
_MANY_DIRECTIVES = 2000  # past these, a file gets fewer alternatives
_LOOPS = frozenset({"for", "range", "FOREACH"})
_DEFINITIONS = frozenset({"define", "block"})
_OPENERS = frozenset({"if", "IF", "UNLESS", "with", "raw", *_LOOPS, *_DEFINITIONS})
_UNCONDITIONAL = frozenset({"else", "ELSE", "raw", *_LOOPS, *_DEFINITIONS})
# Not the shell's `${#list[@]}`, nor a macro such as `{#NAME}`.
_JINJA_COMMENT = regex(
    r"(?P<margin>^[ \t]*)?(?<![$\w])\{#(?![\w.]+\})(?:(?!\{#).)*?#\}(?(margin)(?:[ \t]*\n)?)",
    re.DOTALL | re.MULTILINE,
)
_END_OF_LINE = regex(r"[^\S\n]*+(?:\n|\Z)")
_INDENTATION = regex(r"^[ \t]*(?=[^\s#])", re.MULTILINE)


class _Directive(NamedTuple):
    word: str
    condition: str
    start: int  # with its whole line, if it is alone there
    end: int
    alone: bool


@dataclass
class _Block:
    arms: list[tuple[_Directive, list[Text | _Block]]] = field(default_factory=list)
    end: int = 0


def alternatives(text: Text, on_limit: Callable[[str], object] = lambda _: None) -> list[Text]:
    """Return the texts that a template may render. A loop runs once; `[text]` if it has neither.

    Where more may be rendered than is shown, a line holds a lone HOLE.
    """
    text = _without_comments(text)
    return _rendered(text, list(_directives(text.value)), on_limit, gaps=True) or [text]


def renderings(text: Text, *, trimmed: bool) -> list[Text] | None:
    """Return the alternatives with nothing added; None if the directives are not understood.

    If `trimmed`, a directive takes the white space that its engine would, and not just its line.
    """
    text = _without_comments(text)
    directives = list(_directives(text.value, trimmed=trimmed))
    if any(one.word in _DEFINITIONS for one in directives):
        return None
    return _rendered(text, directives, lambda _: None, gaps=False) if directives else [text]


def follows_directive(place: Span) -> bool:
    """Whether one stands before it on its line, or on the line above."""
    above, _, before = place.file.content[: place.start].rpartition("\n")
    return _has_directive(above.rstrip().rpartition("\n")[2] + before)


def _has_directive(value: str) -> bool:
    has_opener = "{" in value or "<%" in value or "[[" in value or "[%" in value or "<<" in value
    return has_opener and bool(_KEYWORD.search(value))


def _without_comments(text: Text) -> Text:
    return text.sub(_JINJA_COMMENT, _in_place_of_comment) if "#}" in text.value else text


def _rendered(
    text: Text, directives: list[_Directive], on_limit: Callable[[str], object], *, gaps: bool
) -> list[Text] | None:
    body = _parse(text, directives) if directives else None
    if body is None:
        return None
    from nodevet.core.solver import Solver
    from nodevet.read.conditions import holds

    def render(choices: Choices) -> Text:
        solver = Solver(choices)

        def is_taken(head: _Directive) -> bool:
            choices.place = head.start
            return head.word in _UNCONDITIONAL or holds(solver, head.condition)

        return Text.join([*_render(text, body, is_taken, gaps=gaps)])

    most = MAX_ALTERNATIVES if len(directives) <= _MANY_DIRECTIVES else MAX_ALTERNATIVES // 8
    return list({version.value: version for version in explore(render, on_limit, most)}.values())


def gap_line(template: Text) -> Text:
    """Return the line that tells the YAML reader that lines like these may or may not be here."""
    widths = (len(indentation) for indentation in _INDENTATION.findall(template.value))
    return template[:0].becomes(f"{' ' * min(widths, default=0)}{HOLE}\n")


def _in_place_of_comment(comment: re.Match[str]) -> str:
    return "" if comment[0].endswith("\n") else comment["margin"] or ""


def _directives(value: str, *, trimmed: bool = False) -> Iterator[_Directive]:
    if not _has_directive(value):
        return
    for start, end in find_placeholders(value.replace("$(", "  ")):
        match = _KEYWORD.match(value, start, end)
        if match is None:
            continue
        inside = value[match.end() : end - (1 if value[start] == "%" else 2)]
        condition = " ".join(inside.rstrip("~-+ ").split())
        condition = f"not ({condition})" if match["word"] == "UNLESS" else condition
        line = _whole_line(value, start, end)
        extent = with_trimmed_space(value, start, end) if trimmed else line or (start, end)
        yield _Directive(match["word"] or "set", condition, *extent, bool(line))


def with_trimmed_space(value: str, start: int, end: int) -> tuple[int, int]:
    """Widen a tag by what `-` and `~` trim, and by the line end that Ansible's Jinja drops."""
    tag, rest = value[start:end], _END_OF_LINE.match(value, end)
    if tag[2:3] in ("-", "~"):  # Terraform's `~` trims within one line
        floor = value.rfind("\n", 0, max(start - 1, 0)) + 1 if tag[2] == "~" else 0
        while start > floor and value[start - 1].isspace():
            start -= 1
    if tag[-3:-2] == "-":
        while value[end : end + 1].isspace():
            end += 1
    elif rest and tag.endswith(("~}", "%}")):
        end = rest.end()
    return start, end


def _whole_line(value: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the line of a directive that is alone there. Only the last on a line looks back."""
    if (rest := _END_OF_LINE.match(value, end)) is None:
        return None
    line_start = value.rfind("\n", 0, start) + 1
    return (line_start, rest.end()) if value[line_start:start].strip() in ("", "#") else None


def _parse(text: Text, directives: list[_Directive]) -> list[Text | _Block] | None:
    """Return None if they do not pair up: then it is no template of ours to take apart."""
    top: list[Text | _Block] = []
    blocks: list[_Block] = []
    position = 0
    for directive in directives:
        body = blocks[-1].arms[-1][1] if blocks else top
        body.append(text[position : directive.start])
        position = directive.end
        if directive.word in _OPENERS:
            blocks.append(_Block([(directive, [])]))
            body.append(blocks[-1])
        elif directive.word == "set":
            continue
        elif not blocks or len(blocks) > MAX_DEPTH:
            return None
        elif directive.word.startswith(("end", "END")):
            blocks.pop().end = directive.end
        else:
            blocks[-1].arms.append((directive, []))
    return None if blocks else [*top, text[position:]]


def _render(
    text: Text, body: list[Text | _Block], is_taken: Callable[[_Directive], bool], *, gaps: bool
) -> Iterator[Text]:
    for part in body:
        if isinstance(part, Text):
            yield part
            continue
        opener = part.arms[0][0]
        arm = next((arm for head, arm in part.arms if is_taken(head)), None)
        yield from _render(text, arm or [], is_taken, gaps=gaps)
        if gaps and opener.alone:
            yield gap_line(Text.join(list(_literal_parts(part))))
        elif gaps and (arm is None or opener.word in _LOOPS):
            yield text[opener.start : part.end].becomes(HOLE)


def _literal_parts(block: _Block) -> Iterator[Text]:
    for _, arm in block.arms:
        for part in arm:
            yield from [part] if isinstance(part, Text) else _literal_parts(part)
