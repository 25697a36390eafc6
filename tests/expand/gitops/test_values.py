"""The values that come out of Kustomize, where they are not those that were written."""

import pytest

from tests.support.expanding import built, expanded
from tests.support.gitops import application

HEADER = "apiVersion: karpenter.sh/v1\nkind: NodePool\n"
LABELS = "labels: [{pairs: {a: old}, fields: [{path: spec/l, create: true}]}]\n"


def merge(spec):
    patch = f"{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: w}}, spec: {spec}}}"
    return f"patches: [{{patch: '{patch}'}}]"


def operate(verb, path, value):
    return f"patches: [{{target: {{}}, patch: '- {{op: {verb}, path: {path}, value: {value}}}'}}]"


def replace(value, path, create="false"):
    target = f"{{select: {{}}, fieldPaths: ['{path}'], options: {{create: {create}}}}}"
    return f"replacements: [{{sourceValue: '{value}', targets: [{target}]}}]"


@pytest.mark.parametrize(
    ("written", "fields", "expected"),
    [
        ("{a: yes, on: true}", "", {"a": "yes", "on": True}),
        ("{a: 2026-01-02}", "", {"a": "2026-01-02T00:00:00Z"}),
        ("{a: 1, <<: {a: 2, b: 2}}", "", {"a": 1, "b": 2}),
        ("{a: '2', b: 2}", merge('{a: 1, b: "1"}'), {"a": "1", "b": "1"}),
        ("{a: 2, b: , c: null}", merge("{a: 1}"), {"a": 1, "c": None}),
        ("{a: [b]}", operate("add", "/spec/a/-2", "a"), {"a": ["a", "b"]}),
        ("{a: yes}", operate("add", "/spec/b", "yes"), {"a": "yes", "b": True}),
        ("{a: , b: null}", "", {"a": "", "b": None}),
        ("{a: text}", replace(5, "spec.a"), {"a": "5"}),
        ("{a: 1}", replace(5, "spec.a"), {"a": 5}),
        ("{}", replace(5, "spec.a", "true"), {"a": 5}),
        (
            "{a: [{k: x/gen, v: a}]}",
            replace("b", "spec.a.[k=gen].v"),
            {"a": [{"k": "x/gen", "v": "b"}]},
        ),
        ("{}", LABELS + replace("new", "metadata.labels.a"), {"l": {"a": "new"}}),
    ],
)
def test_a_value_is_what_kustomize_prints(tmp_path, written, fields, expected):
    files = {
        "pool.yaml": f"{HEADER}metadata: {{name: w}}\nspec: {written}",
        "kustomization.yaml": f"resources: [pool.yaml]\n{fields}",
    }
    assert built(expanded(tmp_path, files), "spec") == {".": [expected]}


def test_a_plain_folder_of_argo_cd_does_not_go_through_kustomize(tmp_path):
    files = {
        "nodes/pool.yaml": f"{HEADER}metadata: {{name: w}}\nspec: {{a: yes}}",
        "app.yaml": application("path: nodes"),
    }
    assert built(expanded(tmp_path, files), "spec", "a") == {"nodes": [True]}


@pytest.mark.parametrize(("namespace", "expected"), [("default", "a-c"), ("nodes", "c")])
def test_a_rename_is_followed_within_a_namespace(tmp_path, namespace, expected):
    files = {
        "pool.yaml": f"{HEADER}metadata: {{name: w, namespace: {namespace}}}\nspec: {{ref: c}}",
        "class.yaml": "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c}}",
        "names.yaml": "nameReference: [{kind: EC2NodeClass, fieldSpecs: [{path: spec/ref}]}]",
        "kustomization.yaml": "resources: [pool.yaml, class.yaml]\nnameprefix: a-\n"
        "configurations: [names.yaml]",
    }
    assert built(expanded(tmp_path, files), "spec", "ref") == {".": [expected]}


def test_a_transformer_in_place_runs_before_one_in_a_file(tmp_path):
    def labelling(value):
        fields = f"labels: {{a: {value}}}, fieldSpecs: [{{path: spec}}]"
        header = f"apiVersion: builtin, kind: LabelTransformer, metadata: {{name: {value}}}"
        return f"{{{header}, {fields}}}"

    files = {
        "pool.yaml": f"{HEADER}metadata: {{name: w}}\nspec: {{}}",
        "label.yaml": labelling("file"),
        "kustomization.yaml": "resources: [pool.yaml]\n"
        f"transformers: [label.yaml, '{labelling('x')}']",
    }
    assert built(expanded(tmp_path, files), "spec", "a") == {".": ["file"]}
