"""What a pipeline supplies is not missing, and what it merely reads still is."""

import pytest

from tests.support.manifests import node_class, node_pool

RULE = "does-not-render"
CHECKOUT = "steps:\n- uses: actions/checkout@v4\n  with:\n    repository: a/b\n    path: platform\n"
CHART = {"pools/Chart.yaml": "apiVersion: v2\nname: pools\nversion: 1.0.0"}
GROUP = 'resource "aws_eks_node_group" "a" {\n  ami_type = "AL2023_x86_64_STANDARD"\n}\n'


def overlay(missing):
    return {
        "nodes/kustomization.yaml": f"resources: [pool.yaml, {missing}]",
        "nodes/pool.yaml": node_pool(),
    }


@pytest.mark.parametrize(
    ("missing", "others"),
    [
        ("all.yaml", {".gitlab/ci/deploy.yml": "a: {script: [helm template . > nodes/all.yaml]}"}),
        ("all.yaml", {"nodes/render": "#!/bin/sh\ncat <&0 > all.yaml"}),
        ("all.yaml", {"up.sh": 'OUT=nodes/all.yaml\nhelm template . > "$OUT"'}),
        ("all.yaml", {"Makefile": "nodes/all.yaml:\n\thelm template . > $@"}),
        ("all.yaml", {"site.yml": "- template:\n    src: a.j2\n    dest: nodes/all.yaml"}),
        ("all.yaml", {"package.json": '{"scripts": {"a": "cdk8s synth > nodes/all.yaml"}}'}),
        ("all.yaml", {"up.sh": "for f in t/*; do envsubst < $f > nodes/$(basename $f); done"}),
        ("all.yaml", {"up.sh": "cp envs/$1/* nodes/ && kubectl apply -k nodes"}),
        ("key.yaml", {"nodes/key.sops.yaml": "a: b"}),
        ("key.dec.yaml", {}),
        ("../envs/STAGE", {"envs/prod/kustomization.yaml": "resources: []"}),
        ("../platform/base", {".github/workflows/a.yml": CHECKOUT}),
        ("../platform/base", {"vendir.yml": "directories: [{path: platform}]"}),
        ("../platform/base", {"source.yaml": "include:\n- toPath: platform"}),
    ],
)
def test_a_path_that_something_makes_is_only_skipped(lint, missing, others):
    report = lint(overlay(missing) | others)
    assert report.of(RULE) == []
    assert any(missing in one["reason"] for one in report.skipped)


@pytest.mark.parametrize(
    "others",
    [
        {"up.sh": "kubectl apply -f nodes/all.yaml"},
        {"up.sh": "FILE=nodes/all.yaml\nyamllint $FILE > report"},
        {"up.sh": "cp nodes/pool.yaml backup/\ncp a /etc/nodes/"},
        {"up.sh": "# helm template . > nodes/all.yaml"},
        {"up.sh": "cat a > /tmp/all.yaml\ncat a > install.yaml\ncat a > all.yaml.log"},
        {"README.md": "helm template . > nodes/all.yaml"},
    ],
)
def test_a_path_that_nothing_makes_is_an_error(lint, others):
    assert lint(overlay("all.yaml") | others).underlined(RULE) == ["all.yaml"]


@pytest.mark.parametrize(
    ("others", "errors"),
    [({}, 1), ({".github/workflows/a.yml": CHECKOUT}, 0), ({"Terrafile": 'mod "platform"'}, 0)],
)
def test_a_module_may_be_fetched(lint, others, errors):
    root = {"eks/main.tf": GROUP + 'module "a" {\n  source = "../platform/vpc"\n}'}
    assert len(lint(root | others).of(RULE)) == errors


NEEDING = {
    "kustomize": overlay("all.yaml"),
    "terraform": {
        "nodes/main.tf": 'resource "kubectl_manifest" "a" {\n  yaml_body = <<EOF\n'
        + node_pool(spec='weight: ${file("${path.module}/all.yaml")}')
        + "\nEOF\n}\n"
    },
    "helmfile": {
        **CHART,
        "pools/templates/pool.yaml": node_pool(),
        "nodes/helmfile.yaml": "releases: [{name: a, chart: ../pools, values: [all.yaml]}]",
    },
}


@pytest.mark.parametrize("tool", NEEDING)
@pytest.mark.parametrize(
    ("others", "errors"),
    [
        ({}, 1),
        ({"up.sh": "yamllint nodes/all.yaml"}, 1),
        ({".gitignore": "all.yaml"}, 0),
        ({"up.sh": "./render.sh prod nodes/all.yaml"}, 0),
        ({"render.py": 'Path("nodes/all.yaml").write_text(text)'}, 0),
        ({"root.hcl": 'generate "a" {\n  path = "all.yaml"\n}'}, 0),
        ({"stack.tm.hcl": 'generate_file "all.yaml" {\n  content = ""\n}'}, 0),
    ],
)
def test_a_missing_file_is_judged_alike_for_every_tool(lint, tool, others, errors):
    assert len(lint(NEEDING[tool] | others).of(RULE)) == errors


@pytest.mark.parametrize(("others", "errors"), [({}, 1), ({"m/variables.tm.hcl": ""}, 0)])
def test_terramate_may_declare_a_modules_variables(lint, others, errors):
    files = {"eks/main.tf": 'module "a" {\n  source = "../m"\n  b = 1\n}', "m/main.tf": GROUP}
    assert len(lint(files | others).of(RULE)) == errors


@pytest.mark.parametrize(
    ("others", "errors"),
    [
        ({}, 1),
        ({".gitignore": "*/templates/_common.tpl"}, 0),
        ({"Makefile": "a:\n\tcp platform/_common.tpl pools/templates/"}, 0),
    ],
)
def test_helpers_may_be_copied_into_a_chart(lint, others, errors):
    files = {
        "pools/templates/pool.yaml": node_pool(spec='weight: {{ include "weight" . }}'),
        "platform/_common.tpl": '{{ define "weight" }}1{{ end }}',
    }
    assert len(lint(CHART | files | others).of(RULE)) == errors


@pytest.mark.parametrize(("flags", "errors"), [("", 1), ("--set weight=$WEIGHT", 0)])
def test_a_required_value_may_come_from_the_command_line(lint, flags, errors):
    files = {
        "pools/templates/pool.yaml": node_pool(spec='weight: {{ required "it" .Values.weight }}'),
        "helmfile.yaml": "releases: [{name: pools, chart: ./pools}]",
        "up.sh": f"helmfile apply {flags}",
    }
    assert len(lint(CHART | files).of(RULE)) == errors


@pytest.mark.parametrize(("version", "errors"), [("set-by-ci", 0), ("1.0-{n}", 0), ("1.a", 1)])
def test_a_charts_version_may_be_stamped(lint, version, errors):
    files = {
        "pools/Chart.yaml": f"name: pools\nversion: {version}",
        "pools/templates/pool.yaml": node_pool(),
    }
    assert len(lint(files).of(RULE)) == errors


@pytest.mark.parametrize(
    "marker", ["%WEIGHT%", "%%WEIGHT%%", "%(weight)d", "@weight@", "<+a.weight>", "((weight))"]
)
def test_a_value_may_be_replaced(lint, marker):
    assert lint({"pool.yaml": node_pool(spec=f"weight: {marker}")}).status == 0


@pytest.mark.parametrize(
    ("line", "errors"), [("EXTRA_LIMITS", 0), ("<limits>", 0), ("{limits}", 0), ("limits", 1)]
)
def test_a_line_may_be_replaced(lint, line, errors):
    files = {"pool.yaml": node_pool(spec=f"weight: 1\n{line}\nlimits: {{cpu: 9}}")}
    assert len(lint(files).of("yaml-syntax")) == errors


@pytest.mark.parametrize(("pin", "errors"), [("vYYYYMMDD", 0), ("{pin}", 0), ("LATEST", 1)])
def test_a_pin_may_be_replaced(lint, pin, errors):
    report = lint({"class.yaml": node_class(ami=f"alias: al2023@{pin}")})
    assert len(report.of("unusable-ami-selector")) == errors


PATCH = "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {weight: 1}}"
FROM_DATA = """
    resources: [class.yaml]
    configMapGenerator: [{name: a, envs: [a.env]}]
    replacements:
    - source: {kind: ConfigMap, name: a, fieldPath: data.ROLE}
      targets: [{select: {kind: EC2NodeClass}, fieldPaths: [spec.role]}]
"""


@pytest.mark.parametrize(
    ("name", "script", "errors"),
    [
        ("api", "", 1),
        ("api", "helm template . > other/pool.yaml", 1),
        ("api", "helm template . > $TOP/nodes/pool.yaml", 0),
        ("api", "cat more >> ./kustomization.yaml", 0),
        ("POOL_NAME", "", 0),
    ],
)
def test_a_patch_may_fit_what_a_script_writes(lint, name, script, errors):
    files = {
        "nodes/kustomization.yaml": "resources: [pool.yaml]\npatches: [{path: a.yaml}]",
        "nodes/pool.yaml": node_pool(),
        "nodes/a.yaml": PATCH % name,
        "up.sh": script,
    }
    assert len(lint(files).of(RULE)) == errors


@pytest.mark.parametrize(
    ("data", "script", "errors"), [("", "", 1), ("", "echo ROLE=a >> a.env", 0), ("ROLE", "", 0)]
)
def test_a_generators_data_may_come_later(lint, data, script, errors):
    files = {"kustomization.yaml": FROM_DATA, "a.env": data, "up.sh": script}
    report = lint(files | {"class.yaml": node_class()})
    assert len(report.of(RULE) + report.of("schema-violation")) == errors


@pytest.mark.parametrize(("default", "errors"), [("a", 1), ("changeme", 0), ("ZONE_LIST", 0)])
def test_a_default_that_is_to_be_replaced_has_no_type(lint, default, errors):
    files = {
        "pools/values.yaml": f"zones: {default}",
        "pools/templates/pool.yaml": node_pool() + "{{ range .Values.zones }}{{ end }}",
    }
    assert len(lint(CHART | files).of(RULE)) == errors


@pytest.mark.parametrize("line", ["", "version:", "version: dev"])
@pytest.mark.parametrize(
    ("script", "errors"),
    [
        ("yq -i '.version = env(V)' pools/Chart.yaml", 0),
        ('sed -i "s/^version:.*/version: $V/" "./$CHART/Chart.yaml"', 0),
        ("for f in */Chart.yaml; do\n  yq e -i '.version = env(V)' $f\ndone", 0),
        ('echo "version: $V" >> pools/Chart.yaml', 0),
        ("yq -i '.version = env(V)' web/Chart.yaml", 1),
        ("yq -i '.appVersion = env(V)' pools/Chart.yaml", 1),
        ("yq .version pools/Chart.yaml", 1),
        ("helm package pools --version $V", 1),
    ],
)
def test_a_script_may_give_a_chart_its_version(lint, line, script, errors):
    files = {"pools/Chart.yaml": f"name: pools\n{line}", "pools/templates/a.yaml": node_pool()}
    report = lint(files | {"up.sh": script})
    assert (len(report.of(RULE)), len(report.skipped)) == (errors, 1 - errors)


BOOTS = 'resource "aws_launch_template" "a" {\n  user_data = "/etc/eks/bootstrap.sh ${%s}"\n}\n'
STUBS = {
    "c.yaml": {"main.tf": GROUP + BOOTS % 'yamldecode(file("c.yaml")).name', "c.yaml": "{}"},
    "c.json": {"main.tf": GROUP + BOOTS % 'jsondecode(file("c.json")).name', "c.json": ""},
    "terraform.tfvars": {
        "main.tf": GROUP + BOOTS % "var.c.name" + 'variable "c" {}',
        "terraform.tfvars": "c = {}",
    },
    "m/inputs.tf": {
        "main.tf": 'module "a" {\n  source = "./m"\n  b = 1\n}',
        "m/main.tf": GROUP,
        "m/inputs.tf": "",
    },
}


@pytest.mark.parametrize("stub", STUBS)
@pytest.mark.parametrize(("script", "errors"), [("cp envs/$1 ?", 0), ("cp ? backup", 1)])
def test_a_stub_may_be_overwritten_before_terraform_runs(lint, stub, script, errors):
    assert len(lint(STUBS[stub] | {"up.sh": script.replace("?", stub)}).of(RULE)) == errors
