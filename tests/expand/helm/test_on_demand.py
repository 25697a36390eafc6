"""A template is rendered only if it may give what is asked for, and that loses nothing."""

import json
from random import Random

import pytest
import yaml

from nodevet.expand.helm.rendering import Renderer
from tests.expand.helm.test_charts import POOL, application, chart, never
from tests.support import gitops
from tests.support.manifests import node_pool
from tests.support.samples import immortal_pool

BUDGET = """apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app}
spec:
  maxUnavailable: %s
  selector: {matchLabels: {app: a}}
"""
WORKLOAD = """apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {}
  template:
    metadata:
      annotations:
        %s
    spec:
      containers: [{name: a, image: a}]
"""
MARK = 'karpenter.sh/do-not-evict: "true"'
BESIDE = {"pool.yaml": node_pool("beside", template="expireAfter: 1h")}
OBJECTS = {
    "missing-node-ttl": immortal_pool(),
    "pdb-blocks-drain": BUDGET % 0,
    "ineffective-do-not-disrupt": WORKLOAD % MARK,
}


def routes(text):
    """Ways for a chart to print some YAML: an action, helpers, values and other files."""
    data, defined = yaml.safe_load(text), '{{ define "a.b" }}' + text + "{{ end }}"
    deep, string = {"x": {"y": data}}, {"x": text}
    changer = "templates/z.yaml"  # Helm renders it first
    return [
        ('include "a.b" .', defined, {}, {}),
        ('include "c" .', '{{ define "c" }}{{ template "a.b" }}{{ end }}' + defined, {}, {}),
        ("include .Values.name .", defined, {"name": "a.b"}, {}),
        ('include (printf "%s.b" "a") .', defined, {}, {}),
        ('include (printf "%[1]s.b" "a") .', defined, {}, {}),
        ('include (print $.Template.BasePath "/_o.yaml") .', "", {}, {"templates/_o.yaml": text}),
        ('include "c" .Values.x', '{{ define "c" }}{{ toYaml .y }}{{ end }}', deep, {}),
        ('include "c" (dict "r" $)', '{{ define "c" }}{{ .r.Values.x }}{{ end }}', string, {}),
        (
            'include "c" (dict "Values" .Values.x)',
            '{{ define "c" }}{{ toYaml .Values.y }}{{ end }}',
            deep,
            {},
        ),
        ("toYaml .Values.x.y", "", deep, {}),
        ("toYaml (.Values.x).y", "", deep, {}),
        ('toYaml (index .Values "x" "y")', "", deep, {}),
        ('toYaml (dig "Values" "x" "y" 0 .)', "", deep, {}),
        ('toYaml (get $ (print "Val" "ues")).x.y', "", deep, {}),
        ("tpl .Values.t .", "", deep | {"t": "{{ toYaml .Values.x.y }}"}, {}),
        (
            "tpl .Values.t .",
            defined,
            {"t": "{{ tpl .Values.u . }}", "u": '{{ template "a.b" }}'},
            {},
        ),
        ('.Files.Get "o/a.txt"', "", {}, {"o/a.txt": text}),
        (".Files.Get .Values.name", "", {"name": "o/a.txt"}, {"o/a.txt": text}),
        ('tpl (.Files.Get "o/a.txt") .', "", string, {"o/a.txt": "{{ .Values.x }}"}),
        ("toYaml .Values.w", "", deep, {changer: '{{ $_ := set .Values "w" .Values.x.y }}'}),
        (
            "toYaml .Values.w",
            "",
            deep | {"w": {}, "v": {}},
            {
                changer: "{{ $_ := merge .Values.v .Values.x.y }}",
                "templates/y.yaml": "{{ $w := .Values.w }}{{ $_ := merge $w .Values.v }}",
            },
        ),
    ]


def routed(random, rule, route):
    is_part = rule == "ineffective-do-not-disrupt" and random.random() < 0.5
    action, helpers, values, others = routes(MARK if is_part else OBJECTS[rule])[route]
    before = random.choice(["", "kind: Service\n---\n", "{{/* a */}}\n", "a: {{ 1 }}\n---\n"])
    forms = ["{{ %s }}", "{{ if 1 }}{{ %s }}{{ end }}", "{{ $a := %s }}\n{{ $a | nindent 0 }}"]
    forms.append("kind: List\nitems:\n  - {{ %s | nindent 4 }}")
    form = WORKLOAD % "{{- %s | nindent 8 }}" if is_part else random.choice(forms)
    templates = {"a.yaml": before + form % action, "_helpers.tpl": helpers}
    return chart(templates, json.dumps(values), others=others)


@pytest.mark.parametrize("rule", OBJECTS)
@pytest.mark.parametrize("route", range(len(routes("a: b"))))
def test_an_object_is_found_by_every_route(lint, monkeypatch, rule, route):
    files = BESIDE | routed(Random(f"{rule}{route}"), rule, route)
    report = lint(files)
    assert [one for one in report.of(rule) if one["path"].startswith("pools/")]
    monkeypatch.setenv("NODEVET_EXHAUSTIVE", "1")
    whole = lint(files)
    assert (whole.findings, whole.skipped) == (report.findings, report.skipped)


@pytest.mark.parametrize("rule", OBJECTS)
@pytest.mark.parametrize("action", ['include "more" .', ".Values.more", '.Files.Get "more.txt"'])
def test_an_action_within_one_object_may_print_the_next(lint, rule, action):
    more = f"\n---\n{OBJECTS[rule]}"
    templates = {
        "a.yaml": "kind: Service\nspec:\n  a: b\n  {{ " + action + " }}",
        "_helpers.tpl": '{{ define "more" }}' + more + "{{ end }}",
    }
    values = json.dumps({"more": more} if "Values" in action else {})
    report = lint(BESIDE | chart(templates, values, others={"more.txt": more}))
    assert [one for one in report.of(rule) if one["path"].startswith("pools/")]


@pytest.mark.parametrize("rule", OBJECTS)
def test_an_object_is_found_in_the_values_that_a_generated_config_map_holds(lint, rule):
    source = "{chart: ./pools, sourceRef: {kind: GitRepository, name: flux-system}}"
    spec = f"chart: {{spec: {source}}}, valuesFrom: [{{kind: ConfigMap, name: v}}]"
    generator = "configMapGenerator: [{name: v, files: [values.yaml=prod.yaml]}]"
    files = {
        "a/kustomization.yaml": f"resources: [release.yaml]\n{generator}",
        "a/release.yaml": gitops.helm_release(spec, "web"),
        "a/prod.yaml": yaml.dump({"extra": yaml.safe_load(OBJECTS[rule])}),
    }
    report = lint(BESIDE | chart("{{ toYaml .Values.extra }}") | files)
    assert [one["path"] for one in report.of(rule)] == ["a/prod.yaml"]


@pytest.fixture
def runs(monkeypatch):
    """The names of the templates that were run."""
    found, render = [], Renderer._render

    def recorded(self, page, *others):
        found.append(page.name.rpartition("/")[2])
        return render(self, page, *others)

    monkeypatch.setattr(Renderer, "_render", recorded)
    return found


def test_templates_that_cannot_answer_are_not_run(lint, runs):
    templates = {
        "app.yaml": WORKLOAD % "{{- toYaml .Values.plain | nindent 8 }}",
        "marked.yaml": WORKLOAD % "{{- toYaml .Values.marks | nindent 8 }}",
        "y.yaml": '{{ $_ := set .Values "other" 1 }}',
        "job.yaml": "kind: Workflow\nspec:\n  {{ .Values.ref }}\n  {{ toYaml .Values.marks }}\n",
        "secret.yaml": "kind: Secret\n{{- $a := b64dec .Values.ttl }}\n",
    }
    values = f"ttl: 1h\nplain: {{a: b}}\nmarks: {{{MARK}}}\nref: 'a: {{kind: Job}}'"
    lint(BESIDE | chart(templates, values))
    assert set(runs) == {"marked.yaml"}


def test_a_template_without_nodes_runs_once_for_releases_that_give_it_the_same(lint, runs):
    apps = {f"apps/{n}.yaml": application(f"{{ttl: {n}h}}", name=f"a{n}") for n in range(1, 5)}
    lint(chart({"pool.yaml": POOL, "note.yaml": "a: {{ .Values.note }}"}, "note: b") | apps)
    assert (runs.count("pool.yaml"), runs.count("note.yaml")) == (4, 1)


def test_a_template_that_changes_values_runs_once_for_itself_and_once_for_the_rest(lint, runs):
    pools = {
        f"{name}.yaml": node_pool(name, template="expireAfter: {{ .Values.ttl }}") for name in "abc"
    }
    report = lint(chart(pools | {"z.yaml": '{{ $_ := set .Values "ttl" "Never" }}'}, "ttl: 1h"))
    assert (set(never(report)), runs.count("z.yaml")) == ({"pools/templates/z.yaml"}, 2)


def test_a_change_does_not_reach_a_template_that_helm_renders_earlier(lint):
    templates = {"a.yaml": '{{ $_ := set .Values "ttl" "Never" }}' + node_pool("a"), "b.yaml": POOL}
    assert never(lint(chart(templates, "ttl: 1h"))) == []


def test_a_runaway_template_runs_once_for_many_releases(lint, runs):
    apps = {f"apps/{n}.yaml": application(f"{{other: {n}}}", name=f"a{n}") for n in range(9)}
    report = lint(chart(POOL + "{{ range 999999999 }}a{{ end }}", "ttl: 1h") | apps)
    assert (runs, "(the limit)" in report.skipped[0]["reason"]) == (["nodes.yaml"], True)


def test_a_budget_that_blocks_by_a_default_in_its_template_is_found(lint):
    files = chart(BUDGET % '{{ .Values.pdb.max | default "0%" }}', "pdb: {}")
    assert lint(BESIDE | files).one("pdb-blocks-drain")["path"] == "pools/templates/nodes.yaml"


def test_a_rendered_release_gets_its_values_from_a_rendered_config_map(lint):
    source = "chart: {spec: {chart: pools, sourceRef: {kind: GitRepository, name: a}}}"
    templates = {
        "a.yaml": gitops.helm_release(f"{source}, valuesFrom: [{{kind: ConfigMap, name: v}}]", "a"),
        "b.yaml": gitops.config_map("v", "values.yaml: 'ttl: Never'"),
    }
    files = chart(POOL, "ttl: 1h") | chart(templates, folder="apps")
    assert never(lint(files)) == ["apps/templates/b.yaml"]
