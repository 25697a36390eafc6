"""Overlays that Kustomize refuses. tests/differential holds generated ones against the tool."""

import pytest

from tests.support.gitops import TTL, application, flux, karpenter, ttl_patch
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit
from tests.support.running import check, write_files
from tools.compare_pruning import differences

RULE = "does-not-render"
TOP = "prod/kustomization.yaml"
BASE = {
    "base/kustomization.yaml": "resources: [pool.yaml, class.yaml]",
    "base/pool.yaml": node_pool(template="expireAfter: 24h", spec="weight: 1"),
    "base/class.yaml": node_class(),
}
NO_PATH = ttl_patch("1h").replace("/spec/template", "/no")
APP = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\n"


def overlay(fields):
    return BASE | {TOP: f"resources:\n- ../base\n{fields}"}


def merge(body, name="web", version="v1"):
    header = f"apiVersion: karpenter.sh/{version}, kind: NodePool, metadata: {{name: {name}}}"
    return f"patches: [{{patch: '{{{header}, {body}}}'}}]"


def copy(source, path, more=""):
    target = f"{{select: {{kind: NodePool}}, fieldPaths: [{path}], {more}}}"
    return f"replacements: [{{source: {{{source}}}, targets: [{target}]}}]"


@pytest.mark.parametrize(
    ("fields", "underlined", "cause"),
    [
        ("- gone.yaml", "gone.yaml", "the resource `gone.yaml` does not exist"),
        ("- .", ".", "builds on itself"),
        ("- ..", "..", "has no kustomization file"),
        ("- ../base/", "../base/", "it has NodePool `web` twice"),
        ("components: [../gone]", "../gone", "the component `../gone` does not exist"),
        ("components: [../base]", "../base", "is listed as a component, and is none"),
        ("patches: [{path: gone.yaml}]", "gone.yaml", "the patch `gone.yaml` does not exist"),
        ("configurations: [gone.yaml]", "gone.yaml", "does not exist"),
        ("replacements: [{path: gone.yaml}]", "gone.yaml", "does not exist"),
        ("secretGenerator: [{name: a, files: [k=gone]}]", "gone", "the file `gone` does not"),
        ("configMapGenerator: [{name: a, behavior: merge}]", "merge", "no ConfigMap `a` to merge"),
        ("configMapGenerator: [{name: a, literals: [b=1, b=2]}]", "b", "has a key twice"),
        ("namePrefx: a-", "namePrefx", "knows no field `namePrefx`"),
        ("commonLabels: {version: 1.2}", "1.2", "is not a string"),
        ("apiVersion: v1", "v1", "cannot have this `apiVersion`"),
        ("replicas: [{name: app, count: 1}]", "app", "is no workload here"),
        (merge("spec: {}", "wbe"), "wbe", "the patch for NodePool `wbe` fits no object"),
        (merge("spec: {}", version="v1beta1"), "web", "fits no object"),
        (merge("spec: {weight: [1]}"), None, "gives `weight` a list in place of a single value"),
        (
            merge("spec: {$patch: replace}") + "\n" + copy("name: web", "spec.weight"),
            None,
            "it has no",
        ),
        (ttl_patch("[a]").replace("/".join(TTL), "metadata/annotations"), "[a]", "is a list"),
        (NO_PATH, None, "there is no map or list to hold `spec`"),
        (ttl_patch("1h", "name: w*+?*"), "w*+?*", "is not a regular expression"),
        (ttl_patch("1h").replace("'- ", "'[").replace("}'", "}]'"), None, "is read as JSON"),
        ("patches: [{patch: '- {op: remove, path: /spec}'}]", None, "has no `target`"),
        ("patches: [{patch: 'spec: {}', target: {}}]", None, "a merge patch has no `kind`"),
        (copy("name: site", "spec.weight"), None, "the source of a replacement fits no object"),
        (copy("name: web, fieldPath: spec.a", "spec.weight"), "spec.a", "has nothing at `spec.a`"),
        (copy("name: web", "spec.a"), "spec.a", "it has no `spec.a`"),
        (copy("name: web", "spec.weight"), "spec.weight", "does not have the type of `weight`"),
    ],
)
def test_a_fault_is_an_error_at_the_place_to_edit(lint, fields, underlined, cause):
    report = lint(overlay(fields))
    finding = report.of(RULE)[-1]
    assert (finding["path"], finding["severity"]) == (TOP, "error")
    assert finding["message"].startswith("The overlay `prod` cannot be deployed: ")
    assert cause in finding["message"]
    assert underlined in (None, report.underlined(RULE)[-1])


@pytest.mark.parametrize(
    "fields",
    [
        "nameprefix: a-",
        "patches: [../base/pool.yaml]",  # Kustomize 4 takes this form
        ttl_patch("1h", "name: nothing"),
        ttl_patch("1h").replace("/spec/template", "x/spec/template"),
        ttl_patch("a").replace("/spec/template/spec", "/metadata/annotations"),
        copy("name: web", "spec.a", "options: {create: true}"),
        f"- https://example.com/pools.yaml\n{merge('spec: {}', 'gpu')}",
        f"- ${{SITE}}\n{merge('spec: {}', 'gpu')}",
        f"helmCharts: [{{name: pools, repo: https://example.com}}]\n{merge('spec: {}', 'gpu')}",
        f"components: [https://example.com/part]\n{NO_PATH}",
        merge("spec: {}", "$POOL"),
        "- ../../elsewhere",
        "- sites/SITE_NAME",
    ],
)
def test_what_builds_or_may_build_is_no_error(lint, fields):
    assert not lint(overlay(fields)).of(RULE)


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": "site.yaml"},
        {".nodevet.yaml": "exclude: [prod/made/**]"},
        {".gitmodules": '[submodule "a"]\n  path = prod/made\n'},
        {"Makefile": "site:\n\tenvsubst < site.in > prod/made/site.yaml\n"},
        {".github/workflows/a.yml": "jobs: {a: {steps: [{run: helm template --output-dir made}]}}"},
        {"prod/made/site.yaml.tpl": ""},
    ],
)
def test_a_file_that_may_come_later_is_skipped(lint, files):
    report = lint(overlay("- made/site.yaml") | files)
    assert not report.of(RULE)
    assert "may be made or fetched before the build" in str(report.skipped)


def test_a_script_that_only_reads_a_file_does_not_make_it(lint):
    assert lint(overlay("- site.yaml") | {"go.sh": "kubectl apply -f site.yaml >log"}).of(RULE)


def test_a_base_that_the_scan_does_not_list_is_not_missing(lint):
    assert not lint(overlay(merge("spec: {}")), "prod").of(RULE)


@pytest.mark.parametrize(
    "files",
    [
        {"deploy.sh": "cd prod && kustomize edit add resource $POOLS"},
        {"apply.yaml": application("path: prod, plugin: {name: pools}")},
    ],
)
def test_an_overlay_that_a_step_completes_may_lack_an_object(lint, files):
    assert not lint(overlay(merge("spec: {}", "gpu")) | files).of(RULE)


def test_a_component_fails_only_where_it_is_used(lint):
    part = {"part/kustomization.yaml": f"kind: Component\n{merge('spec: {}', 'gpu')}"}
    assert not lint(BASE | part).of(RULE)
    assert lint(overlay("components: [../part]")).places(RULE) == [(*part, "gpu")]


def test_a_fault_of_a_base_is_reported_once_and_not_skipped(lint):
    files = overlay("") | {"dev/kustomization.yaml": "resources: [../base]"}
    report = lint(files | {"base/kustomization.yaml": "resources: [pool.yaml, gone.yaml]"})
    assert report.places(RULE) == [("base/kustomization.yaml", "gone.yaml")]
    assert not report.skipped


@pytest.mark.parametrize("broken", ["kind: [", "kind: Service", f"{APP}---\n{APP}"])
def test_another_object_stops_the_nodes_beside_it(lint, broken):
    assert not lint({"kustomization.yaml": "resources: [a.yaml]", "a.yaml": broken}).of(RULE)
    assert lint(overlay("- ../a.yaml")).one(RULE)["path"] == "a.yaml"


def test_a_pool_that_does_not_parse_is_reported_once(lint):
    report = lint(overlay(merge("spec: {}")) | {"base/pool.yaml": f"{node_pool()}a: ["})
    assert report.of("yaml-syntax")
    assert not report.of(RULE)


@pytest.mark.parametrize(
    ("files", "is_of_nodes"),
    [
        ({TOP: "resources: [../bsae]", "web/kustomization.yaml": ""}, True),
        ({TOP: "resources: [../common]"}, True),
        ({TOP: "resources: [../base/gpu.yaml]"}, True),
        ({TOP: "resource: [../base]"}, True),
        ({TOP: "resources: [../base"}, True),
        ({TOP: "resources: [node-pools.yaml]"}, True),
        ({TOP: "resources: [hr.yaml, gone.yaml]", "prod/hr.yaml": karpenter("1.8.2")}, True),
        ({TOP: "resources: [../wbe]", "web/kustomization.yaml": "resources: []"}, False),
        ({TOP: "resources: [app.yaml, gone.yaml]", "prod/app.yaml": APP}, False),
        ({TOP: "resources: [app.yaml", "prod/app.yaml": APP}, False),
    ],
)
def test_a_broken_overlay_is_judged_only_if_it_is_of_nodes(project, files, is_of_nodes):
    write_files(project, BASE | files | {".nodevet.yaml": ""})
    assert bool(check(project).of(RULE)) is is_of_nodes
    assert list(differences(project, most=4)) == []


@pytest.mark.parametrize(
    "applier", [flux("prod", NO_PATH), application(f"path: prod, kustomize: {{{NO_PATH}}}")]
)
def test_the_patch_of_an_applier_fails_in_its_file(lint, applier):
    assert lint(overlay("") | {"apply.yaml": applier}).one(RULE)["path"] == "apply.yaml"


def test_flux_passes_over_a_slip_in_the_folder_that_it_applies(lint):
    optional = "components: [gone], ignoreMissingComponents: true"
    report = lint(overlay("patchs: []") | {"apply.yaml": flux("prod", optional)})
    assert not report.of(RULE)
    assert "which Flux passes over" in str(report.skipped)
    assert lint({"base/kustomization.yaml": "resources: [pool.yaml]\npatchs: []"}).of(RULE)


def test_a_check_of_the_object_that_was_renamed_shows_its_patch(lint):
    files = overlay(merge("spec: {}")) | {"base/pool.yaml": node_pool("shop"), ".nodevet.yaml": ""}
    assert lint(files, "base/pool.yaml").one(RULE)["path"] == TOP


def test_a_deleted_file_is_a_new_error(project):
    commit(project, overlay(""))
    (project / "base/class.yaml").unlink()
    assert check(project, "--since", "HEAD").underlined(RULE) == ["class.yaml"]


@pytest.mark.parametrize(("text", "count"), [(node_pool(), 1), (APP, 0)])
def test_a_base_without_its_kustomization_may_keep_its_nodes_in_a_subfolder(lint, text, count):
    report = lint({TOP: "resources: [../base]", "base/parts/a.yaml": text})
    assert len(report.of(RULE)) == count


def test_a_base_without_its_kustomization_may_hold_only_another_base(lint):
    files = {f"outer/{path}": text for path, text in BASE.items()}
    assert lint(files | {TOP: "resources: [../outer]"}).underlined(RULE) == ["../outer"]


@pytest.mark.parametrize(("item", "count"), [("key: a, operator: $OP", 1), ("key: $KEY", 0)])
def test_only_the_compared_field_must_be_known_to_miss_an_item(lint, item, count):
    fields = copy("kind: EC2NodeClass", "'spec.template.spec.requirements.[key=b].key'")
    files = overlay(fields) | {"base/pool.yaml": node_pool(requirements=f"- {{{item}}}")}
    assert len(lint(files).of(RULE)) == count
