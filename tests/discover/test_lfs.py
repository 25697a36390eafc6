"""A Git LFS pointer stands for content that is unknown."""

from hashlib import sha256

import pytest

from tests.support.manifests import node_class, node_pool
from tests.support.samples import TTL


def pointer(content="a"):
    digest = sha256(content.encode()).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(content)}\n"


GROUP = """
    resource "aws_launch_template" "n" { user_data = filebase64("boot.dat") }
    resource "aws_eks_node_group" "n" {
      ami_type = "CUSTOM"
      launch_template { id = aws_launch_template.n.id }
    }
    """
ROOT = """
    variable "life" { default = "Never" }
    resource "kubernetes_manifest" "a" {
      manifest = {
        apiVersion = "karpenter.sh/v1", kind = "NodePool", metadata = { name = "a" }
        spec = { template = { spec = { expireAfter = var.life } } }
      }
    }
    """
CHART = {"Chart.yaml": "name: c\nversion: 1.0.0", "templates/a.yaml": node_pool("a")}
AROUND = {
    "boot.dat": {"main.tf": GROUP},
    "user-data.sh": {},
    "things.json": {"kustomization.yaml": "resources: [things.json]"},
    "things.dat": {
        "kustomization.yaml": "resources: [things.dat, a.yaml]",
        "a.yaml": node_pool("a"),
    },
    "values.yaml": CHART,
    "charts/nodes-1.0.0.tgz": CHART,
    "terraform.tfvars": {"main.tf": ROOT},
    "main.tf.json": {},
    "anything.yml": {},
    "nodepools.json": {},
}


@pytest.mark.parametrize("exhaustive", ["", "1"])
@pytest.mark.parametrize(("path", "others"), AROUND.items(), ids=AROUND)
def test_a_pointer_for_an_input_is_listed(lint, monkeypatch, path, others, exhaustive):
    monkeypatch.setenv("NODEVET_EXHAUSTIVE", exhaustive)
    files = others | {path: pointer(), ".nodevet.yaml": ""}
    for report in (lint(files), lint(files, path)):
        assert any(
            one["path"] == path and "git lfs pull" in one["reason"] for one in report.skipped
        )
        assert "warning" not in report.severities(TTL)
        assert path not in {one["path"] for one in report.findings}


@pytest.mark.parametrize("exhaustive", ["", "1"])
def test_pointers_for_unrelated_data_make_no_noise(lint, monkeypatch, exhaustive):
    monkeypatch.setenv("NODEVET_EXHAUSTIVE", exhaustive)
    paths = [
        "data/a.json",
        "a.txt",
        "weights",
        "a.png",
        "karpenter/a.png",
        "a.tgz",
        "b.sh",
        "c.json",
    ]
    generator = "resources: [a.yaml]\nconfigMapGenerator: [{name: c, files: [c.json]}]"
    files = {"a.yaml": node_pool("a"), "kustomization.yaml": generator}
    assert lint(dict.fromkeys(paths, pointer()) | files).skipped == []


def test_a_pointer_that_is_named_says_so(lint):
    (skip,) = lint({"a.json": pointer()}, "a.json").skipped
    assert "LFS" in skip["reason"]


def test_a_pointer_may_hold_the_class_of_a_pool(lint):
    files = {"pool.yaml": node_pool("a"), "other.yaml": node_class("other")}
    assert lint(files).of("dangling-nodeclass-ref")
    assert not lint({"more.yaml": pointer()}).of("dangling-nodeclass-ref")


def test_text_that_quotes_a_pointer_is_text(lint):
    report = lint({"user-data.sh": f"{pointer()}yum update -y\n/etc/eks/bootstrap.sh a\n"})
    assert report.of("unpinned-package-upgrade")
    assert report.skipped == []
