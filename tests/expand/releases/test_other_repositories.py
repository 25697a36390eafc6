"""A path or a value that may be another repository's causes no error."""

import pytest

from tests.support.gitops import application, flux, helm_release, pool_chart, ttl_patch
from tests.support.manifests import node_pool

REQUIRING = pool_chart(values="other: 1") | {
    "chart/templates/pool.yaml": node_pool(template='expireAfter: {{ required "ttl" .Values.ttl }}')
}
OURS, THEIRS = (f"repoURL: https://example.com/{owner}/fleet" for owner in ("acme", "vendor"))


def release(source="flux-system"):
    reference = f"sourceRef: {{kind: GitRepository, name: {source}}}"
    return helm_release(f"chart: {{spec: {{chart: ./chart, {reference}}}}}", "pools")


@pytest.mark.parametrize(
    "files",
    [
        {"apps/base/release.yaml": release()},
        {"apps/release.yaml": release("unseen")},
        {"apps/release.yaml": application(f"{OURS}, path: chart, targetRevision: legacy")},
        {
            "apps/release.yaml": release(),
            "clusters/apps.yaml": flux("./${folder}", ttl_patch("1h", "kind: HelmRelease")),
        },
        {
            "apps/release.yaml": release(),
            "apps/kustomization.yaml": "resources: [release.yaml]\n"
            "components: ['https://example.com/acme/shared//sizes']",
        },
    ],
    ids=["base", "unseen source", "other branch", "computed path", "remote component"],
)
def test_a_required_value_that_may_come_from_elsewhere_is_listed(lint, files):
    report = lint(REQUIRING | files)
    assert report.of("does-not-render") == []
    assert len(report.skipped) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"apps/release.yaml": release()},
        {"apps/base/release.yaml": release(), "clusters/apps.yaml": flux("./apps/base")},
        {"apps/release.yaml": application(f"{OURS}, path: chart")},
    ],
    ids=["loose", "applied base", "application"],
)
def test_a_required_value_that_nothing_can_give_is_an_error(lint, files):
    assert lint(REQUIRING | files).severities("does-not-render") == ["error"]


@pytest.mark.parametrize(
    "theirs",
    [
        "path: chart, helm: {valuesObject: {ttl: 30d}}",
        f"path: nodes, kustomize: {{{ttl_patch('30d')}}}",
    ],
)
@pytest.mark.parametrize(("rival", "severity"), [(OURS, "note"), (THEIRS, "error")])
def test_what_one_of_two_likely_repositories_sets_is_a_note(lint, theirs, rival, severity):
    apps = application(f"{THEIRS}, {theirs}") + application(f"{rival}, path: chart", name="b")
    nodes = {"nodes/pool.yaml": node_pool(), "nodes/kustomization.yaml": "resources: [pool.yaml]"}
    report = lint(pool_chart() | nodes | {"apps.yaml": apps})
    assert report.graded("schema-violation") == [(severity, "30d")]
