"""Conditions and loops in a template that nothing in the project renders.

Terraform, Go and Jinja directives are understood just well enough to keep the arms of a
condition apart. Templates with a visible user are evaluated properly, in `nodevet.expand`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from nodevet.core.choices import MAX_ALTERNATIVES, explore
from nodevet.core.limits import MAX_DEPTH
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.read.placeholders import find_placeholders

_KEYWORD = regex(
    r"(?:%\{|\{\{|\{%)[-~+]?\s*"
    r"(?:(?P<word>else\s+if|else\s+with|if|elif|else|with|for|range|define|block|end\w*|set)\b"
    r"|(?P<silent>/\*|\$\w*\s*:?=))"
)
_MANY_DIRECTIVES = 2000  # past these, conditions are only taken all true and all false
_OPENERS = frozenset({"if", "with", "for", "range", "define", "block"})
_LOOPS = frozenset({"for", "range"})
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


def alternatives(text: Text) -> list[Text]:
    """Return the texts that a template may render. A loop runs once; `[text]` if it has neither.

    Where more may be rendered than is shown, a line holds a lone HOLE.
    """
    if "#}" in text.value:
        text = text.sub(_JINJA_COMMENT, _in_place_of_comment)
    has_keyword = "{" in text.value and _KEYWORD.search(text.value)
    directives = list(_directives(text.value)) if has_keyword else []
    body = _parse(text, directives) if directives else None
    if body is None:
        return [text]
    from nodevet.core.solver import Solver
    from nodevet.read.conditions import holds

    most = MAX_ALTERNATIVES if len(directives) <= _MANY_DIRECTIVES else 2
    rendered = explore(lambda way: [*_render(text, body, partial(holds, Solver(way)))], most)
    return list({version.value: version for version in map(Text.join, rendered)}.values())


def gap_line(template: Text) -> Text:
    """Return the line that tells the YAML reader that lines like these may or may not be here."""
    widths = (len(indentation) for indentation in _INDENTATION.findall(template.value))
    return template[:0].becomes(f"{' ' * min(widths, default=0)}{HOLE}\n")


def _in_place_of_comment(comment: re.Match[str]) -> str:
    return "" if comment[0].endswith("\n") else comment["margin"] or ""


def _directives(value: str) -> Iterator[_Directive]:
    for start, end in find_placeholders(value.replace("$(", "  ")):
        match = _KEYWORD.match(value, start, end)
        if match is None:
            continue
        condition = " ".join(value[match.end() : end].rstrip("}%~-+ ").split())
        line = _whole_line(value, start, end)
        yield _Directive(match["word"] or "set", condition, *(line or (start, end)), bool(line))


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
        elif directive.word.startswith("end"):
            blocks.pop().end = directive.end
        else:
            blocks[-1].arms.append((directive, []))
    return None if blocks else [*top, text[position:]]


def _render(text: Text, body: list[Text | _Block], holds: Callable[[str], bool]) -> Iterator[Text]:
    for part in body:
        if isinstance(part, Text):
            yield part
            continue
        opener = part.arms[0][0]
        arm = next((arm for head, arm in part.arms if _is_taken(head, holds)), None)
        yield from _render(text, arm or [], holds)
        if opener.alone:
            yield gap_line(Text.join(list(_literal_parts(part))))
        elif arm is None or opener.word in _LOOPS:
            yield text[opener.start : part.end].becomes(HOLE)


def _literal_parts(block: _Block) -> Iterator[Text]:
    for _, arm in block.arms:
        for part in arm:
            yield from [part] if isinstance(part, Text) else _literal_parts(part)


def _is_taken(head: _Directive, holds: Callable[[str], bool]) -> bool:
    return head.word in (*_LOOPS, "else", "define", "block") or holds(head.condition)
