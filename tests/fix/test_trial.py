"""A plain `--fix` makes only what a trial shows to be safe, and says why it leaves the rest."""

import json
from textwrap import indent

import pytest

from nodevet.engine.workspace import Workspace
from tests.support.fixing import UNSAFE, changed_lines, contents, fix
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit
from tests.support.running import run, write_files

SCHEMA = ("--select", "schema")
TTL = "expireAfter: 24h"
MISSPELT = node_pool(template=TTL, spec="limts:\n  cpu: 400")
RENAMED = ["-  limts:", "+  limits:"]
RESPELT = ["-wait: 1d", "+wait: 24h"]
BASE = {"base/pool.yaml": MISSPELT, "base/kustomization.yaml": "resources: [pool.yaml]"}
WAITING = "disruption:\n  consolidateAfter: {}"
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
    "values.yaml": "wait: 1d\nother: 1d\nextra: false\n",
    "templates/pool.yaml": node_pool(template=TTL, spec=WAITING.format("{{ .Values.wait }}")),
}
SOPS = "sops:\n  mac: ENC[AES256_GCM,data:eA==,iv:eA==,tag:eA==,type:str]\n  version: 3.9.0\n"


def config_map(value):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: janitor\ndata:\n  idle: {value}\n"


def overlay(more):
    return {"prod/kustomization.yaml": f"resources: [../base]\n{more}"}


def patched(operation):
    return overlay(f"patches:\n- target: {{kind: NodePool}}\n  patch: '[{operation}]'\n")


def with_budget(budget):
    spec = f"disruption:\n  consolidateAfter: 1h\n  budgets:\n  - {{{budget}}}"
    settings = "rules: {budget-gap: off, budget-blocks-disruption: off}"
    return {"a.yaml": node_pool(template=TTL, spec=spec), ".nodevet.yaml": settings}


@pytest.fixture
def left(project):
    """Return the line on the one fix that is not made."""

    def run_fix(files, *arguments):
        write_files(project, files)
        before = contents(project)
        said = fix(*SCHEMA, *arguments).stderr.splitlines()
        assert contents(project) == before
        assert said[:2] == ["Fixed nothing.", "Left 1 fix:"]
        return said[2]

    return run_fix


@pytest.mark.parametrize("flags", [(), UNSAFE])
@pytest.mark.parametrize("settings", [{}, {".nodevet.yaml": "exclude: [prod/**]"}])
@pytest.mark.parametrize("paths", [(), ("base/pool.yaml",)])
def test_a_key_that_a_patch_addresses_is_not_renamed(left, flags, settings, paths):
    files = BASE | patched("{op: replace, path: /spec/limts/cpu, value: 9}") | settings
    assert "is refused: it breaks `prod/kustomization.yaml`" in left(files, *flags, *paths)


def test_an_excluded_overlay_still_counts_after_another_fix(project):
    files = BASE | patched("{op: replace, path: /spec/limts/cpu, value: 9}")
    files |= {"base/pool.yaml": f"{MISSPELT}  weight: '1'\n", ".nodevet.yaml": "exclude: [prod/**]"}
    assert changed_lines(project, files, *SCHEMA) == ["-  weight: '1'", "+  weight: 1"]


def test_a_fix_is_not_blamed_for_what_another_does_to_its_object(project):
    patch = "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: web}"
    files = BASE | overlay(f"patches:\n- patch: '{patch}, spec: {{limts: null}}}}'")
    files["dev/kustomization.yaml"] = "resources: [../base]"
    files["base/pool.yaml"] = node_pool(spec="limts: {cpu: 4}")
    assert changed_lines(project, files) == ["+      expireAfter: 720h"]


def test_a_pool_that_fills_a_kustomize_variable_is_left(left):
    variable = "vars: [{name: A, objref: {kind: NodePool, name: web}, fieldref: {fieldPath: spec}}]"
    assert "cannot be followed" in left(BASE | overlay(variable))


def test_a_key_that_an_overlay_deletes_is_not_renamed(left):
    patch = "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: web}"
    deleting = overlay(f"patches:\n- patch: '{patch}, spec: {{limts: null}}}}'")
    files = BASE | deleting | {"dev/kustomization.yaml": "resources: [../base]"}
    assert "is refused: it also changes `NodePool/web` of `prod`" in left(files)


def test_a_label_that_would_attract_a_patch_is_left(left):
    pool = node_pool(template=TTL).replace("  name: web\n", "  name: web\n  lables: {a: b}\n")
    operation = "{op: replace, path: /spec/template/spec/expireAfter, value: 48h}"
    more = f"patches:\n- target: {{labelSelector: a=b}}\n  patch: '[{operation}]'"
    line = left(BASE | {"base/pool.yaml": pool} | overlay(more))
    assert "is unsafe: it also changes `spec.template.spec.expireAfter` of `NodePool/web`" in line


def test_a_base_is_fixed_if_its_patches_still_apply(project):
    files = BASE | patched("{op: add, path: /spec/weight, value: 9}")
    files["base/kustomization.yaml"] = "resources: [pool.yaml, map.yaml]"
    assert changed_lines(project, files | {"base/map.yaml": config_map("1d")}, *SCHEMA) == RENAMED


def test_a_field_that_is_copied_into_another_object_is_left(left):
    copy = """
replacements:
- source: {kind: NodePool, fieldPath: spec.disruption.consolidateAfter}
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.idle]}]
"""
    files = {
        "pool.yaml": node_pool(template=TTL, spec=WAITING.format("1d")),
        "map.yaml": config_map("x"),
        "kustomization.yaml": f"resources: [pool.yaml, map.yaml]{copy}",
    }
    assert "is unsafe: it also changes `ConfigMap/janitor`" in left(files)


def test_a_manifest_that_a_generator_reads_too_is_left(left):
    reading = "resources: [pool.yaml]\nconfigMapGenerator: [{name: copy, files: [pool.yaml]}]"
    assert "it also changes `ConfigMap/copy" in left(BASE | {"base/kustomization.yaml": reading})


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        (config_map("{{ .Values.KEY }}"), "it also changes `ConfigMap/janitor`"),
        (config_map("{{ .Values.KEY | sha256sum }}"), "it also changes `ConfigMap/janitor`"),
        (
            "{{ if .Values.extra }}\n" + config_map("{{ .Values.KEY }}") + "{{ end }}",
            "it also changes `ConfigMap/janitor`",
        ),
        (config_map("{{ print .Values.KEY (randAlpha 4) | sha256sum }}"), "cannot be followed"),
        (config_map('{{ include "unseen" .Values.KEY }}'), "cannot be followed"),
    ],
)
def test_a_chart_value_is_left_only_if_it_also_fills_something_else(
    left, project, template, reason
):
    assert reason in left(CHART | {"templates/map.yaml": template.replace("KEY", "wait")})
    files = CHART | {"templates/map.yaml": template.replace("KEY", "other")}
    assert changed_lines(project, files, *SCHEMA) == RESPELT


def test_a_shared_value_is_changed_on_request_with_the_reason(project):
    write_files(project, CHART | {"templates/map.yaml": config_map("{{ .Values.wait }}")})
    said = fix(*SCHEMA, *UNSAFE).stderr
    assert "wait: 24h" in (project / "values.yaml").read_text()
    assert "is unsafe: it also changes `ConfigMap/janitor`" in said
    assert "will be replaced" not in said


def test_a_template_whose_checksum_is_taken_is_left(left):
    checksum = '{{ include (print $.Template.BasePath "/pool.yaml") . | sha256sum }}'
    files = {"templates/pool.yaml": MISSPELT, "templates/map.yaml": config_map(checksum)}
    assert "it also changes `ConfigMap/janitor`" in left(CHART | files)


def test_a_global_value_that_a_missing_subchart_gets_is_left(left):
    dependency = "dependencies: [{name: janitor, version: 1.0.0, repository: oci://example.com}]"
    files = {
        "Chart.yaml": CHART["Chart.yaml"] + dependency,
        "values.yaml": "global: {wait: 1d}",
        "templates/pool.yaml": CHART["templates/pool.yaml"].replace(".wait", ".global.wait"),
    }
    assert "cannot be followed" in left(files)


def test_a_global_value_that_a_packed_subchart_gets_is_left(left):
    template = CHART["templates/pool.yaml"].replace(".wait", ".global.wait")
    files = {"values.yaml": "global: {wait: 1d}", "templates/pool.yaml": template}
    assert "cannot be followed" in left(CHART | files | {"charts/a-1.0.0.tgz": b"\x1f\x8b"})


def test_values_that_a_remote_chart_gets_too_are_left(left):
    charts = ("./chart", "repo/janitor")
    releases = (f"- {{name: r{n}, chart: {a}, values: [all.yaml]}}" for n, a in enumerate(charts))
    files = {f"chart/{name}": text for name, text in CHART.items()}
    files |= {"all.yaml": "wait: 2d", "helmfile.yaml": "\n".join(["releases:", *releases])}
    assert "the chart that gets the values of `r1` is out of sight" in left(files)


def values_schema(wait):
    return {"values.schema.json": json.dumps({"properties": {"wait": wait}})}


@pytest.mark.parametrize("flags", [(), UNSAFE])
@pytest.mark.parametrize(
    "guard",
    [
        values_schema({"pattern": "^[0-9]+d$"}),
        {"templates/NOTES.txt": '{{ if ne .Values.wait "1d" }}{{ fail "one day" }}{{ end }}'},
    ],
)
def test_a_value_that_the_chart_would_refuse_is_not_written(left, guard, flags):
    assert f"is refused: it breaks `{next(iter(guard))}`" in left(CHART | guard, *flags)


def test_a_value_that_the_chart_asks_for_is_written(project):
    assert changed_lines(project, CHART | values_schema({"enum": ["24h"]}), *SCHEMA) == RESPELT


def test_a_schema_that_refers_to_another_file_proves_nothing(left):
    assert "cannot be followed" in left(CHART | values_schema({"$ref": "other.json"}))


def test_a_key_of_values_is_left_if_a_script_sets_it(left, project):
    files = {f"chart/{name}": text for name, text in CHART.items()} | {
        "chart/values.yaml": "spec:\n  limts:\n    cpu: 4\n",
        "chart/templates/pool.yaml": node_pool(spec="{{- toYaml .Values.spec | nindent 2 }}"),
        "deploy.sh": "#!/bin/sh\nhelm upgrade nodes ./chart --set spec.limts.cpu=900\n",
    }
    assert "may set the old key" in left(files)
    assert changed_lines(project, {"deploy.sh": ""}, *SCHEMA) == RENAMED


@pytest.mark.parametrize(
    ("patch", "is_safe"),
    [
        ("jsonPatches: [{patch: [{op: remove, path: /spec/limts/cpu}]}]", False),
        ("strategicMergePatches: [{kind: NodePool, spec: {limts: {cpu: 9}}}]", False),
        ("strategicMergePatches: [{kind: NodePool, spec: {weight: 9}}]\n# limts: no", True),
    ],
)
def test_a_key_is_left_if_a_patch_that_is_not_evaluated_names_it(project, patch, is_safe):
    files = {f"chart/{name}": text for name, text in CHART.items()}
    files["chart/templates/pool.yaml"] = MISSPELT
    files["helmfile.yaml"] = f"releases:\n- name: a\n  chart: ./chart\n  {patch}"
    assert changed_lines(project, files, *SCHEMA) == RENAMED * is_safe


@pytest.mark.parametrize(("chart", "is_safe"), [("repo/janitor", False), ("./chart/", True)])
def test_values_are_left_if_a_script_gives_them_to_another_chart(project, chart, is_safe):
    commands = (f"helm upgrade a {one} -f chart/values-prod.yaml" for one in ("./chart", chart))
    files = {f"chart/{name}": text for name, text in CHART.items()}
    files |= {"chart/values.yaml": "wait: 1h", "chart/values-prod.yaml": "wait: 1d"}
    files["deploy.sh"] = "\n".join(["#!/bin/sh", *commands])
    assert changed_lines(project, files, *SCHEMA) == RESPELT * is_safe


def test_a_key_that_a_script_edits_is_left(left):
    files = {"a.yaml": MISSPELT, "Makefile": "apply:\n\tyq '.spec.limts.cpu = 9' a.yaml\n"}
    assert "Makefile:2 may address the old key" in left(files)


@pytest.mark.parametrize(("parent", "is_safe"), [("spec", False), ("query", True)])
def test_a_key_of_values_is_left_if_any_file_has_it_in_that_place(project, parent, is_safe):
    files = {f"chart/{name}": text for name, text in CHART.items()} | {
        "chart/values.yaml": "spec:\n  limts:\n    cpu: 4\n",
        "chart/templates/pool.yaml": node_pool(spec="{{- toYaml .Values.spec | nindent 2 }}"),
        "envs/prod/nodes.yaml": f"{parent}:\n  limts:\n    cpu: 900\n",
        "Makefile": "deploy:\n\thelm upgrade a ./chart -f envs/$(ENV)/nodes.yaml\n",
    }
    assert changed_lines(project, files, *SCHEMA) == RENAMED * is_safe


def test_the_same_key_in_another_map_does_not_hold_up_a_fix(project):
    files = {"a.yaml": MISSPELT, "board.json": '{"title": "NodePool", "target": {"limts": 9}}'}
    assert changed_lines(project, files, *SCHEMA) == RENAMED


POLICY = "kinds: [NodePool]\n{}:\n  spec:\n    {}: 2160h\n"


@pytest.mark.parametrize(
    ("path", "text", "is_safe"),
    [
        ("a.sh", """kubectl patch nodepool web -p '{"spec": {"expireAfter": "Never"}}'""", False),
        ("a.sh", """yq '.spec.template.spec.expireAfter |= . // "168h"' a.yaml""", False),
        ("policy.yaml", POLICY.format("mutate", "+(expireAfter)"), False),
        ("policy.yaml", POLICY.format("validate", "expireAfter"), True),
    ],
)
def test_a_default_is_not_written_where_something_else_sets_the_field(project, path, text, is_safe):
    files = {"a.yaml": node_pool(), path: text}
    added = changed_lines(project, files, "--select", "missing-node-ttl")
    assert added == ["+      expireAfter: 720h"] * is_safe


@pytest.mark.parametrize(("flag", "is_safe"), [("--set extra=true", False), ("--wait", True)])
def test_a_value_is_left_if_a_script_may_switch_on_a_test_of_it(project, flag, is_safe):
    lifetime = 'expireAfter: {{ if and .Values.extra (eq .Values.wait "1d") }}1{{ end }}24h'
    files = {f"chart/{name}": text for name, text in CHART.items()}
    files["chart/templates/pool.yaml"] = CHART["templates/pool.yaml"].replace(TTL, lifetime)
    files["Makefile"] = f"deploy:\n\thelm upgrade a ./chart {flag}\n"
    assert changed_lines(project, files, *SCHEMA) == RESPELT * is_safe


@pytest.mark.parametrize("files", [CHART, BASE | overlay("")])
def test_the_report_of_a_fix_is_that_of_a_new_check(project, files):
    write_files(project, files)
    fixed = fix("--format", "json")
    assert fixed.stderr.startswith("Fixed 1 ")
    assert json.loads(fixed.stdout) == json.loads(run("check", "--format", "json").stdout)


def test_a_saved_report_does_not_hold_up_a_fix(project):
    write_files(project, {"a.yaml": MISSPELT})
    run("check", *(f"--format={one}=report.{one}" for one in ("text", "json", "sarif", "gitlab")))
    assert changed_lines(project, {}, *SCHEMA) == RENAMED


def test_a_key_is_not_renamed_to_one_that_another_arm_writes(left, project):
    other = "{{- if .Values.extra }}\n  limits: {cpu: 9}\n{{- end }}\n"
    line = left(CHART | {"templates/pool.yaml": MISSPELT + other})
    assert "may write `limits` too" in line
    deeper = MISSPELT + other.replace("  limits: {cpu: 9}", "    limits: 9")
    assert changed_lines(project, {"templates/pool.yaml": deeper}, *SCHEMA) == RENAMED


def test_the_hook_sees_an_overlay_that_is_not_added_yet(left, project):
    commit(project, BASE)
    files = patched("{op: replace, path: /spec/limts/cpu, value: 9}")
    assert "it breaks `prod/kustomization.yaml`" in left(files, "--hook", "base/pool.yaml")


def test_a_file_of_values_that_a_flag_names_is_tried_with_its_chart(left, project):
    files = CHART | {"values.yaml": "wait: 1h", "mine/prod.yaml": "wait: 1d"}
    flags = ("--values", "mine/prod.yaml")
    assert changed_lines(project, files, *SCHEMA, *flags) == RESPELT
    files["templates/map.yaml"] = config_map("{{ .Values.wait }}")
    assert "it also changes `ConfigMap/janitor`" in left(files, *flags)


@pytest.mark.parametrize(("used", "is_safe"), [("${WAIT}", False), ("1d", True)])
def test_a_flux_variable_is_left_only_if_another_object_uses_it(project, used, is_safe):
    applier = """
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: nodes, namespace: flux-system}
        spec:
          path: ./nodes
          sourceRef: {kind: GitRepository, name: flux-system}
          postBuild:
            substitute:
              WAIT: 1d
    """
    files = {
        "clusters/prod/nodes.yaml": applier,
        "nodes/pool.yaml": node_pool(template=TTL, spec=WAITING.format("${WAIT}")),
        "nodes/map.yaml": config_map(used),
    }
    assert bool(changed_lines(project, files, *SCHEMA)) is is_safe
    changed_lines(project, {}, *SCHEMA, *UNSAFE)
    assert "WAIT: 24h" in (project / "clusters/prod/nodes.yaml").read_text()


def test_the_values_in_a_release_of_a_local_chart_are_fixed(project):
    release = """
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {name: nodes}
        spec:
          chart:
            spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}
          values: {wait: 2d}
    """
    files = {f"chart/{name}": text for name, text in CHART.items()} | {"release.yaml": release}
    changes = ["-  values: {wait: 2d}", "+  values: {wait: 48h}"]
    assert changed_lines(project, files, *SCHEMA) == changes


@pytest.mark.parametrize(("note", "is_safe"), [("none", True), ("{{ .Values.wait }}", False)])
def test_a_value_may_pass_through_an_application_that_a_chart_makes(project, note, is_safe):
    application = f"""
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata:
          name: nodes
          annotations:
            note: {note}
        spec:
          source:
            repoURL: https://example.com/fleet
            path: chart
            helm:
              valuesObject:
                wait: {{{{ .Values.wait }}}}
    """
    files = {f"chart/{name}": text for name, text in CHART.items()} | {
        "apps/Chart.yaml": CHART["Chart.yaml"].replace("nodes", "apps"),
        "apps/values.yaml": "wait: 2d",
        "apps/templates/nodes.yaml": application,
    }
    assert changed_lines(project, files, *SCHEMA) == ["-wait: 2d", "+wait: 48h"] * is_safe


@pytest.mark.parametrize("flags", [(), UNSAFE])
@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": MISSPELT + SOPS},
        {"a.yaml": f"{MISSPELT}---\n{config_map('x')}{SOPS}"},
        {"a.yaml": (MISSPELT + SOPS).encode("utf-16")},
        CHART | {"values.yaml": "wait: 1h", "values-prod.yaml": f"wait: 1d\n{SOPS}"},
    ],
)
def test_a_sops_file_is_never_edited(left, files, flags):
    assert "is refused: any edit breaks the MAC of a SOPS file" in left(files, *flags)
    assert "can be fixed" not in run("check", *SCHEMA).stdout


def test_values_with_settings_for_sops_are_fixed(project):
    files = CHART | {"values.yaml": "wait: 1d\nsops: {enabled: true}\n"}
    assert changed_lines(project, files, *SCHEMA) == ["-wait: 1d", "+wait: 24h"]


def test_a_file_that_only_speaks_of_sops_is_fixed(project):
    assert changed_lines(project, {"a.yaml": f"# sops: no\n{MISSPELT}"}, *SCHEMA) == RENAMED


@pytest.mark.parametrize(
    "budget",
    [
        'nodes: "0", reason: [Empty]',
        'nodes: "0", reasons: [Underutilised]',
        'nodes: "0", schedule: "0 9 * * 1", duration: 1d',
        'nodes: "0", schedul: "0 9 * * 1", duration: 8h',
    ],
)
def test_a_frozen_budget_is_not_released(left, budget):
    assert "is unsafe: it may release a frozen budget of `NodePool/web`" in left(
        with_budget(budget)
    )


def test_a_budget_whose_amount_is_a_default_may_be_frozen(left):
    assert "may release a frozen budget" in left(with_budget('nodes: "${N:=2}", reason: [Empty]'))


def test_two_keys_of_a_freeze_are_mended_together_on_request(project):
    files = with_budget('nodes: "0", shedule: "0 9 * * 1", duraton: 8h')
    assert changed_lines(project, files, *SCHEMA) == []
    _, new = changed_lines(project, files, *SCHEMA, *UNSAFE)
    assert 'schedule: "0 9 * * 1", duration: 8h' in new


@pytest.mark.parametrize("name", ["web", "other"])
@pytest.mark.parametrize(
    "annotation",
    [
        "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'",
        "argocd.argoproj.io/hook: PostSync",
        "helm.sh/hook: 'post-install,post-upgrade'",
    ],
)
def test_all_that_is_applied_with_a_pool_that_is_recreated_is_left(left, annotation, name):
    pool = MISSPELT if name == "web" else node_pool(template=TTL).replace("web", name, 1)
    marked = pool.replace("spec:", f"  annotations: {{{annotation}}}\nspec:", 1)
    assert f"may recreate `NodePool/{name}`" in left({"web.yaml": MISSPELT, f"{name}.yaml": marked})


JOB = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  annotations:\n    argocd.argoproj.io/"


@pytest.mark.parametrize(
    ("path", "text", "is_safe"),
    [
        ("apps/values.yaml", "apps:\n- {path: base, options: [Force=true]}", False),
        ("main.tf", 'locals {\n  sync_options = ["Force=true"]\n}', False),
        ("deploy.sh", "argocd app sync nodes \\\n  --force", False),
        ("deploy.sh", "kubectl replace --force -f base/pool.yaml", False),
        ("deploy.sh", "kubectl replace --force -f jobs/migrate.yaml", True),
        ("deploy.sh", "kubectl apply --force-conflicts -f base/pool.yaml", True),
        ("jobs/migrate.yaml", f"{JOB}sync-options: Force=true", True),
        ("README.md", "Never sync with Force=true.", True),
    ],
)
def test_a_pool_is_left_if_something_unevaluated_may_recreate_it(project, path, text, is_safe):
    assert changed_lines(project, BASE | {path: text}, *SCHEMA) == RENAMED * is_safe


@pytest.mark.parametrize(("option", "is_safe"), [("Force=true", False), ("Prune=true", True)])
def test_a_pool_is_left_if_its_application_recreates_all(project, option, is_safe):
    application = f"""
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {{name: nodes}}
        spec:
          source: {{repoURL: "https://example.com/fleet", path: base}}
          syncPolicy: {{syncOptions: [Replace=true, {option}]}}
    """
    assert changed_lines(project, BASE | {"app.yaml": application}, *SCHEMA) == RENAMED * is_safe


def test_a_namespace_is_not_switched_on(left):
    """Terraform's providers replace an object whose namespace changes."""
    pool = node_pool().replace("  name: web\n", "  name: web\n  namspace: a\n")
    assert "it changes `metadata.namespace`" in left({"a.yaml": pool})


def test_the_default_lifetime_is_not_written_if_a_variable_chooses_the_provider(project):
    pool = node_pool().replace("group: karpenter.k8s.aws", "group: ${GROUP:=karpenter.k8s.aws}")
    assert changed_lines(project, {"a.yaml": pool}) == []


@pytest.mark.parametrize(
    "budget",
    [
        "nodes: 0",
        "nodes: 0, schedule: '0 0 1 1 *', duration: 1h",
        "nodes: 5",
        'node: "0"',
        'nodes: "2", reason: [Empty]',
    ],
)
def test_a_budget_that_lifts_no_freeze_is_mended(project, budget):
    assert len(changed_lines(project, with_budget(budget), *SCHEMA)) == 2


@pytest.mark.parametrize(
    ("key", "is_safe"),
    [("team", True), ("argocd.argoproj.io/sync-options", False), ("helm.sh/hook", False)],
)
def test_annotations_take_effect_unless_a_controller_acts_on_them(project, key, is_safe):
    pool = node_pool().replace("  name: web\n", f"  name: web\n  anotations: {{{key}: a}}\n")
    assert bool(changed_lines(project, {"a.yaml": pool}, *SCHEMA)) is is_safe


def test_an_object_may_get_its_name(project):
    files = {"a.yaml": node_pool().replace("metadata:", "metdata:"), "b.yaml": node_class()}
    assert changed_lines(project, files, *SCHEMA) == ["-metdata:", "+metadata:"]


def test_the_lifetime_of_an_old_pool_is_not_moved_in_safely(left, project):
    old = node_pool(spec="disruptoin: {expireAfter: 1h}").replace("sh/v1", "sh/v1beta1")
    old = old.replace("        group: karpenter.k8s.aws\n", "")
    assert "it changes `spec.disruption.expireAfter`" in left({"a.yaml": old})
    assert changed_lines(project, {}) == []  # nor is the default written beside it


def test_a_fix_that_brings_a_lesser_finding_is_unsafe(left, project):
    spec = 'disruption:\n  consolidateAfter: 1h\n  budgts: [{nodes: "0"}]'
    assert "is unsafe: it brings a new" in left({"a.yaml": node_pool(template=TTL, spec=spec)})
    assert len(changed_lines(project, {}, *SCHEMA, *UNSAFE)) == 2


def test_a_unit_in_an_excluded_file_of_user_data_is_left(project):
    unit = "[Service]\nExecStart=/usr/bin/containerd\nDelegate=yes\nKillMode=process\n"
    script = "#!/bin/bash\ncat > /etc/systemd/system/containerd.service <<'U'\n"
    script += '${file("containerd.service")}U\n/etc/eks/bootstrap.sh shop\n'
    template = f"user_data = base64encode(<<-T\n{indent(script, '  ')}  T\n)"
    files = {"containerd.service": unit, ".nodevet.yaml": "exclude: [main.tf]"}
    used = files | {"main.tf": f'resource "aws_launch_template" "n" {{\n{template}\n}}\n'}
    assert changed_lines(project, used) == []
    assert changed_lines(project, {"main.tf": ""})


def test_outside_git_a_file_of_a_large_folder_is_left(left, project, monkeypatch):
    monkeypatch.setattr("nodevet.engine.workspace._MOST_OUTSIDE_GIT", 1)
    assert "is unsafe: outside Git" in left({"a.yaml": MISSPELT, "b": ""}, "a.yaml")
    assert changed_lines(project, {}, *SCHEMA) == RENAMED


@pytest.mark.parametrize("is_excluded", [True, False])
def test_what_is_too_large_to_try_leaves_the_fix_and_not_the_report(
    left, project, monkeypatch, is_excluded
):
    many = "---\n".join(node_pool(f"p{n}") if is_excluded else config_map(n) for n in range(3000))
    files = BASE | {"base/many.yaml": many, "base/kustomization.yaml": "resources: [pool.yaml]"}
    if is_excluded:
        files[".nodevet.yaml"] = "exclude: [base/many.yaml]"
    else:
        files["base/kustomization.yaml"] = "resources: [pool.yaml, many.yaml]"
    monkeypatch.setattr("nodevet.core.limits.MAX_SCAN_STEPS", 100_000)
    assert "is unsafe: what else may use the file is too much for one scan" in left(files)
    assert run("check", *SCHEMA, "--format", "sarif").exit_code == 1
    assert changed_lines(project, {}, *SCHEMA, *UNSAFE) == RENAMED


def scans_of_fixing(monkeypatch):
    plans, plan = [], Workspace.plan
    monkeypatch.setattr(Workspace, "plan", lambda self: plans.append(self) or plan(self))
    fix(*SCHEMA)
    return len(plans)


def test_fixes_that_fail_in_their_own_objects_share_one_scan(project, monkeypatch):
    pools = (node_pool(f"p{n}", spec="limts: {cpu: 4 cores}") for n in range(30))
    write_files(project, {"a.yaml": "---\n".join(pools)})
    assert scans_of_fixing(monkeypatch) == 2


def test_fixes_that_one_patch_cannot_follow_share_one_scan(project, monkeypatch):
    pools = "---\n".join(node_pool(f"p{n}", spec="limts: {cpu: 4}") for n in range(30))
    files = BASE | patched("{op: replace, path: /spec/limts/cpu, value: 9}")
    write_files(project, files | {"base/pool.yaml": pools})
    assert scans_of_fixing(monkeypatch) == 2


@pytest.mark.parametrize(("use", "most"), [("", 5), ("| sha256sum", 60)])
def test_other_failures_cost_few_scans_and_spare_the_good_fixes(project, monkeypatch, use, most):
    numbers = range(12)
    pools = {
        f"templates/{n}.yaml": node_pool(f"p{n}", spec=WAITING.format(f"{{{{ .Values.w{n} }}}}"))
        for n in numbers
    }
    used = " ".join(f"{{{{ .Values.w{n} {use} }}}}" for n in numbers[2:])
    values = {"values.yaml": "".join(f"w{n}: 1d\n" for n in numbers)}
    write_files(project, CHART | pools | values | {"templates/pool.yaml": config_map(used)})
    assert scans_of_fixing(monkeypatch) <= most
    assert (project / "values.yaml").read_text().count("24h") == 2


@pytest.mark.parametrize("flags", [(), ("--diff",)])
@pytest.mark.parametrize(("key", "is_safe"), [("wait", False), ("other", True)])
def test_sarif_calls_a_fix_safe_only_after_its_trial(project, key, is_safe, flags):
    write_files(project, CHART | {"templates/map.yaml": config_map(f"{{{{ .Values.{key} }}}}")})
    run("check", *SCHEMA, *flags, "--format", "sarif=out.sarif")
    (result,) = json.loads((project / "out.sarif").read_text())["runs"][0]["results"]
    (offered,) = result["fixes"]
    assert offered["properties"]["safe"] is is_safe
    assert ("ConfigMap/janitor" in offered["description"]["text"]) is not is_safe


def test_sarif_offers_no_fix_that_breaks_a_build(project):
    write_files(project, BASE | patched("{op: replace, path: /spec/limts/cpu, value: 9}"))
    log = json.loads(run("check", *SCHEMA, "--format", "sarif").stdout)
    assert {one.get("fixes") for one in log["runs"][0]["results"]} == {None}


@pytest.mark.parametrize(
    ("generator", "source"),
    [
        ("list: {elements: []}", "helm: {valuesObject: {idle: WAIT }}"),
        ("clusters: {}", "helm: {valuesObject: {idle: WAIT }}"),
        ("clusters: {}", "kustomize: {patches: [{patch: '[{op: add, path: /a, value: WAIT }]'}]}"),
    ],
)
def test_a_value_that_also_goes_to_another_repository_is_left(left, generator, source):
    others = f"""
        apiVersion: argoproj.io/v1alpha1
        kind: ApplicationSet
        metadata: {{name: janitor}}
        spec:
          generators: [{generator}]
          template:
            metadata: {{name: janitor}}
            spec:
              source: {{repoURL: "https://example.com/other", path: janitor, {source}}}
    """
    template = others.replace("WAIT", "{{ .Values.wait }}")
    assert "is unsafe: " in left(CHART | {"templates/others.yaml": template})
