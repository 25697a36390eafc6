"""The blanks that envsubst, Flux, Terraform, Helm, Jinja, ERB, Octopus or sed fill in later."""

import re
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Scalar, Unknown, Value

# Every branch opens with a plain character, so that `re` skips to the next of those.
_LIKE_YAML = (  # a comment, and a list of lists
    r"#\{(?<!\$#\{)[A-Za-z_][\w.:|\[\]-]{0,200}\}#?"
    r"|\[\[-? *(?:\.[A-Za-z]|(?:if|else|end|range|with) )[^\n\[\]]{0,200}\]\]"
    r"|\[\[ [a-z_][\w.]*(?: ?\| ?[a-z][^\n\[\]]{0,200})? \]\]"
)
_WORDS = (
    rf"{HOLE}|<<[A-Za-z_][\w.-]*>>|__(?<![a-z_]__)[A-Z][A-Z0-9_]*__|{_LIKE_YAML}"
    r"|<%[^\n%]{1,200}%>|@(?<!\bs@)@?[A-Z][A-Z0-9_]+@@?"
    r"|@(?<!\S@)[a-z][\w.-]*@|%%?[A-Z][A-Z0-9_]{2,}%%?|%\([\w.-]+\)[sdir]"
    r"|\[%[-+]? [^\n]{1,200}?%\]|%\[\d+\][sdvq]"
    # A Go template with other delimiters, and not the shell's `cat << end >> file`.
    r"|<<(?<!cat <<)-? *(?:(?:if|else|end|range|with)\b|(?:[a-z]\w* ?|\$\w*)?\.[A-Za-z])"
    r"[^\n<>]{0,200}>>"
)
# Where a value begins, or alone on a line. Elsewhere it is likelier to be for `printf` or `date`.
_VERB = r"%(?:(?:(?<=[:,=-] %)|(?<=\[%))[sdvq]|(?<!\S%)[sv](?=\n|\Z))"
_DISGUISED = regex(_LIKE_YAML)
_ANY = regex(rf"{_WORDS}|{_VERB}|\$[A-Za-z_]\w*|\$[{{(]|%\{{|\{{\{{|\{{%")
_NOT_SHELL = regex(rf"{_WORDS}|%\{{(?=[~ ])|\{{\{{(?<!\$\{{\{{)|\{{%")
# A comment or a string may hold the closing braces.
_ACTION = regex(r'(?s)-? ?/\*.*?\*/ ?-?\}\}|(?:[^"`{}\\]++|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`)*+\}\}')
# A line that `sed` or Python replaces: `EXTRA_TAINTS`, `<taints>` or `{taints}`.
MARKER_LINE = regex(r"(?m)^( *)([A-Z]+(?:_[A-Z0-9]+)+|<[\w-]+>|\{\w+\})(?= *$)")
_CLOSERS = {"{": "}", "(": ")"}
_BRACKETS = {"{": regex("[{}]"), "(": regex("[()]")}
_LONGEST = 4000  # bounds the search for a closing bracket
_MOST_UNCLOSED = 50  # each costs such a search; after these, only unnested placeholders are found
_UNNESTED = (
    rf"{_WORDS}|\$[A-Za-z_]\w*|[$%]\{{[^{{}}]*+\}}|\$\([^()]*+\)"
    r"|\{\{[^{}]*+\}\}|\{%[^{}%]*+%\}"
)


def has_placeholder(value: str) -> bool:
    return _ANY.search(value) is not None and any(find_placeholders(value))


def passes_for_yaml(value: str) -> bool:
    """Whether a parser would take a placeholder for something else, and not fail."""
    return ("#{" in value or "[[" in value) and _DISGUISED.search(value) is not None


def string_node(text: Text) -> Value:
    """Return computed text as a value, which is unknown if it holds a placeholder."""
    scalar = Scalar.of(text)
    return Unknown.holding(scalar) if has_placeholder(text.value) else scalar


def find_placeholders(value: str, *, in_shell: bool = False) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each. In shell, `$x` is the language's own and is left out."""
    pattern, position = _NOT_SHELL if in_shell else _ANY, 0
    unclosed = 0
    while match := pattern.search(value, position):
        end = _end_of(match)
        if end is not None:
            yield match.start(), end
        elif (unclosed := unclosed + 1) > _MOST_UNCLOSED:
            rest = re.compile(_UNNESTED).finditer(value, position)
            yield from (one.span() for one in rest if pattern.match(value, one.start()))
            return
        position = end or match.end()


def with_holes(text: Text, *, in_shell: bool = False) -> Text:
    """Replace each placeholder by one HOLE."""
    found = find_placeholders(text.value, in_shell=in_shell)
    return text.spliced((start, end, HOLE) for start, end in found)


def _end_of(match: re.Match[str]) -> int | None:
    value, opener, start = match.string, match[0], match.end()
    if opener == "{{" and (action := _ACTION.match(value, start, start + _LONGEST)):
        return action.end()
    if opener in ("{{", "{%"):
        end = value.find("}}" if opener == "{{" else "%}", start, start + _LONGEST)
        return None if end < 0 else end + 2
    if opener[-1] not in _CLOSERS:
        return start
    depth = 1
    for bracket in _BRACKETS[opener[-1]].finditer(value, start, start + _LONGEST):
        depth += 1 if bracket[0] == opener[-1] else -1
        if depth == 0:
            return bracket.end()
    return None
