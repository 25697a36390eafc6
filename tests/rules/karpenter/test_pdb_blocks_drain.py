import pytest

from tests.support.lifecycle import auto_mode_pool, manifest, workload
from tests.support.manifests import node_pool

RULE = "pdb-blocks-drain"
POOL = {"nodes/pool.yaml": node_pool()}


def budget(limit, labels="app: app", metadata=""):
    spec = f"{{{limit}, selector: {{matchLabels: {{{labels}}}}}}}"
    return manifest("policy/v1", "PodDisruptionBudget", "app", spec, metadata)


def autoscaler(target):
    return manifest(
        "keda.sh/v1alpha1", "ScaledObject", "app", f"{{scaleTargetRef: {{name: {target}}}}}"
    )


PATCH = manifest("policy/v1", "PodDisruptionBudget", "app", "{maxUnavailable: 0}")
BASE = {
    "base/pdb.yaml": budget("maxUnavailable: 0"),
    "base/kustomization.yaml": "resources: [pdb.yaml]",
}
JSON_PATCH = "- {op: replace, path: /spec/maxUnavailable, value: 1}"
BY_FILE = "patches: [{path: patch.yaml, target: {kind: PodDisruptionBudget}}]"
SINGLE = {
    "a/pdb.yaml": budget("minAvailable: 1", metadata="namespace: shop"),
    "a/app.yaml": workload(),
}


@pytest.mark.parametrize(
    ("limit", "severities"),
    [
        ("maxUnavailable: 0", ["warning"]),
        ("maxUnavailable: 0%", ["warning"]),
        ("minAvailable: 100%", ["warning"]),
        ("maxUnavailable: 1", []),
        ("maxUnavailable: false", []),
        ('maxUnavailable: "${N}"', []),
        ("minAvailable: 0", []),
    ],
)
def test_a_budget_that_allows_nothing(lint, limit, severities):
    assert lint(POOL | {"pdb.yaml": budget(limit)}).severities(RULE) == severities


@pytest.mark.parametrize(
    ("pool", "severities"),
    [
        ("", []),
        (auto_mode_pool(), ["note"]),
        (node_pool(template="terminationGracePeriod: 1h"), ["note"]),
    ],
)
def test_the_pools_set_the_severity(lint, pool, severities):
    report = lint({"pool.yaml": pool, "pdb.yaml": budget("maxUnavailable: 0")})
    assert report.severities(RULE) == severities


@pytest.mark.parametrize(
    ("more", "severities"),
    [
        ({}, ["note"]),
        ({"b/scaler.yaml": autoscaler("other")}, ["note"]),
        ({"b/scaler.yaml": autoscaler("app")}, []),
        ({"a/app.yaml": workload(replicas=2)}, []),
        ({"a/app.yaml": workload(replicas=0)}, []),
        ({"a/app.yaml": workload(metadata="namespace: other")}, []),
        ({"a/canary.yaml": workload("canary", pod_metadata="labels: {app: app}")}, []),
    ],
)
def test_too_few_replicas_for_the_budget(lint, more, severities):
    assert lint(POOL | SINGLE | more).severities(RULE) == severities


def overlay(more="", patch=JSON_PATCH):
    return {"prod/kustomization.yaml": f"resources: [../base]\n{more}", "prod/patch.yaml": patch}


FLUX = manifest(
    "kustomize.toolkit.fluxcd.io/v1",
    "Kustomization",
    "apps",
    f'{{path: ./base, patches: [{{patch: "{JSON_PATCH}", target: {{name: app}}}}]}}',
)
REMOTE = "resources: [https://example.com/apps]\npatches: [{path: patch.yaml}]"


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        (BASE | overlay(), ["base/pdb.yaml"]),
        (BASE | overlay(BY_FILE), []),
        (
            BASE | overlay(BY_FILE) | {"dev/kustomization.yaml": "resources: [../base]"},
            ["base/pdb.yaml"],
        ),
        (
            BASE | overlay(BY_FILE, PATCH) | {"base/pdb.yaml": budget("maxUnavailable: 1")},
            ["prod/patch.yaml"],
        ),
        (BASE | {"flux.yaml": FLUX}, []),
        ({"prod/patch.yaml": PATCH}, []),
        ({"prod/patch.yaml": PATCH, "prod/kustomization.yaml": REMOTE}, ["prod/patch.yaml"]),
    ],
)
def test_only_what_is_deployed_counts(lint, files, paths):
    assert [finding["path"] for finding in lint(POOL | files).of(RULE)] == paths


@pytest.mark.parametrize(
    ("more", "severities"),
    [
        ("namePrefix: prod-\ncommonLabels: {stage: production}", ["note"]),
        ("replicas: [{name: app, count: 3}]", []),
        ("  - scaler.yaml\nnamePrefix: prod-", []),
    ],
)
def test_replicas_are_counted_as_an_overlay_builds_them(lint, more, severities):
    files = {
        "a/kustomization.yaml": "resources: [app.yaml, pdb.yaml]",
        "prod/kustomization.yaml": f"resources:\n  - ../a\n{more}",
        "prod/scaler.yaml": autoscaler("app") if "scaler" in more else "",
    }
    assert lint(POOL | SINGLE | files).severities(RULE) == severities


def test_a_chart_template_that_is_switched_off_is_not_read_as_a_manifest(lint):
    chart = {
        "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
        "app/values.yaml": "strict: false\n",
        "app/templates/pdb.yaml": "{{ if .Values.strict }}\n"
        + budget("maxUnavailable: 0")
        + "{{ end }}\n",
    }
    assert not lint(POOL | chart).of(RULE)
