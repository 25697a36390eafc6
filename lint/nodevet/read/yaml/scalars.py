"""What a YAML scalar means, and where each of its characters stands."""

from functools import lru_cache

from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Primitive, Scalar

_KEYWORDS: dict[str, Primitive] = {
    spelling: meaning
    for words, meaning in (
        ("y yes on true", True),
        ("n no off false", False),
        ("~ null", None),
        (".inf +.inf", float("inf")),
        ("-.inf", float("-inf")),
    )
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_KEYWORDS[""] = None
_KEYWORDS.update(dict.fromkeys((".nan", ".NaN", ".NAN"), float("nan")))
_NUMBER_STARTS = frozenset("0123456789+-.")
_INTEGER = regex(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|0|[1-9][0-9]{0,19})")
_OCTAL = regex(r"[-+]?0[0-7]+")
_FLOAT = regex(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")

_PROPERTIES = regex(r"(?:[!&]\S*\s+)*")
_LINE = r"\S(?:.*\S)?"
_TOKENS = {
    '"': regex(r"(\\(?:x..|u....|U.{8}|.))|\\\n|[^\s\\](?:[^\n\\]*[^\s\\])?"),
    "'": regex(r"('')|[^\s'](?:[^\n']*[^\s'])?"),
}
_OTHER_TOKENS = regex(_LINE)
_ESCAPES = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", strict=True))


@lru_cache(maxsize=1024)
def resolve_plain(written: str) -> Primitive:
    """Type an unquoted scalar as Kubernetes does: `on` is true, `010` is 8, `1:30` is text."""
    if written in _KEYWORDS:
        return _KEYWORDS[written]
    if written[0] not in _NUMBER_STARTS:
        return written
    digits = written.replace("_", "")
    if (is_octal := _OCTAL.fullmatch(digits)) or _INTEGER.fullmatch(digits):
        number = int(digits, 8 if is_octal else 0)
        if -(2**63) <= number < 2**64:
            return number
    if _FLOAT.fullmatch(digits) and abs(float(digits)) != float("inf"):
        return float(digits)
    return written


def key_name(value: Primitive) -> str:
    """Return the JSON key that a YAML key becomes."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return str(value).removesuffix(".0")


class YamlScalar(Scalar):
    """A scalar whose characters are matched with the source only if someone asks."""

    __slots__ = ("style",)

    def __init__(self, value: Primitive, source: Text, start: int, end: int, style: str) -> None:
        # No call to super(): this is the hottest constructor of a scan.
        self.value = value
        self.absent = value is None
        self.string = value if isinstance(value, str) else None
        self.source = source
        self.start = start
        self.end = end
        self.key = None
        self.style = style  # "" if plain, else the quote or block indicator

    @property
    def span(self) -> Span:
        """A value that is not written at all, as in `key:`, stands at its key."""
        return self.key.span if self.key and self.start == self.end else super().span

    @property
    def text(self) -> Text:
        written, value = self.source[self.start : self.end], self.value
        if not isinstance(value, str) or written.value == value:
            return written
        return written.traced_by(value, lambda: _aligned(value, written, self.style))


def _aligned(value: str, written: Text, style: str) -> Text:
    """Rebuild `value` from slices of its source. Folding changes only white space."""
    raw = written.value
    properties = _PROPERTIES.match(raw)
    position, end = properties.end() if properties else 0, len(raw)
    if style in ("|", ">"):
        position = raw.find("\n", position) + 1 or end
    elif style:
        position, end = position + 1, end - 1
    parts, done = [], 0
    for token in _TOKENS.get(style, _OTHER_TOKENS).finditer(raw, position, end):
        if token[0] == "\\\n":
            continue
        meaning = _unescaped(token[0]) if token.lastindex else token[0]
        found = value.find(meaning, done)
        if found < 0:
            break
        if found > done:
            parts.append(_white_space(value[done:found], written[position : token.start()]))
        parts.append(written.group(token).becomes(meaning))
        done, position = found + len(meaning), token.end()
    return Text.join([*parts, _white_space(value[done:], written[position:end])])


def _white_space(value: str, written: Text) -> Text:
    return written if written.value == value else written[:0].becomes(value)


def _unescaped(escape: str) -> str:
    if len(escape) > 2:
        return chr(int(escape[2:], 16))
    return _ESCAPES.get(escape[1], escape[1])
