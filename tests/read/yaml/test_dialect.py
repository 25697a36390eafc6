"""What kubectl or Kustomize reads is read, though libyaml refuses it."""

import pytest

from nodevet.read.yaml import read_yaml
from tests.support.texts import text_of

BOTH = [{"a": 1, "b": 2}, {"kind": 3, "d": 4}]


@pytest.mark.parametrize(
    ("written", "documents"),
    [
        ('{"a": 1, "b": 2}\n{"kind": 3, "d": 4}\n', BOTH),
        ('\t{"a": 1, "b": 2}{\n\t"kind": 3, "d": 4}\n\t\n', BOTH),
        ('{"a": "}{"} {"b"\n: "\\ud83d\x7f"}', [{"a": "}{"}, {"b": "\ufffd\ufffd"}]),
        ("a: 1\nb: 2\n---\n\ufeffkind: 3\nd: 4\n", BOTH),
        ("---\n\ufeffa: 1\nb: 2\n--- # c\n\ufeffkind: 3\nd: 4\n", BOTH),
        ("a: 1\nb: 2\n---# c\nkind: 3\nd: 4\n", BOTH),
        ("a: 1\nb: 2\n...\nkind: 3\nd: 4\n", BOTH),
        ("a: 1\nb: 2\n...\n  lost: [\n---\nkind: 3\nd: 4\n", BOTH),
        ("a: \"\\'b\\' \\\\'\"\nc: '\\'\n", [{"a": "'b' \\'", "c": "\\"}]),
        ("a: {b:, c: 1}\n", [{"a": {"b:": None, "c": 1}}]),
    ],
)
def test_it_is_read(written, documents):
    stream = read_yaml(text_of(written))
    assert ([one.plain() for one in stream.documents], stream.problems) == (documents, [])


@pytest.mark.parametrize(
    ("written", "line"),
    [
        ('{"a": 1}\n{"b": 2\n"c": 3}\n', 3),
        ('{"a": 1},\n{"b": 2}\n', 1),
        ('{"a": 1}\n}\n', 2),
        ('a: "\\q"\n', 1),
        ("a: 1\n----\nb: 2\n", 3),
    ],
)
def test_what_they_refuse_too_is_a_fault(written, line):
    assert [one.span.line for one in read_yaml(text_of(written)).problems] == [line]


def test_a_finding_in_a_later_object_points_at_its_own_characters(lint):
    pool = '{"apiVersion":"karpenter.sh/v1","kind":"NodePool","metadata":{"name":"%s"},"spec":%s}\n'
    spec = '{"template":{"spec":{"expireAfter":"%s"}}}'
    report = lint({"pools.json": pool % ("a", spec % "24h") + pool % ("b", spec % "Never")})
    assert report.underlined("missing-node-ttl") == ['"Never"']
    assert report.summary["objects"] == 2
