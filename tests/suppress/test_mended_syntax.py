"""What a mended syntax error uncovers is not new, but what the same change adds is."""

import pytest

from tests.support.diffing import change
from tests.support.manifests import node_class
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool, mortal_pool

POOL = immortal_pool()
MISINDENTED = POOL.replace("        kind: EC2", "       kind: EC2")
OTHER = mortal_pool("other").replace("other", "[other")
CHART = {"Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}"}
ROOT = 'resource "kubectl_manifest" "a" {\n  yaml_body = file("a.tpl")\n}\n'
MARKED = f"<<<<<<< ours\n{mortal_pool()}=======\n{POOL}>>>>>>> theirs\n"


def graded(project, before, after):
    change(project, before, after)
    findings = check(project, "--since", "HEAD").findings
    return [(one["rule"], one["object"]) for one in findings if one["severity"] != "note"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a.yaml": MISINDENTED}, {"a.yaml": POOL}),
        ({"a.yaml": POOL.replace("Never", '"Never')}, {"a.yaml": POOL}),
        ({"a.yaml": f"{POOL}stray words\n"}, {"a.yaml": POOL}),
        ({"a.yaml": f"oh: [\n{POOL}stray words\n"}, {"a.yaml": POOL}),
        ({"a.yaml": MISINDENTED}, {"a.yaml": POOL.replace("  ", "    ")}),
        ({"a.yaml": MARKED}, {"a.yaml": POOL}),
        (
            CHART | {"templates/a.yaml": f"{{{{ if true }}}}\n{POOL}"},
            {"templates/a.yaml": f"{{{{ if true }}}}\n{POOL}{{{{ end }}}}\n"},
        ),
        (
            CHART
            | {
                "templates/a.yaml": POOL.replace("Never", "{{ .Values.ttl }}"),
                "values.yaml": "ttl: Never\na: [",
            },
            {"values.yaml": "ttl: Never\na: []"},
        ),
        ({"main.tf": ROOT[:-2], "a.tpl": POOL}, {"main.tf": ROOT}),
        ({"a.yaml": MISINDENTED}, {"a.yaml": None, "b/c.yaml": POOL}),
        ({"a.yaml": f"{MISINDENTED}---\n{OTHER}"}, {"a.yaml": f"{POOL}---\n{OTHER}"}),
    ],
    ids=[
        *("indent", "quote", "words", "two", "reformatted", "conflict", "template", "values"),
        *("hcl", "moved", "another is left"),
    ],
)
def test_what_was_hidden_behind_a_syntax_error_is_not_new(project, before, after):
    assert graded(project, before, after) == []
    assert check(project).of(TTL)


def test_what_was_hidden_in_broken_user_data_is_not_new(project):
    toml = "[settings.kubernetes{}\nmax-pod = 9\n"
    old, new = (
        node_class(ami="alias: bottlerocket@latest", user_data=toml.format(a)) for a in ("", "]")
    )
    assert graded(project, {"a.yaml": old}, {"a.yaml": new}) == []
    assert check(project).of("ignored-bottlerocket-setting")


SOUND = mortal_pool()
BROKEN = SOUND.replace("        kind: EC2", "       kind: EC2")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (BROKEN, POOL, (TTL, "NodePool/web")),
        (SOUND.replace("720h", '"720h'), POOL, (TTL, "NodePool/web")),
        (MISINDENTED, f"{POOL}---\n{immortal_pool('b')}", (TTL, "NodePool/b")),
        (
            SOUND.replace("      expire", "     expire"),
            SOUND.replace("      expire", "    expire"),
            ("unknown-field", "NodePool/web"),
        ),
    ],
    ids=["elsewhere", "on the same line", "another pool", "mended wrongly"],
)
def test_what_comes_with_the_mend_is_new(project, before, after, expected):
    assert graded(project, {"a.yaml": before}, {"a.yaml": after}) == [expected]


CLASS = node_class(ami="alias: al2023@v20260714")
CHOOSING = {
    "main.tf": 'variable "tier" {}\nlocals { ttl = { short = "1h", long = "Never" } }\n'
    + ROOT.replace('file("a.tpl")', 'templatefile("a.tpl", { ttl = local.ttl[var.tier] })'),
    "a.tpl": POOL.replace("Never", "${ttl}"),
}


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (
            {"a.yaml": CLASS.replace("  role", " role")},
            {"a.yaml": CLASS.replace("  role: node\n", "")},
            "schema-violation",
        ),
        (
            {"a.yaml": CLASS.replace("default", '"default'), "b.yaml": SOUND},
            {"a.yaml": CLASS.replace("default", "other")},
            "dangling-nodeclass-ref",
        ),
        (
            CHOOSING | {"terraform.tfvars": 'tier = "short\n'},
            {"terraform.tfvars": 'tier = "long"\n'},
            TTL,
        ),
    ],
    ids=["line dropped", "class renamed", "other value chosen"],
)
def test_what_the_mending_line_causes_elsewhere_is_new(project, before, after, rule):
    assert [one for one, _ in graded(project, before, after)] == [rule]


@pytest.mark.parametrize(("before", "is_new"), [(MISINDENTED, False), (BROKEN, True)])
def test_a_baseline_accepts_what_lay_behind_its_syntax_error(project, before, is_new):
    write_files(project, {"a.yaml": before})
    run("baseline")
    write_files(project, {"a.yaml": POOL})
    assert bool(check(project).of(TTL)) == is_new


def test_a_baseline_with_a_syntax_error_does_not_accept_another_kubernetes(project):
    al2 = node_class(ami="alias: al2@v20251103")
    write_files(project, {"a.yaml": al2.replace("  role", " role")})
    run("baseline", "--kubernetes-version=1.32")
    write_files(project, {"a.yaml": al2})
    assert check(project, "--kubernetes-version=1.32").status == 0
    assert check(project, "--kubernetes-version=1.33").of("al2-end-of-life")
