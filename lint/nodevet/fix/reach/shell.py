"""Follows an edit through the variables of a deploy script."""

import re
from collections.abc import Iterable, Iterator

from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.wording import quoted
from nodevet.fix.reach.fields import Seen, extent, touches
from nodevet.fix.reach.mentions import Mentions
from nodevet.read.shell import syntax as sh
from nodevet.read.shell.parser import parse_script

_DECLARING = ("export", "local", "readonly", "declare", "typeset")
_READ_BY_TOOLS = ("TF_VAR_", "PKR_VAR_")
_DEFAULTED = regex(r"\$\{(\w+):?=[^{}\n]*$")


def shell_use(mentions: Mentions, seen: Seen) -> str | None:
    subject = "the text"
    for place in (pending := [seen.place]):
        filled = _variables_at(place, seen)
        if filled is None:
            return f"{subject} is also used at {place}"
        for name, within in filled:
            if name.startswith(_READ_BY_TOOLS):
                return f"{quoted(name)} at {place} also sets a variable of Terraform or Packer"
            subject = quoted(f"${name}") if subject == "the text" else subject
            pending += (
                one for one in _references(mentions, name, place, within) if one not in pending
            )
    return None


def _variables_at(place: Span, seen: Seen) -> list[tuple[str, Span | None]] | None:
    """List what a place sets, with a function if it is an argument; None if it does more."""
    try:
        found = [*_statements(parse_script(Text.of(place.file)).body, is_shown=True)]
    except UnreadableError:
        return None
    defaulted = _DEFAULTED.search(
        place.file.content, place.file.line_starts[place.line - 1], place.start
    )
    names: list[tuple[str, Span | None]] = [(defaulted[1], None)] if defaulted else []
    for one, is_shown in found:
        if isinstance(one, sh.Loop) and any(touches(word, place) for word in one.words):
            return [*names, (one.variable, None)]
        if not isinstance(one, sh.Simple):
            continue
        texts = [*one.assignments, *one.words, *(each.target for each in one.redirects)]
        text = next((text for text in texts if touches(text, place)), None)
        if text is None:
            continue
        program = one.words[0].value if one.words else ""
        is_own_text = place == seen.place and any(touches(text, key) for key in seen.keys)
        if (
            is_own_text
            or seen.has_hole(text, place)
            or (place == seen.place and "apiVersion" in text.value)
        ):
            return names
        assigned = sh.ASSIGNMENT.match(text.value)
        if assigned and (program in _DECLARING or any(text is each for each in one.assignments)):
            return [*names, (assigned["name"], None)]
        for function, _ in found:
            if isinstance(function, sh.Function) and function.name == program:
                nth = next((n for n, word in enumerate(one.words) if word is text), None)
                return None if nth is None else [*names, (f"{nth}", _extent_of(function))]
        is_message = program in ("echo", "printf") and is_shown
        is_message &= all(each.target.value == "2" for each in one.redirects)
        is_declared = program in _DECLARING or program == "envsubst"
        return names if is_message or is_declared or program == ":" else None
    return None


def _statements(
    body: Iterable[sh.Statement], *, is_shown: bool
) -> Iterator[tuple[sh.Statement, bool]]:
    """Yield each, with whether what it prints is sure to go to the terminal."""
    for one in body:
        yield one, is_shown
        match one:
            case sh.Pipeline(inner) | sh.Function(_, inner):
                yield from _statements(inner, is_shown=False)
            case sh.Block(_, inner, redirects):
                yield from _statements(inner, is_shown=is_shown and not redirects)
            case sh.Loop(_, _, block):
                yield from _statements([block], is_shown=is_shown)


def _extent_of(function: sh.Function) -> Span | None:
    """Here-documents lie within the braces too."""
    return next((extent(one.text) for one in function.body if isinstance(one, sh.Block)), None)


def _references(
    mentions: Mentions, name: str, place: Span, function: Span | None
) -> Iterator[Span]:
    """An argument may be shifted, and a variable be read by a file that is run or runs it."""
    if name.isdigit():
        within = function or Span(place.file, 0, len(place.file.content))
        wanted = r"\d" if "shift" in within.written else name
        for use in regex(rf"\$\{{?(?:{wanted}|[@*])").finditer(
            place.file.content, within.start, within.end
        ):
            yield Span(place.file, *use.span())
        return
    bare = rf"|(?<![\w-]){name}(?![\w-]|\+?=)" * name.isupper()  # as in `os.environ["TTL"]`
    word = regex(rf"(?:\$\{{?[#!]?|\(\( *){name}\b{bare}")
    for path in (one for one in mentions.paths if name in mentions.code(one).content):
        is_near = path == place.path or mentions.naming(path, place.path)
        file = mentions.index.file(path) if is_near or mentions.naming(place.path, path) else None
        yield from _reads(file, word) if file else ()


def _reads(file: SourceFile, word: re.Pattern[str]) -> Iterator[Span]:
    places = (Span(file, use.start() + 1, use.end()) for use in word.finditer(file.content))
    return (one for one in places if not file.line(one.line).lstrip().startswith("#"))
