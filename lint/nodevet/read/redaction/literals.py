"""Tells a secret from a reference to one, a placeholder and a setting."""

from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.text import HOLE
from nodevet.read.redaction.names import Hint, hint_of, words_for

Range = tuple[int, int]

_EXPANSION = r"\$+\{[^}\n]{0,300}+\}|\{\{.{0,300}?\}\}|\$\([^)\n]{0,300}+\)"
_QUOTED = (
    r"(?:'{3}|\"{3})(?P<triple>(?s:.){1,9000}?)(?:'{3}|\"{3})|"
    r'''\\"(?P<escaped>(?:[^\\\n]|\\[^"])*+)\\"|"(?P<double>(?:\$\{[^}\n]*+\}|\\(?s:.)|[^"\\]){0,9000}+)"'''
    r"|''(?P<doubled>[^'\s][^'\n]*+)''|'(?P<single>(?:[^']|''){0,9000}+)'"
)
# A word of a shell, in which a written `\n` ends a line, as it does in a quoted script.
_WORD = rf"""(?:{_EXPANSION}|[^\s"'`;&|\\]|&(?=\w)|\\\n[ \t]*+|\\[^nrt"]|["'](?=\w))++"""
_VALUE = regex(rf"""(?:{_QUOTED})(?P<tail>\w[^\s"']*+)?|\\?["']?(?P<bare>{_WORD})""")
_REFERENCE = regex(
    rf"{_EXPANSION}|(?:\$\(|\{{\{{).*|[{{%][%{{].*\}}|`.*`|{HOLE}|\$[A-Z_]{{3,}}\b"
    r"|(?<![\w$])\$(?:[A-Z_\d]++|[a-z_\d]++|[A-Za-z_]++\d?)\b"
    r"|<+[\w .-]+>+|__\w+__|%[sq]|^@\w+@$|^%\w+%$|#\{.*\}#?"
)
_DEFAULT = regex(
    r"""\$\{\w+:?[-=]([^}$]+)\}|\bdefault "([^"]+)"|\{\{-? *"([^"]+)" *\|"""
    r"""|(?:\b(?:sensitive|base64\w+|trimspace|chomp|tostring)\(|\bb64enc | [?:] )"([^"$]+)\""""
    r"""|\b(?:coalesce\(|try\(|lookup\([^,]*+,).{0,200}, *"([^"$]+)"\)"""
)
_ELSEWHERE = regex(
    r"(?:~|\.{0,2})/[\w.*/-]*$|[A-Za-z]:\\|arn:|(?:ref\+)?[\w+]+://|ENC\[|vault:|<path:"
    r"|[a-z0-9_.-]+(?:/[a-z0-9_.-]+)+$|ssh-\w+ |[*xX.…]+$|\W{1,3}$"
)
_CODE = regex(
    r"!?(?:var|local|data|ephemeral|module|each|self|dependency|include)\.[a-z_]"
    r"|[a-z0-9]+_\w+\.[a-z_][\w-]*[.\[]"
    r"|\w+\.value\b|[a-z_][\w.]*\[[\"']"
    r"|[a-z_][\w.]*[(\[](?:.*[\])}({\[,])?$|[a-z_][\w.]*\(\W|\(.*\)$|!(?:Ref|GetAtt|ImportValue) "
)
_PART = regex(r"[A-Za-z0-9]+")
_UUID = regex(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PLAIN_PART = regex(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_NAME = regex(r"[A-Z]+(?:_[A-Z]+)+")
_RESOURCE_ID = regex(r"\b[a-z]{1,8}-(?:[0-9a-f]{8}|[0-9a-f]{17})\b(?!-)")
_SMALL_LETTERS = regex(r"[a-z]{4,}")
_CERTIFICATE = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS"  # how one begins in base64
_SHORTEST_ODD_PART = {Hint.FAINT: 13, Hint.WEAK: 7, Hint.STRONG: 4}
_SHORTEST_RANDOM = 20
_LEAST_OF_EACH_CASE = 0.15
_MOST_IN_WORDS = 0.4  # base64 has under a tenth of its letters in runs of small ones


def word_at(text: str, start: int) -> Range | None:
    """Return the word or string that starts here, without its quotes."""
    if not (match := _VALUE.match(text, start)):
        return None
    name = next(name for name, part in match.groupdict().items() if part is not None)
    return match.start(name), match.end("tail" if match["tail"] else name)


def secrets_in(text: str, place: Range | None, hint: Hint) -> Iterator[Range]:
    """Yield a value if it is a secret. Of a reference, only a written default can be one."""
    if place is None:
        return
    start, end = place
    value = text[start:end].strip()
    is_code = not text.endswith(("'", '"'), 0, start) and _CODE.match(value)
    rest, references = _REFERENCE.subn(" ", value)
    if is_code or (references and "$" not in rest and not _is_odd(rest, hint)):
        for default in _DEFAULT.finditer(text, start, end):
            yield from secrets_in(text, default.span(default.lastindex or 0), hint)
    elif _is_secret(value, hint):
        yield place


def looks_random(word: str) -> bool:
    """Tell base64 and generated keys from digests, paths and long names."""
    cases = sum(map(str.isupper, word)), sum(map(str.islower, word))
    if len(word) < _SHORTEST_RANDOM or min(cases) < _LEAST_OF_EACH_CASE * len(word):
        return False
    return sum(map(len, _SMALL_LETTERS.findall(word))) < _MOST_IN_WORDS * len(word)


def _is_secret(value: str, hint: Hint) -> bool:
    if not value or value.lower() in words_for("setting"):
        return False
    if _ELSEWHERE.match(value):
        is_odd = looks_random(value) or (value.count("/") == 1 and _is_odd(value, Hint.WEAK))
        return value.startswith("/") and "." not in value and is_odd
    if hint < Hint.STRONG and (value.startswith(_CERTIFICATE) or len(value.split(None, 1)) > 1):
        return False
    if _NAME.fullmatch(value) and (hint_of(value) or value.startswith(("YOUR", "REPLACE"))):
        return False
    return hint is Hint.STRONG or bool(_UUID.search(value)) or _is_odd(value, hint)


def _is_odd(value: str, hint: Hint) -> bool:
    """Whether some long part of it is neither a word nor a number."""
    parts = _PART.findall(_RESOURCE_ID.sub("", value))
    long = (one for one in parts if len(one) >= _SHORTEST_ODD_PART[hint])
    odd = (one for one in long if not _PLAIN_PART.fullmatch(one))
    return any(hint > Hint.FAINT or not one.isalpha() or looks_random(one) for one in odd)
