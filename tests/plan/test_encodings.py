"""The verdicts of Helm 3.19 and 4.2, Kustomize 5.8 and OpenTofu 1.11, and of kubectl's source."""

import pytest

from tests.support.manifests import node_class
from tests.support.samples import mortal_pool

RULE = "does-not-render"
POOL = mortal_pool()
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
    "values.yaml": "a: 1\n",
    "values-prod.yaml": "a: 2\n",
    "templates/_helpers.tpl": '{{ define "a" }}{{ end }}\n',
    "templates/pool.yaml": POOL,
    "templates/class.yaml": node_class(user_data='{{- .Files.Get "boot.sh" | nindent 4 }}'),
    "templates/other.yaml": node_class("b", spec='userData: {{ .Files.Get "quoted.sh" | quote }}'),
    "templates/service.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n",
    "templates/NOTES.txt": "Installed\n",
    "boot.sh": "#!/bin/bash\n",
    "quoted.sh": "#!/bin/bash\n",
}
OVERLAY = {
    "kustomization.yaml": "resources: [pool.yaml]\n"
    "patches: [{path: patch.yaml, target: {kind: NodePool}}]\n"
    "configMapGenerator: [{name: a, files: [data.yaml]}]\n",
    "pool.yaml": POOL,
    "patch.yaml": "- {op: add, path: /spec/weight, value: 1}\n",
    "data.yaml": "a: 1\n",
}
ROOT = {
    "main.tf": 'resource "kubectl_manifest" "a" { yaml_body = file("pool.yaml") }\n'
    'resource "kubectl_manifest" "b" { yaml_body = templatefile("class.tftpl", {}) }\n'
    'resource "aws_launch_template" "n" { user_data = filebase64("boot.sh") }\n'
    'resource "aws_eks_node_group" "n" {\n launch_template { id = aws_launch_template.n.id }\n}\n',
    "other.tf": 'variable "a" { default = "here" }\n',
    "more.tf.json": '{"locals": {"b": "here"}}\n',
    "terraform.tfvars": 'a = "here"\n',
    "pool.yaml": POOL,
    "class.tftpl": node_class(),
    "boot.sh": "#!/bin/bash\n",
}
WAYS = {
    "comment": lambda text: text.encode() + b"# caf\xe9\n",
    "value": lambda text: text.encode().replace(b"here", b"caf\xe9"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
    "utf32": lambda text: text.encode("utf-32"),
}
# A project, a file, the ways that are refused, and those that are not.
VERDICTS = [
    (CHART, "Chart.yaml", "comment utf32", "bom utf16"),
    (CHART, "values.yaml", "comment", "bom utf16"),
    (CHART, "values-prod.yaml", "comment", "utf16"),
    (CHART, "templates/pool.yaml", "comment utf16", "bom"),
    (CHART, "templates/_helpers.tpl", "utf16", "comment"),
    (CHART, "templates/service.yaml", "comment", ""),
    (CHART, "templates/NOTES.txt", "", "comment utf16"),
    (CHART, "boot.sh", "comment", ""),
    (CHART, "quoted.sh", "", "comment"),
    (OVERLAY, "kustomization.yaml", "comment", "bom utf16"),
    (OVERLAY, "pool.yaml", "comment utf32", "bom utf16"),
    (OVERLAY, "patch.yaml", "comment", "utf16"),
    (OVERLAY, "data.yaml", "", "comment utf32"),
    (ROOT, "other.tf", "value utf16", "comment bom"),
    (ROOT, "more.tf.json", "bom utf16", "value"),
    (ROOT, "terraform.tfvars", "value utf16", "comment bom"),
    (ROOT, "pool.yaml", "comment utf16", "bom"),
    (ROOT, "class.tftpl", "comment utf16", "bom"),
    (ROOT, "boot.sh", "", "comment"),
    ({"pool.yaml": POOL}, "pool.yaml", "utf32", "comment bom utf16"),
    (OVERLAY | {"pool.yaml": "kind: Service\n"}, "kustomization.yaml", "", "comment"),
]


@pytest.mark.parametrize(
    ("files", "path", "way", "is_refused"),
    [
        (files, path, way, way in refused)
        for files, path, refused, accepted in VERDICTS
        for way in f"{refused} {accepted}".split()
    ],
)
def test_the_verdict_is_the_tools_and_all_else_is_still_checked(lint, files, path, way, is_refused):
    clean = lint(files)
    report = lint({path: WAYS[way](files[path])})
    assert [one["path"] for one in report.of(RULE)] == [path] * is_refused
    others = [one["rule"] for one in report.findings if one["rule"] != RULE]
    assert (others, report.skipped) == ([one["rule"] for one in clean.findings], clean.skipped)


def test_a_file_that_terraform_only_tries_to_read_is_no_error(lint):
    main = 'resource "kubectl_manifest" "a" { yaml_body = try(file("a.yaml"), file("b.yaml")) }'
    assert lint({"main.tf": main, "a.yaml": WAYS["comment"](POOL), "b.yaml": POOL}).of(RULE) == []


def test_the_finding_points_at_the_byte(lint):
    found = lint(CHART | {"values.yaml": b"a: 1\r\nb: caf\xe9\r\n"}).one(RULE)
    assert (found["line"], found["column"], "0xE9" in found["message"]) == (2, 7, True)
