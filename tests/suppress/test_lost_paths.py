"""A change takes away what held nodes, and leaves a reference to it. Only the base shows that."""

import pytest

from tests.support.diffing import change
from tests.support.gitops import application, flux, helm_release, pool_chart
from tests.support.repositories import git
from tests.support.running import check
from tests.support.samples import mortal_pool

POOL = mortal_pool()
MANIFEST = 'resource "kubectl_manifest" "it" {{\n  yaml_body = {}\n}}\n'
MODULE = {"lib/core/main.tf": MANIFEST.format(f"<<END\n{POOL}END")}
BASE = {"lib/core/kustomization.yaml": "resources: [a.yaml]", "lib/core/a.yaml": POOL}
FOLDER = {"lib/core/a.yaml": POOL}
CHART = pool_chart("lib/core")
VALUES = {"lib/core/a.yaml": "pool:\n  expireAfter: 24h\n  amiSelectorTerms: []\n"}
HERE = "repoURL: 'https://git.example.com/team/fleet.git', targetRevision: HEAD"
FLUX_CHART = "chart: lib/core, sourceRef: {kind: GitRepository, name: flux-system}"
WITH_VALUES = f"""
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {{name: it}}
    spec:
      sources:
        - {{repoURL: charts.example.com, chart: it, helm: {{valueFiles: [$own/lib/core/a.yaml]}}}}
        - {{{HERE}, ref: own}}
"""
UMBRELLA = "{{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{{name: pools, {}}}]}}"


def call(source):
    return f'module "it" {{\n  source = "{source}"\n}}\n'


# What is taken away, and what still refers to it. The fault lies in the last file.
USERS = {
    "Terraform module": (MODULE, {"prod/main.tf": call("../lib/core")}),
    "module of a module": (
        MODULE,
        {"prod/main.tf": call("../lib/all"), "lib/all/main.tf": call("../core")},
    ),
    "Terragrunt source": (
        MODULE,
        {"prod/terragrunt.hcl": 'terraform {\n  source = "../lib//core"\n}\n'},
    ),
    "Terraform template": (
        FOLDER,
        {"prod/main.tf": MANIFEST.format('templatefile("${path.module}/../lib/core/a.yaml", {})')},
    ),
    "Terraform release": (
        CHART,
        {
            "prod/main.tf": 'resource "helm_release" "it" {\n  name = "it"\n'
            '  chart = "${path.module}/../lib/core"\n}\n'
        },
    ),
    "Kustomize base": (BASE, {"prod/kustomization.yaml": "resources: [../lib/core]"}),
    "base of a base": (
        BASE,
        {
            "prod/kustomization.yaml": "resources: [../lib/all]",
            "lib/all/kustomization.yaml": "resources: [../core]",
        },
    ),
    "Kustomize resource": (FOLDER, {"lib/kustomization.yaml": "resources: [core/a.yaml]"}),
    "Flux path": (BASE, {"prod/it.yaml": flux("./lib/core", name="it")}),
    "Flux path in an overlay": (
        FOLDER,
        {
            "prod/kustomization.yaml": "resources: [it.yaml]",
            "prod/it.yaml": flux("./lib/core", name="it"),
        },
    ),
    "base under a Flux path": (
        BASE,
        {
            "prod/it.yaml": flux("./lib/all", name="it"),
            "lib/all/kustomization.yaml": "resources: [../core]",
        },
    ),
    "Flux chart": (
        CHART,
        {"prod/it.yaml": helm_release(f"chart: {{spec: {{{FLUX_CHART}}}}}", "it")},
    ),
    "Argo CD path": (FOLDER, {"prod/it.yaml": application(f"{HERE}, path: lib/core", name="it")}),
    "Argo CD chart": (
        CHART,
        {"prod/it.yaml": application(f"{HERE}, path: lib/core, helm: {{}}", name="it")},
    ),
    "Argo CD values": (VALUES, {"prod/it.yaml": WITH_VALUES}),
    "Kustomize chart": (
        CHART,
        {"kustomization.yaml": "helmGlobals: {chartHome: lib}\nhelmCharts: [{name: core}]"},
    ),
    "helmfile chart": (CHART, {"helmfile.yaml": "releases: [{name: it, chart: ./lib/core}]"}),
    "helmfile values": (
        VALUES,
        {"helmfile.yaml": "releases: [{name: it, chart: far/it, values: [lib/core/a.yaml]}]"},
    ),
    "subchart": (CHART, {"all/Chart.yaml": UMBRELLA.format("repository: 'file://../lib/core'")}),
}


def refused(project, before, after, *arguments):
    change(project, before, after)
    git(project, "add", "--all")
    return [one["path"] for one in check(project, *arguments).of("does-not-render")]


@pytest.mark.parametrize("gate", [["--since", "HEAD"], ["--hook"]], ids=" ".join)
@pytest.mark.parametrize("user", USERS)
def test_a_reference_to_deleted_nodes_does_not_render(project, user, gate):
    lost, rest = USERS[user]
    assert refused(project, lost | rest, dict.fromkeys(lost), *gate) == [[*rest][-1]]


@pytest.mark.parametrize("user", USERS)
def test_a_reference_to_moved_nodes_does_not_render(project, user):
    lost, rest = USERS[user]
    moved = {path.replace("lib/core", "old/x/y"): text for path, text in lost.items()}
    after = dict.fromkeys(lost) | moved
    assert refused(project, lost | rest, after, "--since", "HEAD") == [[*rest][-1]]


@pytest.mark.parametrize("user", ["Terraform module", "Terragrunt source", "Kustomize base"])
def test_a_misspelt_reference_to_nodes_does_not_render(project, user):
    nodes, rest = USERS[user]
    after = {path: text.replace("core", "kern") for path, text in rest.items()}
    assert refused(project, nodes | rest, after, "--since", "HEAD", "prod") == [*rest]


@pytest.mark.parametrize("user", ["Terraform module", "Kustomize base", "Flux path"])
def test_nodes_may_go_with_their_reference(project, user):
    lost, rest = USERS[user]
    assert refused(project, lost | rest, dict.fromkeys(lost | rest), "--since", "HEAD") == []


def test_nodes_may_move_to_another_repository(project):
    lost, rest = USERS["Argo CD path"]
    after = {path: text.replace("fleet", "nodes") for path, text in rest.items()}
    assert refused(project, lost | rest, dict.fromkeys(lost) | after, "--since", "HEAD") == []


def test_another_application_in_the_same_file_is_not_judged(project):
    both = flux("./lib/core", name="it") + flux("./apps/shop", name="shop")
    shop = {"apps/shop/a.yaml": "{apiVersion: v1, kind: Service, metadata: {name: shop}}"}
    after = dict.fromkeys(shop | BASE) | {"prod/it.yaml": flux("./apps/shop", name="shop")}
    assert refused(project, BASE | shop | {"prod/it.yaml": both}, after, "--since", "HEAD") == []
