"""Edits of scripts, units and MIME, however deep they lie in other text."""

from itertools import islice, takewhile

from nodevet.core.fixes import AddArgument, AddCommand, AddLine, RemoveSpace
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.fix.lines import Line, after, before, editable, nearest_code
from nodevet.fix.splices import Splice, UnfixableError
from nodevet.fix.surroundings import scalars_around
from nodevet.suppress.comments import MARK


def line_added(edit: AddLine) -> Splice:
    lines = [(_indentation(edit.indented_as or edit.beside) + edit.line).rstrip()]
    if not edit.below:
        first = editable(edit.beside[:1])
        if (above := nearest_code(Line.of(first).above())) and above.text.endswith("\\"):
            raise UnfixableError
        return _above(first, lines)
    last = editable(edit.beside[-1:])
    if after(last).strip() or scalars_around(last):
        raise UnfixableError
    if edit.indented_as and edit.indented_as.paths != {last.path}:
        raise UnfixableError  # an included file may have other users
    if (below := nearest_code(Line.of(last).below())) and below.may_be_directive:
        raise UnfixableError  # with other values, other lines come last
    return Line.of(last).followed_by(lines)


def command_added(edit: AddCommand) -> Splice:
    start = editable(edit.before[:1])
    opening = before(start)
    if opening.split() in (["-"], ["-", '"'], ["-", "'"]):
        return _item_added(edit, opening)
    return line_added(AddLine(edit.before, edit.command))


def argument_added(edit: AddArgument) -> Splice:
    span = editable(edit.after)
    opening = before(span) + span.written
    in_quotes = opening.count("'") % 2 or opening.count('"') % 2
    around = scalars_around(span)
    if in_quotes or any(one.style or one.in_flow or one.in_inner_list for one in around):
        raise UnfixableError
    return Splice.inserting(span.file, span.end, f" {edit.argument}")


def space_removed(edit: RemoveSpace) -> list[Splice]:
    value = edit.text.value
    size = len(value) - len(value.lstrip())
    *blanks, indentation = value[:size].split("\n")
    first = edit.text[size : size + 1]
    span = editable(first)
    lines = list(islice(takewhile(lambda one: one.is_blank, Line.of(span).above()), len(blanks)))
    if len(lines) < len(blanks) or not _indentation(first).endswith(indentation):
        raise UnfixableError
    splices = [lines[-1].removed_through(lines[0])] if lines else []
    if indentation:
        splices.append(Splice(Span(span.file, span.start - len(indentation), span.start), ""))
    return splices


def _item_added(edit: AddCommand, opening: str) -> Splice:
    """In a list of commands, such as `runcmd`, the new one is an item of its own."""
    span = editable(edit.before)
    quote = opening.lstrip(" -")
    whole = {(one.start, one.end, one.in_inner_list) for one in scalars_around(span)}
    if whole != {(span.start - len(quote), span.end + len(quote), False)}:
        raise UnfixableError
    return _above(span, [f"{opening}{edit.command}{quote}"])


def _indentation(text: Text) -> str:
    """Return that of all layers together. The text must open a line that is kept as one."""
    span = editable(text[:1])
    if (opening := before(span)).strip() or scalars_around(span):
        raise UnfixableError
    return opening


def _above(span: Span, lines: list[str]) -> Splice:
    """An ignore comment stays with the line that it is about."""
    line = Line.of(span)
    ignores = takewhile(lambda one: one.is_comment and MARK in one.text, line.above())
    return [line, *ignores][-1].preceded_by(lines)
