"""Gives a file's text back the byte order mark and the line ends that Terraform passes on."""

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.evaluate.hcl.functions.arguments import Call
from nodevet.read.encodings import BOM, with_returns


def as_saved(call: Call, whole: Text) -> Text:
    """Return a whole file as `file` and `filebase64` give it. The mark also stands for UTF-16."""
    file = whole.span(0, 0).file
    text = with_line_ends(call, whole, file)
    return text if file.encoding == "utf-8" else BOM + text


def with_line_ends(call: Call, text: Text, file: SourceFile) -> Text:
    # Where the configuration has them too, Git is likely to have added all on checkout.
    if not file.has_crlf or call.at.span().file.has_crlf:
        return text
    return with_returns(text, file, call.scope.files.project.searchable(file.path))
