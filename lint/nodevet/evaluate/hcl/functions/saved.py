"""Gives a file's text back the byte order mark and the line ends that Terraform passes on."""

import re

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.evaluate.hcl.functions.arguments import Call
from nodevet.read.encodings import BOM


def as_saved(call: Call, whole: Text) -> Text:
    """Return a whole file as `file` and `filebase64` give it. The mark also stands for UTF-16."""
    file = whole.span(0, 0).file
    text = with_line_ends(call, whole, file)
    return text if file.encoding == "utf-8" else BOM + text


def with_line_ends(call: Call, text: Text, file: SourceFile) -> Text:
    """Restore the carriage returns of those lines that come from a file."""
    # Where the configuration has them too, Git is likely to have added all on checkout.
    if not file.has_crlf or call.at.span().file.has_crlf:
        return text
    lines = re.findall(rb"\r\n?|\n", call.scope.files.project.searchable(file.path))
    places = ((end.start(), text.span(*end.span())) for end in re.finditer("(?<!\r)\n", text.value))
    return text.spliced(
        (at, at, "\r")
        for at, span in places
        if span.file is file and lines[span.line - 1 : span.line] == [b"\r\n"]
    )
