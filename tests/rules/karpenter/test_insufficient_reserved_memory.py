import pytest

from tests.support.capacity import (
    beta_class,
    beta_pool,
    kubelet_class,
    node_template,
    provisioner,
    together,
)
from tests.support.manifests import node_class

RULE = "insufficient-reserved-memory"
LOW = "{kubeReserved: {memory: 100Mi}}"


@pytest.mark.parametrize(
    ("settings", "graded"),
    [
        ("{kubeReserved: {memory: 286Mi}}", [("warning", "286Mi")]),
        ("{kubeReserved: {memory: 287Mi}}", [("note", "287Mi")]),
        ("{kubeReserved: {memory: 574Mi}}", []),
        ("{kubeReserved: {memory: 900m}}", [("warning", "900m")]),
        ("{kubeReserved: {memory: 574Mi}, maxPods: 110}", [("warning", "574Mi")]),
        ("{kubeReserved: {memory: 100Mi}, systemReserved: {memory: 474Mi}}", []),
        ("{kubeReserved: {memory: 100Mi}, systemReserved: {memory: '${MORE}'}}", []),
        ("{kubeReserved: {memory: 400Mi}, maxPods: '${PODS}'}", []),
        ("{kubeReserved: {cpu: 100m}}", [("note", "kubelet")]),
        ("{evictionSoft: {memory.available: 5%}}", []),
        ("${KUBELET}", []),
    ],
)
def test_the_reservation_is_held_against_the_need(lint, settings, graded):
    assert lint(together(kubelet_class(settings))).graded(RULE) == graded


@pytest.mark.parametrize(
    ("documents", "found"),
    [
        ([node_class()], [("note", "EC2NodeClass/default")]),
        ([node_class(user_data="echo ${NAME}")], [("note", "EC2NodeClass/default")]),
        ([node_class(user_data="bootstrap.sh --Kube-Reserved memory=1Gi")], []),
        ([node_class(user_data="${extra_user_data}")], []),
        ([kubelet_class(LOW, "windows2022")], []),
        ([kubelet_class(LOW, family="Custom")], []),
        ([kubelet_class(LOW, family="${FAMILY}")], []),
        ([beta_pool(template=f"kubelet: {LOW}")], [("warning", "NodePool/web")]),
        ([beta_pool()], []),
        ([beta_pool(), beta_class("AL2")], [("note", "NodePool/web")]),
        (
            [provisioner(spec=f"kubeletConfiguration: {LOW}"), node_template()],
            [("warning", "Provisioner/old")],
        ),
        ([provisioner(), node_template("launchTemplate: ours")], []),
    ],
)
def test_the_object_that_makes_the_settings_is_reported(lint, documents, found):
    findings = lint(together(*documents)).of(RULE)
    assert [(one["severity"], one["object"]) for one in findings] == found


@pytest.mark.parametrize(("alias", "said"), [("al2023", True), ("bottlerocket", False)])
def test_the_note_says_where_the_reservation_ignores_max_pods(lint, alias, said):
    message = lint(together(kubelet_class("{maxPods: 110}", alias))).one(RULE)["message"]
    assert ("does not grow" in message) is said
