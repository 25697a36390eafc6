"""Paths that are gone and settings that Helm refuses, beside the look-alikes that are no error."""

import shutil

import pytest

from tests.support.expanding import expanded, releases_of
from tests.support.gitops import (
    application,
    application_set,
    flux,
    git_repository,
    helm_release,
    pool_chart,
    ttl_patch,
)
from tests.support.manifests import node_pool
from tests.support.repositories import commit
from tests.support.running import check
from tools.compare_pruning import differences

RULE = "does-not-render"
OURS = "repoURL: 'https://example.com/acme/fleet.git'"
THEIRS = "repoURL: 'https://example.com/other/platform'"
ROOT = {"root.yaml": application("repoURL: 'git@example.com:acme/fleet', path: apps", name="root")}
POOL = {"infra/compute/pool.yaml": node_pool()}
SYNC = flux("./apps", name="top") + git_repository("flux-system", "https://example.com/acme/fleet")
OWN_SOURCE = "sourceRef: {kind: GitRepository, name: flux-system}"
WEB_CHART = {"web/Chart.yaml": "name: web", "web/templates/a.yaml": "# runs on karpenter nodes"}


def app(source, name="a", url=OURS):
    return ROOT | {"apps/a.yaml": application(f"{url}, {source}", name=name)}


def from_source(source, path="./karpenter"):
    return {"apps/a.yaml": flux(path, source="second") + source, "apps/sync.yaml": SYNC}


def fleet(generator):
    source = f"{OURS}, path: 'karpenter/{{{{env}}}}'"
    return ROOT | {"apps/a.yaml": application_set(generator, "a", source)}


def helmfile(release, top=""):
    return pool_chart() | {"helmfile.yaml": f"{top}\nreleases: [{{{release}}}]"}


def terraform(body, chart="${path.module}/chart"):
    resource = f'resource "helm_release" "karpenter_pools" {{\n chart = "{chart}"\n {body}\n}}'
    return pool_chart() | {"main.tf": resource}


BY_REF = "{chart: karpenter, helm: {valueFiles: [$v/gone.yaml]}}"


def artifact(to):
    copy = f"{{from: '@repo/infra/**', to: '@artifact/{to}'}}"
    spec = "sources: [{alias: repo, kind: GitRepository, name: flux-system}]"
    generator = (
        f"kind: ArtifactGenerator\nspec: {{{spec}, artifacts: [{{name: a, copy: [{copy}]}}]}}"
    )
    user = flux("./infra/karpenter", source="a").replace("GitRepository", "ExternalArtifact")
    return {"apps/a.yaml": user, "apps/sync.yaml": SYNC, "apps/split.yaml": generator}


def inflating(file):
    return {"kustomization.yaml": f"helmCharts: [{{name: karpenter, valuesFile: {file}}}]"}


APP_OF_APPS = {
    "apps/Chart.yaml": "name: apps\nversion: 1.0.0",
    "apps/values.yaml": "path: infra/karpenter",
    "apps/templates/a.yaml": application(f"{OURS}, path: '{{{{ .Values.path }}}}'"),
}
COMMA = 'set = [{ name = "a", value = "1,5" }]'
FAILING = [
    (POOL | {"apps/a.yaml": flux("./infra/machines")}, "'./infra/machines'"),
    ({"apps/a.yaml": flux("./karpenter"), "apps/sync.yaml": SYNC}, "'./karpenter'"),
    ({"apps/a.yaml": flux("./x", ttl_patch("1h")), "apps/sync.yaml": SYNC}, "'./x'"),
    (
        from_source(git_repository("second", "ssh://git@example.com/acme/fleet.git")),
        "'./karpenter'",
    ),
    (app("path: infra/machines") | POOL, "infra/machines"),
    (app("path: charts/nodepools, helm: {releaseName: x}"), "charts/nodepools"),
    (app("path: x, helm: {valuesObject: {expireAfter: 1h}}"), "x"),
    (app("path: chart, helm: {valueFiles: [gone.yaml]}") | pool_chart(), "gone.yaml"),
    (app("path: chart, helm: {valueFiles: ['no/*.yaml']}") | pool_chart(), "'no/*.yaml'"),
    (app("path: chart, helm: {values: '- a'}") | pool_chart(), "- a"),
    (fleet("{list: {elements: [{env: a}]}}"), "karpenter/"),
    (
        ROOT
        | {
            "apps/a.yaml": application(
                "",
                f"sources: [{BY_REF}, {{{OURS}, ref: v}}]",
            )
        },
        "gone.yaml",
    ),
    (
        pool_chart("charts/compute")
        | {"hr.yaml": helm_release(f"chart: {{spec: {{chart: charts/old, {OWN_SOURCE}}}}}", "a")},
        "charts/old",
    ),
    (
        pool_chart()
        | {
            "hr.yaml": helm_release(
                f"chart: {{spec: {{chart: chart, {OWN_SOURCE}, valuesFiles: [gone.yaml]}}}}", "a"
            )
        },
        "gone.yaml",
    ),
    (helmfile("name: a, chart: ./chart, values: [gone.yaml]"), "gone.yaml"),
    (helmfile("name: nodepools, chart: ./gone"), "./gone"),
    (terraform(COMMA), "1,5"),
    (artifact("infra/"), "./infra/karpenter"),
    (inflating("gone.yaml"), "gone.yaml"),
    (ROOT | APP_OF_APPS, "infra/karpenter"),
    (terraform("", "${path.module}/gone"), "/gone"),
]
HARMLESS = [
    POOL | {"apps/a.yaml": flux("./infra/shop") + flux("./infra/compute", name="b")},
    POOL | {"apps/a.yaml": flux("./shop"), "apps/sync.yaml": SYNC},
    POOL | {"examples/a.yaml": flux("./infra/karpenter")},
    POOL | {"apps/a.yaml": flux("./infra/karpenter", source="unseen")},
    POOL | {"apps/a.yaml": flux("./infra/karpenter", "suspend: true")},
    POOL | {"apps/a.yaml": flux("./infra/karpenter/${env}")},
    POOL | {"apps/a.yaml": flux("./infra/karpenter"), ".gitignore": "karpenter/"},
    POOL | {"apps/a.yaml": flux("./infra/karpenter"), ".nodevet.yaml": "exclude: [karpenter/]"},
    POOL | {"apps/a.yaml": flux("./infra/karpenter/a"), ".gitmodules": "path = infra/karpenter"},
    from_source(git_repository("second", "https://example.com/other/platform")),
    from_source(git_repository("second", "https://example.com/acme/fleet", "ref: {tag: old}")),
    from_source(git_repository("second", "https://example.com/acme/fleet", "include: [{}]")),
    {"a.yaml": application(f"{OURS}, path: karpenter")} | POOL,
    app("path: karpenter", url=THEIRS),
    app("path: karpenter, targetRevision: v1.2.0"),
    app("path: karpenter, targetRevision: stable"),
    app("path: chart, helm: {valueFiles: [gone.yaml]}", url=THEIRS) | pool_chart(),
    app("path: chart, helm: {valueFiles: [gone.yaml]}, targetRevision: 0a1b2c3d") | pool_chart(),
    app("path: chart, helm: {valueFiles: [x.yaml], ignoreMissingValueFiles: true}") | pool_chart(),
    app("path: web, helm: {valueFiles: [gone.yaml]}") | WEB_CHART,
    app("chart: karpenter, helm: {valueFiles: [values-ha.yaml]}"),
    fleet("{clusters: {}}"),
    fleet("{clusters: {values: {a: b}}, selector: {matchLabels: {a: b}}}"),
    helmfile("name: a, chart: ./chart, values: [gone.yaml]", "missingFileHandler: Warn"),
    helmfile("name: a, chart: ./chart, values: [gone.yaml]", "hooks: [{command: make}]"),
    helmfile("name: a, chart: ./chart, values: [gone.yaml]", "bases: [unseen.yaml]"),
    helmfile("name: a, chart: ./chart, values: [gone.yaml], condition: a.enabled"),
    helmfile(
        "name: a, chart: ./chart, values: ['{{ .Environment.Name }}.yaml']", "environments: {a: {}}"
    ),
    helmfile("name: a, chart: ./chart, set: [{name: a, value: '1,5'}]"),
    helmfile("name: shop, chart: ./gone"),
    terraform(COMMA.replace("1,5", r"1\\,5")),
    terraform(f"count = length(data.a.b.c)\n {COMMA}"),
    terraform(COMMA, "./web") | WEB_CHART,
    terraform("", "./gone"),
    artifact("infra/karpenter/"),
    inflating("charts/karpenter/values-ha.yaml"),
    APP_OF_APPS,
    APP_OF_APPS | POOL | {"a.yaml": application(f"{OURS}, path: infra/compute")},
    helmfile("name: a, chart: ./chart, values: [v.yaml]") | {"Makefile": "v:\n\tenv > v.yaml"},
    app("path: karpenter, kustomize: {components: [../x], ignoreMissingComponents: true}")
    | {"karpenter/kustomization.yaml": "resources: [p.yaml]", "karpenter/p.yaml": node_pool()},
]


@pytest.mark.parametrize(("files", "place"), FAILING)
def test_what_is_certain_to_fail(lint, project, files, place):
    report = lint(files | {".nodevet.yaml": "{}"})
    (underlined,) = report.underlined(RULE)
    assert place in underlined
    assert not report.skipped
    assert not list(differences(project, most=6))


@pytest.mark.parametrize("files", HARMLESS)
def test_what_may_work_or_is_not_of_nodes(lint, files):
    assert not lint(files).of(RULE)


@pytest.mark.parametrize("arguments", [(), ("--since", "HEAD"), ("infra/machines/pool.yaml",)])
def test_a_renamed_folder(project, arguments):
    commit(project, POOL | {"apps/a.yaml": flux("./infra/compute", name="a")})
    (project / "infra/compute").rename(project / "infra/machines")
    assert "`infra/machines`" in str(check(project, *arguments).one(RULE))


@pytest.mark.parametrize("arguments", [(), ("--since", "HEAD")])
def test_a_deleted_folder(project, arguments):
    commit(project, app("path: karpenter") | {"karpenter/pool.yaml": node_pool()})
    shutil.rmtree(project / "karpenter")
    assert check(project, *arguments).places(RULE) == [("apps/a.yaml", "karpenter")]


@pytest.mark.parametrize(
    "user",
    [
        app("path: chart, helm: {releaseName: a}"),
        {"hr.yaml": helm_release(f"chart: {{spec: {{chart: chart, {OWN_SOURCE}}}}}", "a")},
    ],
)
def test_a_chart_that_lost_its_description(lint, user):
    files = {path: text for path, text in pool_chart().items() if "Chart" not in path}
    assert lint(files | user).underlined(RULE) == ["chart"]


def by_clusters(source, selector=""):
    generator = f"{{clusters: {{}}, {selector}}}"
    return {"set.yaml": application_set(generator, "a", f"{OURS}, path: chart, {source}")}


@pytest.mark.parametrize(
    ("user", "count"),
    [
        (app("path: chart"), 1),
        (app("path: chart, helm: {valueFiles: [x.yaml], ignoreMissingValueFiles: true}"), 1),
        (by_clusters(""), 1),
        (helmfile("name: a, chart: ./chart"), 1),
        (terraform(""), 1),
        (app("path: chart, targetRevision: v1.0.0"), 0),
        (app("path: chart", url=THEIRS), 0),
        (app("path: chart, helm: {valueFiles: ['https://example.com/v.yaml']}"), 0),
        (app("path: chart") | {"chart/.argocd-source-a.yaml": "helm: {values: 'ttl: 1h'}"}, 0),
        (by_clusters("", "selector: {matchLabels: {a: b}}"), 0),
        (by_clusters("helm: {valueFiles: ['/env/{{name}}.yaml']}") | {"env/a.yaml": "a: 1"}, 0),
        (helmfile("name: a, chart: ./chart, secrets: [s.yaml]"), 0),
        (terraform("count = length(data.a.b.c)"), 0),
    ],
)
def test_a_required_value_fails_only_a_release_that_is_all_in_sight(lint, user, count):
    pool = node_pool(template='expireAfter: {{ required "ttl" .Values.ttl }}')
    files = user | pool_chart(values="a: 1") | {"chart/templates/pool.yaml": pool}
    assert len(lint(files).of(RULE)) == count


@pytest.mark.parametrize(("chart", "count"), [("chart", 1), ("web", 0)])
def test_values_that_are_no_yaml(lint, chart, count):
    files = app(f"path: {chart}, helm: {{valueFiles: [/v.yaml]}}") | {"v.yaml": "a: [1\nb: 2"}
    assert len(lint(files | pool_chart() | WEB_CHART).of("yaml-syntax")) == count


def test_helmfile_joins_the_lists_of_templates(tmp_path):
    top = "templates: {a: {values: [{a: 1}]}, b: {inherit: [{template: a}], values: [{b: 1}]}}"
    release = "name: k, chart: x/karpenter, inherit: [{template: b}], values: ['v/*.yaml']"
    release += (
        ", set: [{name: b, value: ''}, {name: d, value: '{x}'}, {name: e, value: 'ref+a://b'}]"
    )
    (found,) = releases_of(expanded(tmp_path, helmfile(release, top) | {"v/c.yaml": "c: 1"}))
    assert found.values.plain() == {"a": 1, "b": 1, "c": 1, "d": "{x}", "e": None}
    assert not found.partial


@pytest.mark.parametrize(
    ("url", "branch", "errors"),
    [
        ("ssh://git@gitlab.example.com:22/acme/a/k8s/fleet.git", "live", 1),
        ("https://gitlab.example.com/acme/b/k8s/fleet", "live", 0),
        ("https://gitlab.example.com/acme/a/k8s/fleet", "rendered", 0),
    ],
)
def test_a_namesake_in_another_group_and_a_built_branch_have_other_files(lint, url, branch, errors):
    own, revision = "https://gitlab.example.com/acme/a/k8s/fleet", f"targetRevision: {branch}"
    files = {
        "root.yaml": application(f"repoURL: '{own}', path: apps, {revision}", name="root"),
        "apps/a.yaml": application(f"repoURL: '{url}', path: karpenter, {revision}", name="a"),
    }
    assert len(lint(files).of(RULE)) == errors
