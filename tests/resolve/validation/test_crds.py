"""Validating against CRDs from `--crd` or the deployment."""

import json
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nodevet.core import cel
from nodevet.resolve.validation.checks import crd_rules
from tests.support.extras import needs_cel
from tests.support.manifests import node_pool
from tests.support.running import run, write_files

RULE = "schema-violation"
SPEC = {
    "type": "object",
    "required": ["size", "mode"],
    "properties": {
        "size": {"type": "integer", "maximum": 9},
        "mode": {"type": "string", "default": "warm"},
        "max-size": {"type": "string", "pattern": r"^[[:digit:]\s]+$"},
        "note": {"type": "string", "nullable": True},
    },
    "x-kubernetes-validations": [
        {"rule": "self.mode != 'warm' || self.size > 1", "message": "warm pools need two"},
        {"rule": "!has(self.max__dash__size) || int(self.max__dash__size) >= self.size"},
        {"rule": "self.size == oldSelf.size"},
    ],
}


def crd(spec=SPEC, version="v1"):
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    versions = [{"name": version, "served": True, "schema": schema}]
    return json.dumps(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "spec": {"group": "karpenter.sh", "names": {"kind": "WarmPool"}, "versions": versions},
        }
    )


def warm_pool(spec):
    return f"apiVersion: karpenter.sh/v1\nkind: WarmPool\nmetadata: {{name: a}}\nspec: {{{spec}}}\n"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("size: 2, note: null", None),
        ("size: 1, mode: cold", None),
        ("size: ${SIZE}", None),
        ("size: 2, max-size: '3'", None),
        ("size: 1", "warm pools need two"),
        ("size: 1, note: ${NOTE}", "warm pools need two"),
        ("size: 10", "at most 9"),
        ("size: two", "must be a whole number"),
        ("mode: cold", "required field `size`"),
        ("size: 4, max-size: '3'", "breaks a rule"),
        ("size: 2, max-size: ' 3'", "cannot pass a rule"),
    ],
)
@needs_cel
def test_a_crd_in_the_deployment_judges_its_kind(lint, spec, words):
    found = lint({"crd.json": crd(), "pool.yaml": warm_pool(spec)}).of(RULE)
    assert [words in finding["message"] for finding in found] == ([True] if words else [])
    assert all("the CRD in crd.json" in finding["message"] for finding in found)


def test_a_crd_in_another_deployment_counts_only_when_given(lint):
    files = {"crds/crd.json": crd(), "nodes/pool.yaml": warm_pool("size: 2, sise: 2")}
    assert lint(files).underlined(RULE) == ["WarmPool"]
    report = lint(files, "--crd", "crds/crd.json")
    assert not report.of(RULE)
    assert report.underlined("unknown-field") == ["sise"]


def test_other_kinds_keep_the_bundled_schema(lint):
    files = {"crd.json": crd(), "pool.yaml": node_pool(spec="weight: 0")}
    assert lint(files, "--crd", "crd.json").underlined(RULE) == ["0"]


def test_a_version_that_the_crd_lacks_is_reported(lint):
    report = lint({"crd.json": crd(version="v2"), "pool.yaml": warm_pool("size: 2")})
    assert report.underlined(RULE) == ["karpenter.sh/v1"]


@pytest.fixture
def without_cel(monkeypatch):
    monkeypatch.setitem(sys.modules, "cel_expr_python", None)
    cel._environment.cache_clear()
    crd_rules.compiled.cache_clear()


HALF_A_BUDGET = node_pool(spec="disruption: {budgets: [{nodes: '1', schedule: '@daily'}]}")
NEW_LABEL = node_pool(requirements="- {key: karpenter.k8s.aws/instance-warmth, operator: Exists}")


@pytest.mark.parametrize(
    ("pool", "rule", "found"),
    [
        (HALF_A_BUDGET, "self.disruption.budgets.all(x, has(x.schedule) == has(x.duration))", 1),
        (HALF_A_BUDGET, None, 0),
        (NEW_LABEL, "self.key in ['karpenter.k8s.aws/instance-size']", 1),
        (NEW_LABEL, "self.key in ['karpenter.k8s.aws/instance-warmth']", 0),
    ],
)
def test_without_the_extra_our_own_checks_stand_in_for_rules(lint, without_cel, pool, rule, found):
    spec = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    spec["x-kubernetes-validations"] = [{"rule": rule}] if rule else []
    files = {"crd.json": crd(spec).replace("WarmPool", "NodePool"), "pool.yaml": pool}
    assert lint(files).severities(RULE) == ["error"] * found


@pytest.mark.parametrize(("karpenter", "found"), [("1.0", 1), ("1.14", 0)])
def test_the_checks_that_stand_in_are_those_of_the_stated_release(
    lint, without_cel, karpenter, found
):
    spec = {"x-kubernetes-preserve-unknown-fields": True}
    spec["x-kubernetes-validations"] = [{"rule": "self.labelDomains"}]
    pool = node_pool(requirements="- {key: k8s.io/team, operator: Exists}")
    files = {"crd.json": crd(spec).replace("WarmPool", "NodePool"), "pool.yaml": pool}
    assert len(lint(files, "--karpenter-version", karpenter).of(RULE)) == found


def test_without_the_extra_the_rules_are_listed_as_skipped(lint, without_cel):
    report = lint(
        {"crd.json": crd(), "a.yaml": warm_pool("size: 1"), "b.yaml": warm_pool("size: 10")}
    )
    assert report.places(RULE) == [("b.yaml", "10")]
    (skipped,) = report.skipped
    assert "2 CEL rules could not be evaluated" in skipped["reason"]
    assert "`cel` extra" in skipped["reason"]


@needs_cel
def test_what_cannot_be_compiled_is_listed_as_skipped(lint):
    spec = {"pattern": "(", "x-kubernetes-validations": [{"rule": "isURL(self.a)"}]}
    report = lint({"crd.json": crd(spec), "pool.yaml": warm_pool("")})
    assert not report.of(RULE)
    assert ["not supported" in one["reason"] for one in report.skipped] == [True, True]


FOREIGN_CRD = crd().replace("karpenter.sh", "example.com")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a: [", "holds no CRD: line 1 cannot be read"),
        ("404: Not Found", "holds no CRD"),
        ("", "holds no CRD"),
        (FOREIGN_CRD, "is Karpenter's"),
    ],
)
@pytest.mark.parametrize("argument", ["given", "given/crd.yaml"])
def test_a_given_path_without_a_crd_is_a_wrong_argument(project, argument, content, words):
    write_files(project, {"given/crd.yaml": content})
    done = run("check", "--crd", argument)
    assert (done.exit_code, words in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("content", "words"), [("a: [", "cannot be read"), (FOREIGN_CRD, "holds none")]
)
def test_a_useless_file_beside_a_given_crd_is_listed_as_skipped(lint, content, words):
    files = {"given/a.yaml": content, "given/b.json": crd(), "pool.yaml": node_pool()}
    report = lint(files, "pool.yaml", "--crd", "given")
    assert [words in one["reason"] for one in report.skipped] == [True]


KEYWORDS = """type object array string properties items additionalProperties required default enum
    pattern maximum multipleOf maxItems not anyOf nullable format date-time size rule self.size
    x-kubernetes-validations x-kubernetes-list-map-keys uniqueItems exclusiveMinimum"""
WORDS = st.sampled_from(KEYWORDS.split())
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=4),
)


@settings(
    suppress_health_check=[*settings().suppress_health_check, HealthCheck.function_scoped_fixture]
)
@given(st.dictionaries(WORDS, JUNK, max_size=5), JUNK)
def test_a_malformed_crd_does_not_stop_the_scan(lint, schema, value):
    spec = {"properties": {"size": schema}}
    files = {"crd.json": crd(spec), "pool.yaml": warm_pool(f"size: {json.dumps(value)}, other: 1")}
    assert "other" in lint(files).underlined("unknown-field")
