import pytest

from tests.support.boot import AL2, CUSTOM, embedded, node_config, script

RULE = "missing-unregistered-taint"
FIRING = [
    (script("/etc/eks/bootstrap.sh a", CUSTOM), "warning", "userData"),
    (
        script(
            "/etc/eks/bootstrap.sh a --kubelet-extra-args "
            "--register-with-taints=karpenter.sh/unregistered:NoSchedule",
            CUSTOM,
        ),
        "warning",
        "userData",
    ),
    (embedded("[settings.kubernetes]\napi-server = 'a'", CUSTOM), "warning", "userData"),
    (embedded(node_config("cluster: {name: a}"), CUSTOM), "warning", "userData"),
]
NEAR_MISSES = [
    embedded(
        node_config(
            "cluster: {name: a}\nkubelet: {config: {registerWithTaints: "
            "[{key: karpenter.sh/unregistered, effect: NoExecute}]}}"
        ),
        CUSTOM,
    ),
    embedded(
        "[settings.kubernetes]\napi-server = 'a'\n"
        "node-taints = {'karpenter.sh/unregistered' = 'true:NoExecute'}",
        CUSTOM,
    ),
    script('/etc/eks/bootstrap.sh a --kubelet-extra-args "$ARGS"', CUSTOM),
    script("/etc/eks/bootstrap.sh a $ARGS", CUSTOM),
    script("/opt/join", CUSTOM),
    script("/etc/eks/bootstrap.sh a", AL2),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
