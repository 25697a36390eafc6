from nodevet.core.source import SourceFile
from nodevet.core.text import Text


def test_a_text_that_grows_by_appending_keeps_every_origin():
    source = Text.of(SourceFile("a", "0123456789"))
    grown = source[:1]
    for index in range(1, 9000):
        grown += source[index % 10 : index % 10 + 1]
    for index in (0, 99, 101, 4003, 8999):
        assert grown[index : index + 1].span().start == index % 10
