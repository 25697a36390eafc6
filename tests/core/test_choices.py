"""Every arm is tried, and each alternative is one that some values would give."""

import itertools
import random
import re

import pytest

from nodevet.core.choices import explore
from nodevet.core.solver import Solver
from nodevet.read.directives import alternatives
from tests.support.texts import text_of

POOL = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements: []
"""
VALUES = {"a": (0, 1), "b": (0, 1), "c": (0, 1), "d": (0, 1), "os": "xyzw", "n": range(6)}


def condition(rng):
    """Return it as Jinja and Python both spell it."""
    number = f"n {rng.choice('<>')} {rng.randint(1, 4)}"
    return rng.choice([*"abcd", "not a", "not b", f"os == '{rng.choice('xyz')}'", number])


def blocks(rng, names, depth):
    return [
        [
            (test, next(names), blocks(rng, names, depth - 1) if depth else [])
            for test in [condition(rng) for _ in range(rng.randint(1, 2))] + [None]
        ]
        for _ in range(rng.randint(1, 2))
    ]


def written(body):
    def arm(index, test, name, inner):
        head = "else" if test is None else f"{'elif' if index else 'if'} {test}"
        return f"{{% {head} %}}<{name}>{written(inner)}"

    return "".join(
        "".join(arm(index, *one) for index, one in enumerate(arms)) + "{% endif %}" for arms in body
    )


def taken(body, values):
    for arms in body:
        _, name, inner = next(one for one in arms if one[0] is None or eval(one[0], values))
        yield name
        yield from taken(inner, values)


@pytest.mark.parametrize("seed", range(32))
def test_the_arms_that_are_tried_are_those_that_some_values_reach(seed):
    body = blocks(random.Random(seed), itertools.count(), 2)
    every = (dict(zip(VALUES, one, strict=True)) for one in itertools.product(*VALUES.values()))
    possible = {tuple(taken(body, values)) for values in every}
    limits = []
    versions = alternatives(text_of(written(body)), limits.append)
    tried = {tuple(map(int, re.findall(r"<(\d+)>", one.value))) for one in versions}
    assert tried <= possible
    assert limits or set().union(*tried) == set().union(*possible)


def test_many_nested_conditions_are_turned_together():
    passes = []

    def evaluate(choices):
        passes.append(choices)
        depths = (
            next((depth for depth in range(3) if not choices.decide(f"{n}.{depth}")), 3)
            for n in range(200)
        )
        return set(enumerate(depths))

    assert len(set().union(*explore(evaluate))) == 200 * 4
    assert len(passes) <= 8


def test_every_option_is_picked():
    assert {*explore(lambda way: Solver(way).pick("key", "abcdefghijk"))} == {*"abcdefghijk"}


def nested(opening, otherwise, closing):
    """The faulty arm needs a condition false that nine others, and itself, come before."""
    flags = "".join(f"{opening.replace('?', f'f{n}')}\n# {n}\n{closing}\n" for n in range(9))
    lines = [opening.replace("?", "f7"), opening.replace("?", "f8"), "  weight: 1", otherwise]
    return flags + POOL + "\n".join([*lines, "  weight: 500", closing, closing, ""])


FLAGS = [f"f{n}" for n in range(9)]
GIVEN = ", ".join(f"{flag} = data.external.far.result.{flag}" for flag in FLAGS)


@pytest.mark.parametrize(
    "files",
    [
        {"pool.yaml.j2": nested("{% if ? %}", "{% else %}", "{% endif %}")},
        {
            "Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
            "values.yaml": "".join(f"{flag}: ${{{flag}}}\n" for flag in FLAGS),
            "templates/pool.yaml": nested("{{ if .Values.? }}", "{{ else }}", "{{ end }}"),
        },
        {
            "pool.tftpl": nested("%{ if ? }", "%{ else }", "%{ endif }"),
            "main.tf": 'resource "kubectl_manifest" "it" {\n'
            f' yaml_body = templatefile("pool.tftpl", {{ {GIVEN} }})\n}}\n',
        },
    ],
    ids=["jinja", "helm", "terraform"],
)
def test_a_fault_in_a_late_arm_is_found(lint, files):
    assert lint(files).underlined("schema-violation") == ["500"]


def test_arms_past_the_limit_are_listed(lint):
    arms = "".join(f"{{% elif c{n} %}}\n  weight: {n}\n" for n in range(1, 80))
    report = lint({"pool.yaml.j2": f"{POOL}{{% if c %}}\n{arms}{{% endif %}}\n"})
    assert ["some arms are not checked" in one["reason"] for one in report.skipped] == [True]


def test_every_arm_of_a_unit_is_tried(lint):
    arms = "{% if big %}\nLimitNPROC=infinity\n{% else %}\nLimitNPROC=256\n{% endif %}\n"
    report = lint({"containerd.service.d/limits.conf.j2": f"[Service]\n{arms}"})
    assert [one["line"] for one in report.of("low-process-limit")] == [5]


def test_every_arm_of_a_stack_is_tried(lint):
    script = '"#!/bin/bash\\n{}\\n/etc/eks/bootstrap.sh a"'.format
    chosen = f"!If [Last, {script('yum update -y')}, {script('ls')}]"
    for name in "ABCDEFGHI":
        chosen = f"!If [{name}, {script('ls')}, {chosen}]"
    data = f"{{UserData: {{Fn::Base64: {chosen}}}}}"
    resource = f"{{Type: AWS::EC2::LaunchTemplate, Properties: {{LaunchTemplateData: {data}}}}}"
    assert lint({"stack.yaml": f"Resources:\n  It: {resource}\n"}).of("unpinned-package-upgrade")
