"""A stated Karpenter may accept what the newest bundled CRDs refuse."""

import pytest

from tests.support.manifests import node_class, node_pool

RULE = "schema-violation"


@pytest.mark.parametrize(
    ("document", "severity"),
    [
        (node_class(spec="kubelet: {maxPods: 'vcpus * 8'}"), "note"),
        (node_class(ami="alias: flatcar@latest"), "note"),
        (node_class(ami="catalogue: golden", family="Custom"), "note"),
        (node_class(spec="instanceStorePolicy: Mount"), "note"),
        (node_pool(requirements="- {key: karpenter.k8s.aws/warmth, operator: Exists}"), "note"),
        (node_pool(template="expireAfter: 30d"), "warning"),
        (node_pool(spec="limits: [cpu]"), "error"),
        (node_pool(requirements="- {key: team}"), "error"),
        (node_pool(requirements="- {key: team, operator: In, values: []}"), "error"),
        (node_pool("Web"), "error"),
    ],
)
def test_only_what_no_release_would_accept_stays_an_error(lint, document, severity):
    files = {"a.yaml": document}
    assert lint(files, "--karpenter-version", "1.14").severities(RULE) == ["error"]
    assert lint(files, "--karpenter-version", "1.99").severities(RULE) == [severity]
