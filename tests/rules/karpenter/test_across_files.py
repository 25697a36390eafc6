"""A finding shows for each file that it rests on, and workloads count wherever they are made."""

import pytest

from tests.support.gitops import karpenter
from tests.support.manifests import node_class, node_pool

PROJECT = {".nodevet.yaml": "{}", "pool.yaml": node_pool()}
CHART = {"app/Chart.yaml": "name: app\nversion: 1.0.0\n"}
BUDGET = (
    "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: a}\n"
    "spec:\n  selector: {matchLabels: {a: b}}\n  maxUnavailable: %s\n"
)


def patching(kind, path, value):
    return {
        "kustomization.yaml": "resources: [pool.yaml, class.yaml]\n"
        f"patches: [{{path: change.yaml, target: {{kind: {kind}}}}}]",
        "change.yaml": f"- {{op: add, path: {path}, value: {value}}}",
        "class.yaml": node_class(),
    }


WINDOWS = node_pool(requirements="[{key: kubernetes.io/os, operator: In, values: [windows]}]")


@pytest.mark.parametrize(
    ("files", "changed", "rule"),
    [
        ({"class.yaml": node_class("production")}, "class.yaml", "dangling-nodeclass-ref"),
        (patching("EC2NodeClass", "/metadata/name", "x"), "change.yaml", "dangling-nodeclass-ref"),
        (
            patching("EC2NodeClass", "/spec/role", "x") | {"pool.yaml": WINDOWS},
            "change.yaml",
            "ami-pool-mismatch",
        ),
        ({"pdb.yaml": BUDGET % 0}, "pool.yaml", "pdb-blocks-drain"),
        ({"hr.yaml": karpenter("0.37.0")}, "hr.yaml", "schema-violation"),
    ],
)
def test_a_check_of_the_changed_file_shows_it(lint, files, changed, rule):
    assert lint(PROJECT | files, changed).of(rule)


def test_what_a_pool_lacks_does_not_show_for_its_class(lint):
    files = PROJECT | {"class.yaml": node_class()}
    assert lint(files).of("missing-limits")
    assert not lint(files, "class.yaml").of("missing-limits")


def test_a_budget_in_a_chart(lint):
    files = {
        "app/templates/a.yaml": BUDGET % "{{ .Values.pdb.most }}",
        "app/values.yaml": "pdb: {most: 0}",
    }
    assert lint(PROJECT | CHART | files).places("pdb-blocks-drain") == [("app/values.yaml", "0")]


def test_a_budget_in_terraform(lint):
    main = f'resource "kubectl_manifest" "a" {{\nyaml_body = <<E\n{BUDGET % 0}E\n}}\n'
    assert lint(PROJECT | {"tf/main.tf": main}).places("pdb-blocks-drain") == [("tf/main.tf", "0")]


def test_a_retired_annotation_in_a_chart(lint):
    pod = "apiVersion: v1\nkind: Pod\nspec: {containers: []}\n"
    pod += "metadata:\n  annotations: {{ toJson .Values.marks }}"
    files = {
        "app/templates/a.yaml": pod,
        "app/values.yaml": "marks: {karpenter.sh/do-not-evict: 'true'}",
    }
    assert lint(CHART | files).one("ineffective-do-not-disrupt")["path"] == "app/values.yaml"
