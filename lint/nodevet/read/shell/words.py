"""Expands words and here-documents, as far as their variables are known."""

import re
from collections.abc import Iterator
from typing import Protocol

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.read.shell.quoting import UnclosedError, end_of, skeleton_of

_VARIABLE = r"\$(?:[A-Za-z_]\w*|[0-9@*#?$!-])"
# Every branch opens with a plain character, so that `re` skips to the next of those.
_IN_QUOTES = rf"\\[\\$`\n]|\$\$?[({{]|`|{_VARIABLE}"  # `$$` is how templates write a dollar
_SPECIAL = {
    "word": regex(rf"""\\.|\$'|'|"|<\(|>\(|{_IN_QUOTES}""", re.DOTALL),
    "quotes": regex(rf'\\"|{_IN_QUOTES}'),
    "document": regex(_IN_QUOTES),
}
_PARAMETER = regex(r"([A-Za-z_]\w*|[0-9]+|[@*])(?:\[[@*]\])?(?:(:?[-=?])(.*))?", re.DOTALL)
_ESCAPE = regex(r"""\\([nt\\'"])""")
_BRACES = regex(r"\{([^{}]*+)\}")
_MAX_BRACE_ITEMS = 32
_BLANKS = regex(r"\s+")


class Environment(Protocol):
    def values_of(self, name: str) -> list[Text] | None:
        """Return a variable's value (an array's values); None if the script never set it."""

    def output_of(self, code: Text) -> Text:
        """Take note of a command substitution, and return what it prints."""


class _Piece(NamedTuple):
    text: Text
    splits: bool = False  # an unquoted expansion
    starts_field: bool = False  # the next item of `"$@"`


def fields_of(word: Text, environment: Environment) -> list[Text]:
    """Return the arguments that a word becomes. What is unknown is a HOLE."""
    if not _SPECIAL["word"].search(word.value):
        return _brace_expanded(word) if "{" in word.value else [word]
    fields: list[list[Text]] = [[]]
    for text, splits, starts_field in _pieces(word, "word", environment):
        if starts_field:
            fields.append([])
        done = 0
        for blank in _BLANKS.finditer(text.value) if splits else ():
            fields[-1] += [text[done : blank.start()]] if blank.start() > done else []
            fields.append([])
            done = blank.end()
        if done < len(text) or not splits:
            fields[-1].append(text[done:])
    return [Text.join(field) for field in fields if field]


def value_of(word: Text, environment: Environment, *, is_document: bool = False) -> Text:
    """Expand without splitting, as for an assignment or a here-document."""
    context = "document" if is_document else "word"
    if not _SPECIAL[context].search(word.value):
        return word
    pieces = _pieces(word, context, environment)
    parts = [" " + piece.text if piece.starts_field else piece.text for piece in pieces]
    return Text.join(parts or [word[:0]])


def split_words(text: Text) -> list[Text]:
    """Split at white space outside quotes, and drop comments. Quotes stay."""
    return [text.group(word) for word in re.finditer(r"\S+", skeleton_of(text.value).code)]


def unescaped(text: Text) -> Text:
    """Read the backslashes of `$'...'`, `echo -e` and `printf`."""
    return text.sub(_ESCAPE, lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]))


def _brace_expanded(word: Text) -> list[Text]:
    braces = _BRACES.search(word.value)
    items = word.group(braces, 1).split(",") if braces else []
    if braces is None or not 1 < len(items) <= _MAX_BRACE_ITEMS:
        return [word]
    return [word.spliced([(*braces.span(), item)]) for item in items]


def _pieces(text: Text, context: str, environment: Environment) -> Iterator[_Piece]:
    done = 0
    while token := _SPECIAL[context].search(text.value, done):
        if token.start() > done:
            yield _Piece(text[done : token.start()])
        opener = token[0][1:] if token[0] in ("$${", "$$(") else token[0]
        done = token.end()
        if opener[0] == "\\":
            yield from [] if opener == "\\\n" else [_Piece(text[done - 1 : done])]
            continue
        if opener[-1] in "'\"`({":
            try:
                done = end_of(text.value, opener, done)
            except UnclosedError:
                yield _Piece(text[token.start() :].becomes(HOLE))
                return
        whole, inside = text[token.start() : done], text[token.end() : done - 1]
        yield from _construct(opener, whole, inside, context == "word", environment)
    if done < len(text):
        yield _Piece(text[done:])


def _construct(
    opener: str, whole: Text, inside: Text, splits: bool, environment: Environment
) -> Iterator[_Piece]:
    if opener in ("'", "$'"):
        yield _Piece(inside if opener == "'" else unescaped(inside))
    elif opener == '"':
        yield from _pieces(inside, "quotes", environment) if inside.value else [_Piece(inside)]
    elif opener == "`" or opener[-1] == "(":
        is_arithmetic = whole.value.startswith("$((")
        output = whole.becomes(HOLE) if is_arithmetic else environment.output_of(inside)
        output, is_file_name = output[: len(output.value.rstrip("\n"))], opener[0] in "<>"
        yield _Piece(whole.becomes(HOLE) if is_file_name else output, splits)
    else:
        values = _parameter(inside if opener == "${" else whole[1:], environment)
        for index, value in enumerate([whole.becomes(HOLE)] if values is None else values):
            yield _Piece(value, splits, starts_field=index > 0)


def _parameter(written: Text, environment: Environment) -> list[Text] | None:
    match = _PARAMETER.fullmatch(written.value)
    if match is None:
        return None
    values = environment.values_of(match[1])
    operator = match[2] or "?"
    is_blank = values is None or (operator[0] == ":" and not any(v.value for v in values))
    if is_blank and operator[-1] != "?":
        default = value_of(written.group(match, 3), environment)
        return [default] if default.value or values is not None else None
    return values
