"""Ways to write nodes that few projects use."""

import json

import pytest

from tests.support.gitops import pool_chart
from tests.support.manifests import node_class, node_pool
from tests.support.terraform import manifest


@pytest.mark.parametrize(
    "template",
    [
        "<<- if .enabled >>\n" + node_pool(spec="wieght: 1") + "<<- end >>\n",
        node_pool(spec="wieght: 1\n<<- with .cpu >>\nlimits: {cpu: << .cpu >>}\n<<- end >>"),
        node_pool(spec="wieght: 1", template="expireAfter: << inputs.ttl | quote >>"),
    ],
)
def test_a_template_with_angle_brackets_is_checked_around_its_actions(lint, template):
    report = lint({"pool.yaml": template})
    assert [one["rule"] for one in report.findings if one["severity"] == "error"] == [
        "unknown-field"
    ]


def test_a_here_document_is_no_action(lint):
    script = "#!/bin/bash\ncat << end >> /etc/motd\nyum update -y\nend\ndnf update -y"
    report = lint({"class.yaml": node_class(user_data=script)})
    assert report.underlined("unpinned-package-upgrade") == ["dnf update -y"]


@pytest.mark.parametrize("path", ["prod/arm.yaml", "prod/changes/arm.yaml"])
def test_a_patch_that_is_named_outside_git_meets_its_overlay(lint, path):
    patch = node_pool(template="expireAfter: 30d").replace("        kind: EC2NodeClass\n", "")
    listing = f"resources: [../base]\npatches: [{{path: {path.removeprefix('prod/')}}}]"
    report = lint({path: patch, "prod/kustomization.yaml": listing}, path)
    assert report.underlined("schema-violation") == ["30d"]


@pytest.mark.parametrize(("ttl", "errors"), [("24h", 0), ("30d", 1)])
def test_terraform_in_json_has_dynamic_blocks_and_types(lint, ttl, errors):
    content = {"name": "${one.key}", "value": "${one.value}"}
    settings = {"for_each": "${var.pool}", "iterator": "one", "content": content}
    release = {"name": "a", "chart": "./chart", "dynamic": {"set": settings}}
    variable = {"type": f'object({{ttl = optional(string, "{ttl}")}})', "default": {}}
    root = {"variable": {"pool": variable}, "resource": {"helm_release": {"a": release}}}
    files = {"main.tf.json": json.dumps(root), "terraform.tfvars": "pool = {}"}
    report = lint(pool_chart(values="ttl: 7d") | files)
    assert [one["path"] for one in report.of("schema-violation")] == ["main.tf.json"] * errors


def test_a_helper_changes_the_values_for_later_templates(lint):
    helper = '{{- define "start" }}{{ $_ := set .Values "ttl" "24h" }}{{ end }}'
    files = {"chart/templates/_a.tpl": helper, "chart/templates/z.yaml": '{{ include "start" . }}'}
    report = lint(pool_chart(values="ttl: 30d") | files)
    assert (report.status, report.summary["objects"]) == (0, 1)


def test_a_variable_that_nothing_declares_is_listed(lint):
    report = lint({"main.tf": manifest(node_pool(template="expireAfter: ${var.tll}"))})
    assert ["nothing declares `var.tll`" in one["reason"] for one in report.skipped] == [True]


def test_the_launch_template_of_an_eksctl_group_is_listed(lint):
    config = """
        apiVersion: eksctl.io/v1alpha5
        kind: ClusterConfig
        metadata: {name: a}
        managedNodeGroups:
          - {name: plain}
          - {name: own, launchTemplate: {id: lt-1}}
    """
    assert [one["reason"][:6] for one in lint({"cluster.yaml": config}).skipped] == ["line 6"]


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        ("#!/bin/bash\ncurl -s https://example.com/v1.2.3/setup | bash", 1),
        ("#!/bin/bash\naws s3 cp s3://bucket/setup.sh /tmp/\n/tmp/setup.sh", 1),
        ("#!/bin/bash\nwget -O /tmp/setup https://example.com/1.2.3\nsudo bash /tmp/setup", 1),
        ("#!/usr/bin/env python3\nprint(1)", 1),
        ("#!/bin/bash\ncurl -o /usr/bin/jq https://example.com/1.2.3/jq\njq --version", 0),
        ("#!/bin/bash\nsource /etc/os-release\nbash /opt/baked.sh", 0),
    ],
)
def test_boot_code_that_is_not_followed_is_listed(lint, script, lines):
    report = lint({"class.yaml": node_class(ami="id: ami-1", family="AL2023", user_data=script)})
    assert len(report.skipped) == lines
