import pytest

from tests.support.lifecycle import release

RULE = "controller-on-own-nodes"
OFF = "{key: karpenter.sh/nodepool, operator: DoesNotExist}"
ARM = "{key: kubernetes.io/arch, operator: In, values: [arm64]}"


def terms(*expressions):
    listed = ", ".join(f"{{matchExpressions: [{one}]}}" for one in expressions)
    required = f"requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{listed}]}}"
    return f"affinity: {{nodeAffinity: {{{required}}}}}"


@pytest.mark.parametrize(
    ("values", "reported"),
    [
        ("affinity: null", True),
        ("affinity: {nodeAffinity: null}", True),
        ("affinity: null, nodeSelector: {kubernetes.io/os: linux}", True),
        (terms(OFF, ARM), True),
        (terms("{key: role, operator: NotIn, values: [x]}"), True),
        (terms(f"{ARM}, {OFF}"), False),
        (terms("{key: role, operator: Exists}"), False),
        (terms('{key: "${KEY}", operator: Exists}'), False),
        ("affinity: {}", False),
        ("affinity: {podAntiAffinity: null}", False),
        ("affinity: null, nodeSelector: {role: system}", False),
        ('affinity: null, nodeSelector: "${SELECTOR}"', False),
    ],
)
def test_only_a_lost_affinity_is_reported(lint, values, reported):
    assert len(lint({"release.yaml": release(values=values)}).of(RULE)) == reported


def test_values_out_of_sight_may_hold_a_node_selector(lint):
    assert not lint({"release.yaml": release(values="affinity: null", partial=True)}).of(RULE)
