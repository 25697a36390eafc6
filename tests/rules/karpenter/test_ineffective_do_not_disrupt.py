import pytest

from tests.support.lifecycle import manifest, pool_patch, provisioner, release, workload
from tests.support.manifests import node_pool

RULE = "ineffective-do-not-disrupt"
KEY = "karpenter.sh/do-not-disrupt"
OLD = 'annotations: {karpenter.sh/do-not-evict: "true"}'


def mark(value='"true"', holder="annotations"):
    return f"{holder}: {{{KEY}: {value}}}"


CRON_JOB = (
    f"{{jobTemplate: {{metadata: {{{mark()}}}, spec: {{template: {{spec: {{containers: []}}}}}}}}}}"
)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (workload(pod_metadata=OLD), ["karpenter.sh/do-not-evict"]),
        (workload(metadata=mark()), [KEY]),
        (workload(pod_metadata=mark(holder="labels")), [KEY]),
        (manifest("batch/v1", "CronJob", "job", CRON_JOB), [KEY]),
        (workload(pod_metadata=mark("2d")), ["2d"]),
        (workload(pod_metadata=mark("0s")), ["0s"]),
        (workload(pod_metadata=mark("true")), ["true"]),
        (node_pool().replace("name: web", f"name: web\n  {mark()}"), [KEY]),
        (pool_patch(f"{{template: {{metadata: {{{mark('1h')}}}}}}}"), ["1h"]),
        (workload(pod_metadata=mark("1h30m")), []),
        (workload(pod_metadata=mark('"${KEEP}"')), []),
        (workload(metadata=mark('"false"')), []),
        (workload(metadata=mark(), pod_metadata=mark()), []),
        (manifest("v1", "Pod", "pod", "{containers: []}", mark()), []),
        (manifest("apps/v1", "Deployment", "patch", "{}", mark()), []),
    ],
)
def test_a_mark_that_karpenter_does_not_read_is_reported(lint, written, expected):
    assert lint({"app.yaml": written}).underlined(RULE) == expected


@pytest.mark.parametrize(
    ("pod_metadata", "karpenter", "reported"),
    [
        (OLD, "0.37.0", False),
        (OLD, "1.0.0", True),
        (mark("1h"), "1.11.3", True),
        (mark("1h"), "1.12.0", False),
    ],
)
def test_a_given_or_pinned_version_decides(lint, pod_metadata, karpenter, reported):
    given = lint(
        {"app.yaml": workload(pod_metadata=pod_metadata)}, "--karpenter-version", karpenter
    )
    pinned = lint({"system/release.yaml": release(version=karpenter)})
    assert len(given.of(RULE)) == len(pinned.of(RULE)) == reported


def test_the_old_annotation_works_where_all_pools_are_provisioners(lint):
    assert not lint({"app.yaml": workload(pod_metadata=OLD), "pool.yaml": provisioner()}).of(RULE)


def test_an_overlay_may_add_the_annotation(lint):
    overlay = f'resources: [app.yaml]\ncommonAnnotations: {{{KEY}: "true"}}\n'
    assert not lint({"app.yaml": workload(metadata=mark()), "kustomization.yaml": overlay}).of(RULE)
