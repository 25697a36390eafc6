"""Byte order marks and carriage returns that reach a node, and are not removed on the way."""

from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.discover.decoding import REMEDY
from nodevet.evaluate.userdata.formats import Format, has_shell_shebang
from nodevet.evaluate.userdata.payloads import Part, Payload
from nodevet.read.encodings import BOM, normalised

_STOPS_ON_FAILURE = regex(r"(?m)^(?:#!.*|[ \t]*set.*) -\w*e")


class Mark(NamedTuple):
    """What stands in front of a text's first character."""

    line: Text
    is_utf8: bool

    @property
    def described(self) -> str:
        return "begins with a byte order mark" if self.is_utf8 else "is not saved as UTF-8"

    @property
    def remedy(self) -> str:
        return REMEDY


def leading_mark(sent: Text) -> Mark | None:
    if not sent.value.startswith(BOM):
        return None
    is_utf8 = sent.span(0, 1).file.encoding.startswith("utf-8")
    return Mark(normalised(sent).strip().partition("\n")[0], is_utf8)


def as_sent(payload: Payload, part: Part) -> Text:
    """Return a part's text with the marks and line ends that it was given."""
    if payload.sent is payload.text:
        return part.text
    if part.text is payload.text:
        return payload.sent
    start = payload.text.value.find(f"\n\n{part.text.value}")
    if start < 0:
        return part.text
    first = payload.text.value.count("\n", 0, start) + 2
    lines = payload.sent.split("\n")[first : first + part.text.value.count("\n")]
    return Text.join(lines, "\n") + "\n" if lines else part.text


def spoilt_words(payload: Payload, *, loses_returns: bool) -> Iterator[tuple[Text, str]]:
    """Yield the first word of each script that bash reads with one of them, and which it is."""
    for part in payload.parts if payload.sent is not payload.text else ():
        script = part.script.value
        is_shell = has_shell_shebang(script) or not script.startswith("#!")
        if part.format is Format.SHELL and is_shell:
            sent, is_inside = as_sent(payload, part), payload.given.is_inside_script
            # cloud-init converts a whole script if, and only if, its first line ends in CRLF.
            is_converted = not is_inside and sent.value.partition("\n")[0].endswith("\r")
            yield from _first_spoilt(
                sent, is_inside, keeps_returns=not (loses_returns or is_converted)
            )


def _first_spoilt(sent: Text, is_inside: bool, *, keeps_returns: bool) -> list[tuple[Text, str]]:
    from nodevet.read.shell.nesting import words_of

    for word in words_of(sent.value):
        text = sent[word.start : word.end]
        if keeps_returns and word.text.endswith("\r") and len(word.text) > 1:
            return [(text[:-1], "\r")]
        # In front of a comment it makes a command that fails, and that may be all.
        is_fatal = is_inside or bool(_STOPS_ON_FAILURE.search(sent.value, 0, word.start))
        is_fatal = is_fatal or word.text[1:2] not in ("#", "", "\r")
        if word.text.startswith(BOM) and is_fatal and (word.start or is_inside):
            return [(text[1:], BOM)]
    return []
