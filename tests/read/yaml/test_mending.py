"""A placeholder excuses a syntax fault only if filling it could mend that very fault."""

import itertools
import random
import re

import pytest
import yaml

from nodevet.read.yaml import read_template
from tests.support.texts import text_of


def lasting(template):
    """Return the lines of the faults that stay, and None for each that is excused."""
    stream = read_template(text_of(template))
    return {(fault := stream.lasting(one)) and fault.span.line for one in stream.failures}


SLIP = "tags:\n   team: web\n  tier: front\n"


@pytest.mark.parametrize(
    "template",
    [
        'script: |\n  $RUN "$(date)"\n  ${NEXT}\n' + SLIP,
        "role: nodes-${cluster}\n" + SLIP,
        "role: {{ role }}\n" + SLIP,
        "${more}\n" + SLIP,
        "a: {{ endpoint }}\n{% raw %}\nb: 1\n{% endraw %}\n" + SLIP,
        'a:\n  {{- /* {{ b }}: c: */}}\n  - {{ print "}}: :" }}\n' + SLIP,
        "a:\n  {{- toYaml .a | nindent 2 }}\n" + SLIP,
        "{% if a %}\na: 1\n{% else %}\na: 2\n{% endif %}\n" + SLIP,
        "%{ for a in b ~}\n${a}: 1\n%{ endfor ~}\n" + SLIP,
        "tags:\n   team: ${team}\n  tier: ${tier}\n",
        "tags:\n   ${key}: web\n  tier: front\n",
        "a:\n  b: ${b}\n    c: 1\n" + SLIP,  # the first fault may be none
        "a: ${a}\n\tb: ${b}\n",
        "a: ${a}\nb: [c, ${d}\n",
        "a: ${a}\nb: '${c}\n",
        "a: x-${a}\n  b: 1\n",
    ],
)
def test_a_placeholder_that_cannot_reach_the_fault_excuses_nothing(template):
    assert lasting(template) == {template.count("\n")}


@pytest.mark.parametrize(
    ("template", "lines"),
    [
        ("{{ if .on }}\n" + SLIP + "{{ end }}\n", {4}),
        ("a:\n   b: 1\n{% if c %}\n  c: 1\n{% else %}\n  d: 1\n{% endif %}\n", {4, 6}),
    ],
)
def test_a_fault_in_every_alternative_that_has_its_line_stays(template, lines):
    assert lasting(template) == lines


@pytest.mark.parametrize(
    "template",
    [
        "tags: ${more}\n  team: web\n",
        "a:\n  - ${first}\n    b: 1\n",
        "a:\n${opens}\n    b: 1\n  c: 1\n",
        "a: 1\n${opens}\n  b: 1\n",
        "a: ${style}\n  echo\n  echo a: b\n",
        "a:\n  b: 1\n${indent}c: 1\n  d: 1\n",
        'a: "b" ${more}\n',
        '{"a": "b"\n${more}\n"c": "d"}\n',
        "a: [{{ range $i, $a := .a }}{{ if $i }}, {{ end }}'{{ $a }}'{{ end }}]\n",
        "${anchors}\na: *b\n",
        "a:\n  b: 1\n  {{ if .c -}}\n c: 1\n  {{- end }}\n",
        "a:\n  b: 1\n %{ if c ~}\n c: 1\n%{ endif ~}\n",
        "a:\n{% if list %}\n  - b\n{% endif %}\n{% if map %}\n  c: d\n{% endif %}\n",
        '{{ define "a" }}\n  b: 1\n{{ end }}\nc: 1\n',
        "{% macro a() %}\n  b: 1\n{% endmacro %}\nc: 1\n",
    ],
)
def test_a_fault_that_some_filling_mends_is_excused(template):
    assert lasting(template) == {None}


TEMPLATE = """\
kind: EC2NodeClass
metadata:
  name: web-${word}
  labels: ${entries}
    team: ${word}
spec:
  role: "${word}"
  terms:
    - id: ${word}
    - tags: {team: web, tier: front}
{% if spot %}
    - tags:
        spot: "yes"
{% else %}
    - id: b
{% endif %}
  userData: |
    #!/bin/bash
    echo "at $(date)"
  tags:
${lines}
    owner: ops
    zones: [a, "${word}"]
  kubelet:
    maxPods: 20
"""
FILLINGS = {
    "${word}": ["web", ""],
    "${entries}": ["", "\n    a: b"],
    "${lines}": ["", "    a: b", *(f"{' ' * width}a:" for width in range(6))],
}
ARMS = re.compile(r"\{% if spot %\}\n(.*)\{% else %\}\n(.*)\{% endif %\}\n", re.DOTALL)


def damaged(rng):
    lines = TEMPLATE.split("\n")[:-1]
    at = rng.choice([index for index, line in enumerate(lines) if line[0] not in "{$"])
    line, cut = lines[at], rng.choice(""":"]}""")
    slips = [f" {line}", f"  {line}", line.removeprefix(" "), f"\t{line}", f"{line}: x"]
    lines[at] = rng.choice([*slips, line if "${" in line else line.replace(cut, "", 1)])
    return "\n".join(lines) + "\n", at


def parses(template, arm):
    for words in itertools.product(*FILLINGS.values()):
        filled = ARMS.sub(lambda arms: arms[arm], template)
        for placeholder, word in zip(FILLINGS, words, strict=True):
            filled = filled.replace(placeholder, word)
        try:
            yaml.load(filled, yaml.CSafeLoader)
        except yaml.YAMLError:
            continue
        return True
    return False


def test_damage_is_an_error_if_no_filling_parses_and_never_otherwise():
    rng, broken, missed = random.Random(1), 0, []
    for template, at in {damaged(rng): None for _ in range(300)}:
        is_error = any(lasting(template))
        arms = [1] if at in (11, 12) else [2] if at == 14 else [1, 2]
        if any(parses(template, arm) for arm in arms):
            assert not is_error, template
        else:
            broken += 1
            missed += [] if is_error else [at]
    assert broken > 60
    assert {*missed} <= {11, 12, 14}  # the other arm parses, and the fault may lie in between
