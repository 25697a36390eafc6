"""However a path is written, the file that it names is within the target's bound."""

import pytest

from tests.support import gitops
from tests.support.manifests import node_pool
from tests.support.repositories import commit
from tests.support.running import check
from tools.compare_pruning import differences

NEVER = "ttl: Never"
CHART = {
    "my charts/np/Chart.yaml": "apiVersion: v2\nname: np\nversion: 1.0.0",
    "my charts/np/values.yaml": "ttl: 24h",
    "my charts/np/templates/p.yaml": node_pool(template="expireAfter: {{ .Values.ttl }}"),
}
BASE = {
    "my base/kustomization.yaml": "resources: [p.yaml]",
    "my base/p.yaml": node_pool(template="expireAfter: 24h"),
}
OVERLAY = {
    "o/kustomization.yaml": "resources: ['../my base']\npatches: [{path: my p.yaml}]",
    "o/my p.yaml": node_pool(template="expireAfter: Never"),
}
TEMPLATE = {"my files/p.yaml": node_pool(template="expireAfter: ${t}")}
FROM_GIT = "chart: my charts/np, sourceRef: {kind: GitRepository, name: a}"


def application(path, helm=f"values: '{NEVER}'"):
    head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n"
    return CHART | {"a/a.yaml": f"{head}spec:\n  source:\n    path: {path}\n    helm: {{{helm}}}"}


def manifest(path, value='"Never"'):
    body = f"yaml_body = templatefile({path}, {{ t = {value} }})"
    return f'resource "kubectl_manifest" "a" {{\n  {body}\n}}\n'


REPLACEMENT = (
    "{source: {kind: ConfigMap, fieldPath: data.at}, "
    "targets: [{select: {kind: Application}, fieldPaths: [spec.source.path]}]}"
)

PROJECTS = {
    "a path that a replacement writes": application("elsewhere")
    | {
        "a/c.yaml": gitops.config_map("c", "at: my charts/np"),
        "a/kustomization.yaml": f"resources: [a.yaml, c.yaml]\nreplacements: [{REPLACEMENT}]",
    },
    "an excluded installer that is listed": application(
        "my charts/np", "valueFiles: [../../v.yaml]"
    )
    | {
        "v.yaml": NEVER,
        "k/kustomization.yaml": "resources: [../a/a.yaml]",
        ".nodevet.yaml": "exclude: [a]",
    },
    "spaces in a kustomization": BASE | OVERLAY,
    "spaces in values files": application("my charts/np", "valueFiles: [/my env/a b.yaml]")
    | {"my env/a b.yaml": NEVER},
    "spaces in a dependency": CHART
    | {
        "u/Chart.yaml": "apiVersion: v2\nname: u\nversion: 1.0.0\n"
        "dependencies: [{name: np, version: 1.0.0, repository: 'file://../my charts/np'}]",
        "u/values.yaml": f"np: {{{NEVER}}}",
    },
    "spaces in a local": TEMPLATE
    | {"r/main.tf": 'locals {\n  f = "../my files/p.yaml"\n}\n' + manifest("local.f")},
    "spaces in a Terragrunt source": TEMPLATE
    | {
        "my files/main.tf": 'variable "t" {}\n' + manifest('"p.yaml"', "var.t"),
        "a/terragrunt.hcl": 'terraform {\n  source = "../my files"\n}\ninputs = { t = "Never" }\n',
    },
    "format": TEMPLATE
    | {"r/main.tf": manifest('format("%s/../my files/%s.yaml", path.module, "p")')},
    "folded path": application(">-\n      my charts/np"),
    "anchored path": application("&chart my charts/np"),
    "values without a suffix": application("my charts/np", "valueFiles: [../../env/live]")
    | {"env/live": NEVER},
    "values of a computed chart": CHART
    | {
        "env/live.yaml": NEVER,
        "a/a.yaml": gitops.application_set(
            "{list: {elements: [{c: np}]}}",
            "a",
            "path: 'my charts/{{c}}', helm: {valueFiles: [../../env/live.yaml]}",
        ),
    },
    "flow style": CHART
    | {
        "a/a.yaml": gitops.helm_release(
            f"chart: {{spec: {{{FROM_GIT}}}}}, values: {{{NEVER}}}", "a"
        )
    },
    "chartRef": CHART
    | {
        "a/a.yaml": gitops.helm_release(
            f"chartRef: {{kind: HelmChart, name: c}}, values: {{{NEVER}}}", "a"
        ),
        "s/c.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmChart\n"
        f"metadata: {{name: c}}\nspec: {{{FROM_GIT}}}",
    },
    "patched path": TEMPLATE
    | {
        "o/k.yaml": gitops.flux("./other", "postBuild: {substitute: {t: Never}}", "a"),
        "o/kustomization.yaml": "resources: [k.yaml]\npatches: [{path: p.yaml, target: {name: a}}]",
        "o/p.yaml": "- {op: replace, path: /spec/path, value: ./my files}",
    },
    "excluded base": BASE | OVERLAY | {".nodevet.yaml": "exclude: [my base]"},
    "excluded chart": application("my charts/np") | {".nodevet.yaml": "exclude: [my charts]"},
    "unusual suffix": {
        "a/kustomization.yaml": "resources: [p.pool]",
        "a/p.pool": node_pool(template="expireAfter: Never"),
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_reference_is_followed_whatever_is_pruned(project, name):
    commit(project, PROJECTS[name])
    assert "missing-node-ttl" in [one["rule"] for one in check(project).findings]
    assert list(differences(project)) == []


def test_a_link_that_leads_elsewhere_counts_as_a_change(project):
    pools = {
        "old/p.yaml": node_pool("old", template="expireAfter: 24h"),
        "new/p.yaml": node_pool("new", template="expireAfter: 24h"),
        "o/kustomization.yaml": "resources: [../now/p.yaml]\n"
        + gitops.ttl_patch("Never", "name: new"),
    }
    (link := project / "now").symlink_to("old")
    commit(project, pools)
    link.unlink()
    link.symlink_to("new")
    assert "missing-node-ttl" in [one["rule"] for one in check(project, "--since=HEAD").findings]


def test_an_ignore_comment_counts_in_a_file_that_only_reused_work_read(project):
    pool = node_pool(template="expireAfter: Never  # nodevet: ignore[missing-node-ttl] -- pets")
    other = node_pool("b", spec="disruption:\n  consolidationPolicy: WhenUnderutilized")
    root = manifest('"${path.module}/${lower("P")}.pool"') + "# karpenter\n"
    commit(project, {"a/main.tf": root, "a/p.pool": pool, "b/p.yaml": other})
    assert "missing-node-ttl" not in [one["rule"] for one in check(project, "--fix").findings]
    assert "WhenEmptyOrUnderutilized" in (project / "b/p.yaml").read_text()
