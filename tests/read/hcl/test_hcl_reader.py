from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.read.hcl import HclError, parse_body, parse_template, syntax
from tests.support.texts import text_of

WORDS = 'a b = " { } [ ] ( ) , . * ? : ! - + && == 1 1e3 0x1 é \\ ~ # /* */ ... => ${ %{ $${'
PHRASES = "\n| |<<E\n|<<-E\n|\nE\n|for | in |if |endif|endfor|else|null|[*]|.0|f("
TOKENS = WORDS.split() + PHRASES.split("|")


def text(content):
    return text_of(content, "main.tf")


def expression(written):
    return parse_body(text(f"a = {written}\n")).attributes["a"].expression


def read_whole(body):
    return [one.expression for one in body.attributes.values()] + [
        read_whole(block.body) for block in body.blocks
    ]


def test_blocks_have_labels_arguments_and_nested_blocks():
    body = parse_body(text('source "ebs" node {\n  name = "x" # why\n  filter { a = 1 }\n}\n'))
    (block,) = body.blocks_of("source")
    assert (block.labels, block.header.value) == (("ebs", "node"), 'source "ebs" node')
    assert block.body.literal("name") == "x"
    assert [inner.kind for inner in block.body.blocks] == ["filter"]


def test_positions_count_code_points():
    body = parse_body(text('# 日本語 🙂\nb = ["é🙂", "Never"]\n'))
    span = body.attributes["b"].expression.items[1].value.span
    assert (span.written, span.file.position(span.start)) == ("Never", (2, 13))


def test_text_in_an_indented_heredoc_keeps_its_place():
    content = expression("<<-E\n    echo $${HOME}\n      yum update\n    E").value.text
    assert content.value == "echo ${HOME}\n  yum update\n"
    assert str(content.span_of("yum")) == "main.tf:3"


def test_conditionals_group_to_the_right():
    outer = expression("a ? b : c ? d : e")
    assert (outer.test.at.value, outer.no.test.at.value) == ("a", "c")


def test_a_template_may_hold_any_line():
    content = "a\nEND_OF_THE_TEMPLATE_FILE\nb"
    assert parse_template(text(content)).value.string == content


def test_a_lone_interpolation_is_its_expression():
    assert isinstance(expression('"${b}"'), syntax.Name)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('a = 1\nb "c" {\n  d = = 2\n}\n', "line 3 is not valid HCL"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested more than 100 levels"),
        ("a = " + "{b=" * 5000 + "1" + "}" * 5000, "nested more than 100 levels"),
        ("a = " + "1+" * 5000 + "1", "nested more than 100 levels"),
        ("a {\n" * 5000 + "}\n" * 5000, "nested more than 100 levels"),
        ("# " + "x" * 2**20, "more than 1,048,576 characters"),
    ],
    ids=["syntax", "lists", "objects", "sums", "blocks", "size"],
)
def test_bad_input_is_refused_with_its_cause(content, cause):
    with pytest.raises(HclError, match=cause):
        read_whole(parse_body(text(content)))


@given(st.lists(st.sampled_from(TOKENS), max_size=14))
def test_any_input_is_read_or_refused(tokens):
    written = "".join(tokens)
    with suppress(HclError):
        assert expression(written).at.value in f"a = {written}\n"
    with suppress(HclError):
        assert len(parse_template(text(written)).at) <= len(written)
