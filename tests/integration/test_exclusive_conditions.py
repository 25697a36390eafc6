"""`role` and `instanceProfile` may not both be set. Each stands under a condition of its own."""

import pytest

CLASS = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: a
spec:
  amiSelectorTerms:
    - id: ami-0123456789abcdef0
  amiFamily: AL2023
  subnetSelectorTerms:
    - tags: {a: b}
  securityGroupSelectorTerms:
    - tags: {a: b}
"""
FAR = "data.external.far.result"
LOCALS = f"locals {{\n x = {FAR}.x\n y = {FAR}.y\n}}\n"


def guarded(opening, closing, one, other):
    arms = ((one, "role: r"), (other, "instanceProfile: p"))
    return CLASS + "".join(f"{opening.replace('?', on)}\n  {key}\n{closing}\n" for on, key in arms)


def jinja(*tests):
    return {"class.yaml.j2": guarded("{% if ? %}", "{% endif %}", *tests)}


def loose_go(*tests):
    return {"class.yaml.gotmpl": guarded("{{- if ? }}", "{{- end }}", *tests)}


def helm(*tests):
    tests = (test.replace(" .", " .Values.") for test in tests)
    return {
        "Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
        "values.yaml": "x: ${X}\nz: ${Z}\n",
        "templates/class.yaml": guarded("{{- if ? }}", "{{- end }}", *tests),
    }


def loose_terraform(*tests):
    return {"class.yaml.tftpl": guarded("%{ if ? }", "%{ endif }", *tests)}


def applied(body):
    return {"main.tf": f'{LOCALS}resource "kubectl_manifest" "it" {{\n yaml_body = {body}\n}}\n'}


def terraform_template(*tests):
    call = 'templatefile("class.yaml.tftpl", { x = local.x, y = local.y })'
    return loose_terraform(*tests) | applied(call)


def unset_variables(*tests):
    call = 'templatefile("class.yaml.tftpl", { x = var.x, y = var.y })'
    variables = {"variables.tf": 'variable "x" {}\nvariable "y" {}\n'}
    return loose_terraform(*tests) | applied(call) | variables


def terraform_expression(*tests):
    one, other = (test.replace("x", "local.x").replace("y", "local.y") for test in tests)
    lines = f'  ${{{one} ? "role: r" : ""}}\n  ${{{other} ? "instanceProfile: p" : ""}}\n'
    return applied(f"<<EOF\n{CLASS}{lines}EOF")


# Two conditions, and whether both can hold.
INFIX = [
    ('x == "a"', 'x == "b"', False),
    ('x == "a"', 'y == "b"', True),
    ('"a" != x', 'x == "a"', False),
    ('x != "a"', 'x != "b"', True),
    ("x > 5", "x <= 5", False),
    ("x >= 5", "x <= 5", True),
    ("x > 5", "x < 2", False),
    ("2 > x", "5 < x", False),
    ("x > 2", "x < 5", True),
    ("x > 5", "x == 3", False),
    ("x > 5", "x == 7", True),
    ("x == 0", "x > 0", False),
    ("x > 1.5", "x < 1.75", True),
    ("x > y", "y >= x", False),
    ("x == y", "y != x", False),
    ("x >= y", "y >= x", True),
    ("x != true", "x != false", False),
]
TERRAFORM = [
    *INFIX,
    ('contains(["a", "b"], x)', '!contains(["b", "a"], x)', False),
    ('contains(["a", "b"], x)', 'contains(["c", "d"], x)', False),
    ('contains(["a", "b"], x)', 'contains(["b", "c"], x)', True),
    ('!contains(["a", "b"], x)', 'x == "b"', False),
    ('contains(x, "a")', '!contains(x, "a")', False),
    ('contains(x, "a")', 'contains(x, "b")', True),
    ("length(x) > 0", "length(x) == 0", False),
    ("x > 1 && x < 4", "x > 6 || x < 0", False),
    ("x == null", 'x == "a"', False),
    ("!x", "x == true", False),
    ("x == true", "x == false", False),
    ('x == ""', 'x == "a"', False),
    ('x == "a"', 'x == ""', False),
    ('x != ""', 'x == "a"', True),
    ('x == "a"', 'x != ""', True),
]
JINJA = [
    *INFIX,
    ('x in ["a", "b"]', 'x not in ("a", "b", "c")', False),
    ('x in ["a", "b"]', 'x not in ["a"]', True),
    ('"a" in x', '"a" not in x', False),
    ('"a" in x', '"b" in x', True),
    ("x in (y)", "x in (z)", True),
    ("1 < x <= 4", "x > 4", False),
    ("1 < x <= 4", "x > 3", True),
    ("x | int > 5", "x | int < 2", False),
    ("x is not defined", 'x == "a"', False),
    ("x is none", "x", False),
    ("x is defined", "x is none", True),
    ("not x", 'x == "a"', False),
    ('x >= "1.30"', 'x == "1.29"', False),
    ("x is version('1.30', '>=')", "x is version('1.9', 'lt')", False),
    ("x is version('1.9', '>=')", "x is version('1.30', 'lt')", True),
]
GO = [
    ('eq .x "a"', 'eq "b" .x', False),
    ('eq .x "a"', 'eq .z "b"', True),
    ('ne .x "a"', 'eq .x "a"', False),
    ("eq .x .z", "ne .z .x", False),
    ("gt .x .z", "ge .z .x", False),
    ("gt (int .x) 5", "lt (int .x) 2", False),
    ("gt (int .x) 2", "gt 5 (int .x)", True),
    ("gt (int .x) 5", "eq (int .x) 3", False),
    ("gt (int .x) 5", "eq (int .x) 7", True),
    ('ge .x "1.30"', 'lt .x "1.28"', False),
    ('has .x (list "a" "b")', 'not (has .x (list "b" "a"))', False),
    ('has .x (list "a" "b")', 'eq .x "c"', False),
    ('has .x (list "a" "b")', 'eq .x "b"', True),
    ("empty .x", 'eq .x "a"', False),
    ("not .x", 'eq .x "a"', False),
    ('semverCompare ">=1.30-0" .x', 'semverCompare "<1.28-0" .x', False),
    ('semverCompare ">1.30" .x', 'semverCompare "<1.31.0" .x', False),
    ('semverCompare ">=1.9" .x', 'semverCompare "<1.30" .x', True),
]
LANGUAGES = {
    jinja: JINJA,
    loose_go: GO,
    helm: GO,
    loose_terraform: TERRAFORM,
    terraform_template: TERRAFORM,
    terraform_expression: TERRAFORM,
    # A list without a value is empty.
    unset_variables: [row for row in TERRAFORM if row[1] != 'contains(x, "b")'],
}


@pytest.mark.parametrize(
    ("language", "one", "other", "can_meet"),
    [(language, *row) for language, rows in LANGUAGES.items() for row in rows],
)
def test_arms_clash_only_if_their_conditions_can_meet(lint, language, one, other, can_meet):
    report = lint(language(one, other))
    clashes = [finding for finding in report.findings if " both " in finding["message"]]
    assert (bool(clashes), report.skipped) == (can_meet, [])
    assert report.status == can_meet
