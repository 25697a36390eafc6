"""What stops Helm is an error if it is certain. Each outcome was seen with `helm template`."""

import pytest

from tests.expand.helm.test_charts import POOL, application, chart, errors, never, reasons
from tests.support.manifests import node_class, node_pool

RULE = "does-not-render"
TEMPLATE = "pools/templates/nodes.yaml"
VALUES = "ttl: 1h\nweight: 10\nzones: [a]\nblank: ''\n"
INSTALLED = {"app.yaml": application()}
PARTLY_SEEN = {"app.yaml": application(more="valueFiles: [$other/a.yaml]")}
MISINDENTED = POOL.replace("kind: NodePool\n", "kind: NodePool\n  name: web\n")


def refused(report):
    return [finding["path"] for finding in report.of(RULE)]


def with_action(action, **options):
    return chart(f"{POOL}# {{{{ {action} }}}}\n", VALUES, **options)


@pytest.mark.parametrize(
    "text",
    [
        "{{ if false }}{{ toYAML 1 }}{{ end }}",
        '{{ env "HOME" }}',
        "{{ if true }}{{ $a := 1 }}{{ end }}{{ $a }}",
        "{{ $a := 1 }}{{ $a=2 }}",
        "{{ .Values.my-key }}",
        '{{ regexMatch "a\\.b" "" }}',
        "{{ quote(1) }}",
        "{{ break }}",
        "{{ range list }}{{ else if true }}{{ end }}",
        '{{ define "a" }}a{{ end }}{{ define "a" }}b{{ end }}',
        '{{ if true }}{{ define "a" }}{{ end }}{{ end }}',
    ],
)
@pytest.mark.parametrize("name", ["_helpers.tpl", "NOTES.txt"])
def test_any_template_that_go_cannot_parse_stops_the_chart(lint, name, text):
    report = lint(chart({"pool.yaml": POOL, name: text}, "ttl: Never"))
    assert (refused(report), never(report)) == ([f"pools/templates/{name}"], ["pools/values.yaml"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.j2.yaml", "{{ cluster_name }}"),
        ("a.yaml", "{% if gpu %}{{ size }}{% endif %}"),
        ("a.yaml", "# {{ .Values.${STAGE} }}"),
        ("a.yaml", "# {{ (1 | quote |) }} {{ now | date `2006` }} {{ randAlpha 5 }}"),
        ("_a.tpl", '{{ define "unused" }}{{ include "none" }}{{ end }}'),
    ],
)
def test_what_helm_accepts_or_never_sees_is_no_error(lint, name, text):
    assert errors(lint(chart({"pool.yaml": POOL, name: text}, VALUES))) == []


def test_a_chart_without_nodes_may_be_broken(lint):
    assert errors(lint(chart("# for karpenter.sh/v1\n{{ if }}", "a: ["))) == []


@pytest.mark.parametrize(
    ("action", "without_release", "partly_seen"),
    [
        ('include "none" .', True, True),
        ("nindent 2", True, True),
        (".Values.ttl .Values.zones", True, True),
        ("gt .Values.weight 0", True, False),
        ("eq .Values.ttl 1", True, False),
        ("upper .Values.weight", True, False),
        ("trunc (add 1 1) .Values.ttl", True, False),
        ("range .Values.ttl }}{{ end", True, False),
        ("range .Values.zones }}{{ .Values.ttl }}{{ end", True, False),
        ("range $i, $v := len .Values.zones }}{{ end", True, False),
        (".Value.ttl", True, False),
        ("index .Values.zones 1", True, False),
        ("trunc (add .Values.none 1) .Values.ttl", False, False),
        ("index .Values.blank 0", False, False),
        ("deepCopy .Values.none", False, False),
        ("if mod 1 0 }}{{ merge dict }}{{ end", True, True),
        (".Values.none.deeper", False, False),
        ("upper .Values.none", False, False),
        ('hasKey .Values.none "a"', False, False),
        ("len .Values.none", False, False),
    ],
)
def test_a_stop_counts_if_what_it_rests_on_is_in_sight(lint, action, without_release, partly_seen):
    files = with_action(action)
    assert refused(lint(files)) == [TEMPLATE] * without_release
    assert refused(lint(PARTLY_SEEN)) == [TEMPLATE] * partly_seen
    report = lint(INSTALLED)
    assert (refused(report), report.skipped) == ([TEMPLATE], [])


@pytest.mark.parametrize(
    "action",
    [
        "(.Values.none).deeper",
        "$a := .Values.none }}{{ $a.b.c",
        'hasKey (.Values.none) "a"',
        "and .Values.none .Values.none.deeper",
        "eq .Values.none 1",
        "gt (int .Values.weight) 0",
        ".Chart.AppVersion | trunc 63",
        'required "a" .Release.Namespace',
        'upper (split "." .Values.ttl)._3',
        'if .Values.blank }}{{ include "none" . }}{{ end',
        'if .Capabilities.APIVersions.Has "a/v1" }}{{ fail "no" }}{{ end',
        'range (lookup "v1" "Node" "" "").items }}{{ fail "no" }}{{ end',
        'required "a" (.Files.Get "made-in-ci.txt")',
    ],
)
def test_what_may_well_render_is_no_error(lint, action):
    assert errors(lint(with_action(action) | INSTALLED)) == []


@pytest.mark.parametrize("action", ['include "remote.name" .', ".Values.remote.image.tag"])
def test_a_remote_dependency_may_give_definitions_and_defaults(lint, action):
    files = with_action(action, description="dependencies: [{name: remote}]")
    assert errors(lint(files | INSTALLED)) == []


def test_a_helper_of_an_earlier_template_may_set_a_value(lint):
    setter = '{{ with .Values }}{{ $v := . }}{{ $_ := set $v "made" (dict "a" 1) }}{{ end }}'
    files = chart({"a.yaml": POOL + "# {{ .Values.made.a }}", "z.yaml": setter}, VALUES)
    assert errors(lint(files | INSTALLED)) == []


@pytest.mark.parametrize(
    "check",
    ['{{ $_ := required "a" .Values.role }}', '{{ if not .Values.role }}{{ fail "a" }}{{ end }}'],
)
def test_an_objection_is_reported_at_the_release_that_meets_it(lint, check):
    files = chart({"pool.yaml": POOL, "checks.yaml": check}, VALUES)
    assert errors(lint(files)) == []
    apps = {"good.yaml": application("{role: a}", name="a"), "bad.yaml": application("{rol: a}")}
    finding = lint(apps).one(RULE)
    assert (finding["path"], finding["related"][0]["path"]) == (
        "bad.yaml",
        "pools/templates/checks.yaml",
    )


def test_a_release_that_an_uninstalled_chart_renders_may_get_more_values(lint):
    more = "{{- with .Values.role }}\n      parameters: [{name: role, value: {{ . }}}]\n{{- end }}"
    files = with_action('required "a" .Values.role') | chart(application(more=more), folder="apps")
    assert refused(lint(files)) == []
    assert len(refused(lint({"root.yaml": application(source="path: apps", name="root")}))) == 1


def test_a_parameter_below_a_null_in_the_text_of_values_stops_helm(lint):
    more = "values: 'disk: null'\n      parameters: [{name: disk.size, value: '1'}]"
    app = application(more=more).replace("      valuesObject: {}\n", "")
    assert refused(lint(chart(POOL, VALUES) | {"app.yaml": app})) == ["app.yaml"]


def test_a_fault_of_many_releases_is_reported_once(lint):
    apps = {f"{name}.yaml": application(name=name) for name in "abc"}
    assert refused(lint(with_action("gt .Values.weight 0") | apps)) == [TEMPLATE]


@pytest.mark.parametrize(
    "form",
    [
        "%s",
        "{{- if .Values.enabled }}\n%s{{- end }}",
        "{{- range .Values.pools }}\n---\n%s{{- end }}",
        '{{- define "pool" }}\n%s{{- end }}\n{{ if .Values.a }}{{ include "pool" . }}{{ end }}',
        '{{- if .Capabilities.APIVersions.Has "karpenter.sh/v1" }}\n%s{{- end }}',
    ],
)
@pytest.mark.parametrize("users", [{}, PARTLY_SEEN])
def test_lines_that_no_value_mends_are_an_error(lint, form, users):
    assert errors(lint(chart(form % POOL) | users)) == []
    assert refused(lint(chart(form % MISINDENTED))) == [TEMPLATE]


def test_broken_lines_in_an_optional_arm_count_until_a_release_leaves_it_out(lint):
    arm = "  {{- if .Values.cpu }}\n  limits:\n     cpu: 1\n    memory: 1Gi\n  {{- end }}\n"
    assert refused(lint(chart(POOL + arm, VALUES))) == [TEMPLATE]
    assert refused(lint(INSTALLED)) == []


def test_an_example_default_of_another_template_breaks_only_a_release(lint):
    files = chart({"pool.yaml": POOL, "a.yaml": "host: {{ .Values.host }}\nb: 1"}, "host: '*'")
    assert refused(lint(files)) == []
    assert len(refused(lint(INSTALLED))) == 1


@pytest.mark.parametrize("form", ["%s", "{{ if .Values.enabled }}\n%s{{ end }}"])
def test_a_misspelt_field_in_an_optional_arm_is_found(lint, form):
    arm = "  {{- with .Values.limits }}\n  limitz: {{ toJson . }}\n  {{- end }}\n"
    assert lint(chart(form % (POOL + arm), VALUES)).underlined("unknown-field") == ["limitz"]
    assert errors(lint(chart(form % (POOL + arm.replace("limitz", "limits")), VALUES))) == []


def test_text_that_starts_with_a_blank_is_quoted_as_it_would_be(lint):
    line = '  a: {{ toYaml (list (print .Values.blank "%")) | nindent 4 }}\n'
    assert refused(lint(chart(POOL + line, VALUES) | INSTALLED)) == []


def test_a_comma_that_a_loop_writes_is_no_fault(lint):
    line = "  a: [{{ range $i, $z := .Values.zones }}{{ if $i }}, {{ end }}{{ $z }}{{ end }}]\n"
    assert refused(lint(chart(POOL + line, VALUES))) == []


def test_an_empty_map_among_entries_breaks_only_a_release(lint):
    lines = "  limits:\n    cpu: 1\n    {{- toYaml .Values.more | nindent 4 }}\n"
    assert refused(lint(chart(POOL + lines, VALUES + "more: {}"))) == []
    assert len(refused(lint(INSTALLED))) == 1


@pytest.mark.parametrize("path", ["values.yaml", "values-prod.yaml", "env/prod.yaml"])
@pytest.mark.parametrize(
    "text", ["ttl: 1h\n  a: 1", "<<<<<<< a\nttl: 1h\n=======\nttl: 2h\n>>>>>>> b\n"]
)
def test_values_that_do_not_parse_are_an_error(lint, path, text):
    report = lint(chart(POOL, VALUES, others={path: text}))
    assert {one["path"] for one in report.findings if one["severity"] == "error"} == {
        f"pools/{path}"
    }


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("name: pools", 1),
        ("name: pools\nversion: latest", 1),
        ("name: pools\nversion: 1.0.0\ntype: app", 1),
        ("name: pools\nversion: 1.0.0\ndependencies: [{name: a}, {name: a}]", 1),
        ("name: pools\nversion: ${VERSION}", 0),
        ("name: pools\nversion: 1.0", 0),
    ],
)
def test_a_description_that_helm_refuses_is_an_error(lint, text, count):
    assert (
        refused(lint(chart(POOL, VALUES) | {"pools/Chart.yaml": text}))
        == ["pools/Chart.yaml"] * count
    )


@pytest.mark.parametrize("rules", ["**/*.bak", "*.sh\n!files/boot.sh"])
def test_ignore_rules_that_helm_refuses_are_an_error(lint, rules):
    assert refused(lint(chart(POOL, VALUES, others={".helmignore": rules}))) == [
        "pools/.helmignore"
    ]


def test_what_only_one_helm_refuses_is_no_error(lint):
    loop = "{{ range .Values.pools }}# {{ .ttl }}{{ end }}\n"
    key = '{{ if not (hasKey .Values.pools "a") }}{{ fail "no" }}{{ end }}\n'
    for text in (loop, key):
        assert errors(lint(chart(POOL + text, VALUES + "pools: {a: null}") | INSTALLED)) == []


def test_a_key_repeated_in_a_switched_off_template_is_a_duplicate(lint):
    template = "{{ if .Values.enabled }}\n" + node_class() + "  role: other\n{{ end }}"
    report = lint(chart(template))
    assert (len(report.of("duplicate-key")), list(reasons(report))) == (1, [TEMPLATE])


@pytest.mark.parametrize(
    ("action", "count"), [('fail "a" | or true', 1), ('or true (fail "a")', 0)]
)
def test_what_is_piped_into_or_is_run_even_if_it_is_not_needed(lint, action, count):
    assert len(refused(lint(with_action(action) | INSTALLED))) == count


def test_a_class_is_known_by_its_kind_if_its_first_line_is_broken(lint):
    template = node_class().replace("apiVersion:", "apiVersion")
    assert refused(lint(chart(template, VALUES) | INSTALLED)) == [TEMPLATE]


@pytest.mark.parametrize(
    ("words", "is_shown"), [('"set a lifetime"', True), ('(print "set a " "lifetime" 1)', False)]
)
def test_the_charts_own_words_say_what_is_required_unless_they_are_computed(lint, words, is_shown):
    files = {
        "app.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a},"
        " spec: {source: {repoURL: 'https://example.com/a.git', path: pools}}}",
        "pools/Chart.yaml": "{name: pools, version: 1.0.0}",
        "pools/templates/pool.yaml": node_pool(
            template=f"expireAfter: {{{{ required {words} .Values.ttl }}}}"
        ),
    }
    assert ("set a lifetime" in lint(files).one("does-not-render")["message"]) == is_shown
