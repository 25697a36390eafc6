import pytest

from tests.support.gitops import application_set, karpenter
from tests.support.manifests import node_class

CHART = {
    "chart/Chart.yaml": "name: nodes\nversion: 1.0.0\n",
    "chart/values.yaml": "ami: none\n",
    "chart/templates/class.yaml": node_class(ami="alias: {{ .Values.ami }}"),
}
ENVIRONMENTS = {"env/dev.yaml": "ami: al2023@latest", "env/prod.yaml": "ami: al2023@v20260714"}
QUEUE = "settings: {interruptionQueue: q}"


def fleet(files):
    source = f"path: chart, helm: {{valueFiles: {files}}}"
    return {"set.yaml": application_set("{clusters: {}}", "{{name}}", source)}


def helmfile(environments, values):
    release = f"releases:\n- name: n\n  chart: ./chart\n  values:\n  - {values}\n"
    return {"helmfile.yaml.gotmpl": f"{environments}\n---\n{release}"}


@pytest.mark.parametrize(
    "user",
    [
        fleet(["../env/{{name}}.yaml"]),
        fleet(["$values/env/{{ .name }}.yaml"]),
        helmfile("environments: {dev: {}, prod: {}}", "env/{{ .Environment.Name }}.yaml"),
        helmfile("bases: [remote.yaml]", "env/{{ .Environment.Name }}.yaml"),
        helmfile("environments: {dev: {values: [env/dev.yaml]}}", "v.yaml.gotmpl"),
    ],
)
def test_each_environment_is_a_release(lint, user):
    report = lint(CHART | ENVIRONMENTS | user | {"v.yaml.gotmpl": "ami: {{ .Values.ami }}"})
    assert report.places("floating-ami") == [("env/dev.yaml", "al2023@latest")]
    assert not report.of("schema-violation")


def test_a_placeholder_has_one_value_in_a_release(lint):
    more = {"more/dev.yaml": "ami: al2023@v20260714", "more/prod.yaml": "other: 1"}
    report = lint(CHART | ENVIRONMENTS | more | fleet(["/env/{{x}}.yaml", "/more/{{x}}.yaml"]))
    assert not report.of("floating-ami")
    assert report.summary["objects"] == 2


def test_a_pattern_without_a_match_is_listed(lint):
    report = lint(CHART | fleet(["values-{{name}}.yaml"]))
    assert "values-{{name}}.yaml" in report.skipped[0]["reason"]
    assert report.severities("schema-violation") == ["note"]


WRAPPER = {
    "c/Chart.yaml": "name: karpenter\ndependencies: [{name: karpenter, version: 1.8.2}]",
    "c/values.yaml": f"karpenter: {{{QUEUE}}}",
}


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (WRAPPER | {"prod/karpenter.yaml": "karpenter: {settings: {clusterName: p}}"}, 0),
        (WRAPPER | {"prod/values.yaml": "karpenter: {settings: {clusterName: p}}"}, 0),
        ({"karpenter/all.yaml": QUEUE, "karpenter/p.yaml": "settings: {clusterName: p}"}, 0),
        ({"karpenter/p.yaml": "settings: {clusterName: p}"}, 1),
    ],
)
def test_a_layer_is_no_whole_release(lint, files, count):
    assert len(lint(files).of("missing-interruption-queue")) == count


@pytest.mark.parametrize(
    ("version", "is_old"),
    [
        *((one, True) for one in ("0.32.x", "~0.37.0", "^0.36.1", "0.x", ">=0.33 <1.0.0", "~1.0")),
        *((one, False) for one in ("1.x", "^1.0.0", ">=0.32.0", "~1.8.0", "<0.33 || >1", "*")),
    ],
)
def test_a_range_means_the_newest_minor_that_fits(lint, version, is_old):
    release = karpenter(f"'{version}'", "values: {settings: {clusterName: p}}")
    assert bool(lint({"hr.yaml": release}).of("node-repair-disabled")) != is_old
