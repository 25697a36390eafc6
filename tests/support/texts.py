"""Located text without a file on disk."""

from nodevet.core.source import SourceFile
from nodevet.core.text import Text


def text_of(content, path="file"):
    return Text.of(SourceFile(path, content))
