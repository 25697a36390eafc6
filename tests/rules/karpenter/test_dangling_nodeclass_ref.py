import pytest

from tests.support.lifecycle import auto_mode_pool, provisioner, scan_of
from tests.support.manifests import node_class, node_pool

RULE = "dangling-nodeclass-ref"
TYPO = {"a/class.yaml": node_class("workers"), "a/pool.yaml": node_pool(ref="wrokers")}


def test_a_typo_gets_the_nearest_name(lint):
    report = lint(TYPO)
    assert report.graded(RULE) == [("warning", "wrokers")]
    assert report.one(RULE)["help"] == "Change the name to `workers`."


@pytest.mark.parametrize(
    "more",
    [
        {"b/class.yaml": node_class("wrokers")},
        {"a/other.yaml": node_class("${NAME}-gpu")},
        {"b/class.yaml.tpl": node_class("${name}")},
        {"b/class.yaml.tpl": node_class("w${name}s")},
        {"a/broken.yaml": node_class("wrokers") + "  tags: [\n"},
        {"a/class.yaml": ""},
        {"a/pool.yaml": node_pool(ref="${CLASS}")},
        {"a/pool.yaml": auto_mode_pool()},
        {"a/pool.yaml": provisioner()},
    ],
)
def test_a_class_that_may_be_out_of_sight_is_not_missed(lint, more):
    assert not lint(TYPO | more).of(RULE)


def test_a_template_that_cannot_make_the_name_is_no_excuse(lint):
    assert lint(TYPO | {"b/class.yaml.tpl": node_class("${name}-gpu")}).of(RULE)


@pytest.mark.parametrize(
    ("group", "kind", "underlined"),
    [
        ("karpenter.k8s.aws", "Ec2NodeClass", ["Ec2NodeClass"]),
        ("karpenter.k8s.aws", "NodeClass", ["NodeClass"]),
        ("eks.amazonaws.com", "EC2NodeClass", ["eks.amazonaws.com"]),
        ("karpenter.sh", "NodeClass", ["karpenter.sh"]),
        ("karpenter.azure.com", "AKSNodeClass", []),
        ("${GROUP}", "EC2NodeClass", []),
    ],
)
def test_a_near_miss_of_group_and_kind_is_an_error(lint, group, kind, underlined):
    pool = node_pool().replace("karpenter.k8s.aws", group).replace("EC2NodeClass", kind)
    assert lint({"pool.yaml": pool}).graded(RULE) == [("error", text) for text in underlined]


@pytest.mark.parametrize(("beside", "found"), [("other", True), ("${NAME}", False)])
def test_the_only_class_elsewhere_is_used_unless_a_nearer_one_may_be_meant(project, beside, found):
    files = {"a/pool.yaml": node_pool(), "a/x.yaml": node_class(beside), "b/x.yaml": node_class()}
    assert (scan_of(project, files).pools[0].node_class is not None) is found


@pytest.mark.parametrize(
    ("path", "reported"), [("b/class.yaml", True), ("b/class.yaml.tpl", False)]
)
def test_a_kustomization_counts_only_classes_that_it_could_not_have_listed(lint, path, reported):
    listing = {"a/kustomization.yaml": "resources: [class.yaml, pool.yaml]"}
    assert len(lint(TYPO | listing | {path: node_class("wrokers")}).of(RULE)) == reported
