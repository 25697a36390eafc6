import pytest

from tests.support.boot import CUSTOM, embedded, mime, node_config, script, writes

RULE = "invalid-nodeconfig"
FIRING = [
    (embedded(node_config("kubelet: {flags: [1]}")), "error", "1"),
    (
        embedded(node_config("cluster: {certificateAuthority: not base64}")),
        "error",
        "certificateAuthority",
    ),
    (embedded(mime(("application/node.eks.aws", ""))), "error", "application/node.eks.aws"),
    (embedded(node_config("cluster: {name: a}"), CUSTOM), "error", "cluster"),
    (embedded(node_config("kubelet: {maxPods: 1}")), "warning", "maxPods"),
    (embedded(node_config("{}") + "---\nkind: NodeConfig"), "warning", "kind: NodeConfig"),
    (script(writes("/etc/eks/nodeadm.d/a.yaml", node_config("Kubelet: {}"))), "warning", "Kubelet"),
    ({"node.yaml": node_config("featureGates: {FastImagePull: 'yes'}")}, "error", "FastImagePull"),
]
NEAR_MISSES = [
    {"node.yaml": node_config("cluster: {region: a}\nhybrid: {ssm: {activationId: b}}")},
    embedded("---\n" + node_config("instance: {localStorage: {strategy: raid0}}\nkubelet:")),
    embedded(node_config("cluster: {certificateAuthority: <ca>, enableOutpost: '${X}'}")),
    {"node.yaml": node_config("cluster: {name: a}")},
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


@pytest.mark.parametrize(
    ("release", "found"), [("v20250915", ("warning", "environment")), ("v20251007", ("error", "A"))]
)
def test_an_older_nodeadm_ignores_a_newer_field(lint, release, found):
    config = node_config("instance: {environment: {default: {A: 4}}}")
    assert lint(embedded(config, f"al2023@{release}")).graded(RULE) == [found]
