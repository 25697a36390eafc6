"""The lines that a comment covers. In each sample `@` is the comment, and `>` marks them."""

from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.source import SourceFile
from nodevet.suppress.comments import ignores_in

SAMPLES = {
    "the end of a line": """
        .a: 1
        >b: 2  # @
        .c: 3""",
    "a key with all inside": """
        .a: 1
        ># @
        >b:
        >  c: |
        >    #!/bin/bash
        >
        >    x
        .d: 4""",
    "a list as deep as its key": """
        .a: 1
        >b:  # @
        >- c
        >- d
        .e: 5""",
    "a list item": """
        .a:
        ># @
        >- b: 1
        >  c: 2
        .- d""",
    "a document": """
        .a: 1
        .---
        ># @
        >b: 2
        >c: 3
        .---
        .d: 4""",
    "above a separator": """
        .a: 1
        ># @
        >---
        >b: 2
        >c: 3
        .---""",
    "a template": """
        .spec:
        >  {{- /* @ */}}
        >  {{- with .Values.script }}
        >  userData: |
        >{{ . | indent 4 }}
        .  {{- end }}
        .  role: x""",
    "an HCL block with a here-document": """
        >// @
        >resource "a" "b" {
        >  c = <<EOF
        >text
        >EOF
        >}
        .resource "a" "c" {}""",
    "an object in a here-document": """
        .kubectl apply -f - <<EOF
        ># @
        >apiVersion: v1
        >spec: {}
        .EOF
        .yum update""",
    "a continued command": """
        .set -e
        ># @
        >yum install \\
        >containerd &&
        >reboot
        .yum update""",
    "the end of a continued command": """
        .set -e
        >yum install \\
        >  containerd  # @
        .yum update""",
    "a compound command": """
        .set -e
        ># @
        >if a; then
        >  b
        >else
        >  c
        >fi
        .d""",
    "the first command of a script": """
        >#!/bin/bash
        ># @
        >yum update
        .reboot""",
    "a whole script": """
        >#!/bin/bash
        ># @
        >
        >yum update
        >reboot""",
    "a section of a unit": """
        .[Unit]
        >; @
        >[Service]
        >LimitNPROC=1
        .[Install]""",
    "a setting of a unit": """
        .[Service]
        ># @
        >LimitNPROC=1
        .LimitNOFILE=1""",
}


def read(text):
    return ignores_in(SourceFile("sample", text.replace("@", "nodevet: ignore[a, b] why")))


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_comment_covers_the_marked_lines(sample):
    lines = dedent(sample).strip().split("\n")
    (ignore,) = read("\n".join(line[1:] for line in lines))
    marked = [number for number, line in enumerate(lines, 1) if line[0] == ">"]
    scope = ignore.scope
    assert (scope.line, scope.file.position(scope.end)[0]) == (marked[0], marked[-1])
    assert ignore.rules == ["a", "b"]


@pytest.mark.parametrize(
    ("line", "is_comment"),
    [
        ('a: "b # @"', False),
        ("echo 'b # @'", False),
        ("a: b#@", False),
        ("a: it's # @ isn't", True),
        ('a: "b" # noqa "c # @"', True),
        ("a = 1 /* @ */", True),
        ("{# @ #}", True),
    ],
)
def test_only_a_real_comment_counts(line, is_comment):
    assert bool(read(line)) == is_comment


PIECES = ["# @", "\n", "\n  ", "---", "a:", "- ", "<<E", "E", "\\", "[S]", "{{ if a }}", "}", "'"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_a_scope_always_holds_its_comment(pieces):
    assert all(ignore.scope.contains(ignore.span) for ignore in read("".join(pieces)))
