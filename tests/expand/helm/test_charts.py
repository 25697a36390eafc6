from textwrap import dedent

import pytest

from tests.support.manifests import node_class, node_pool

TTL = "missing-node-ttl"
POOL = node_pool(template="expireAfter: {{ .Values.ttl }}")


def chart(templates, values="", *, folder="pools", description="", others=None):
    name = folder.rpartition("/")[2]
    files = {"Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: 0.1.0\n{dedent(description)}"}
    named = templates if isinstance(templates, dict) else {"nodes.yaml": templates}
    files |= {f"templates/{path}": content for path, content in named.items()}
    files |= {"values.yaml": values, **(others or {})}
    return {f"{folder}/{path}": content for path, content in files.items()}


def application(values="{}", *, source="path: pools", name="web", more=""):
    return (
        f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name}\nspec:\n"
        f"  source:\n    repoURL: https://git.example.org/a.git\n    {source}\n"
        f"    helm:\n      valuesObject: {values}\n      {more}\n"
    )


def never(report):
    """Where an explicit `Never` is reported."""
    return [path for path, text in report.places(TTL) if text == "Never"]


def errors(report):
    return [finding["message"] for finding in report.findings if finding["severity"] == "error"]


def reasons(report):
    return {entry["path"]: entry["reason"] for entry in report.skipped}


class TestUsers:
    def test_a_chart_without_users_is_judged_by_its_defaults(self, lint):
        assert never(lint(chart(POOL, "ttl: Never"))) == ["pools/values.yaml"]

    @pytest.mark.parametrize(
        ("path", "content"),
        [
            ("pools/values-prod.yaml", "ttl: {}"),
            ("clusters/prod/pools.yaml", "ttl: {}"),
            ("apps/web.yaml", application("{{ttl: {}}}")),
        ],
    )
    def test_a_user_replaces_the_defaults(self, lint, path, content):
        files = chart(POOL, "ttl: Never")
        assert never(lint(files | {path: content.format("24h")})) == []
        assert never(lint(files | {path: content.format("Never")})) == [path]

    @pytest.mark.parametrize("content", ["other: 1", "kind: Thing\nttl: 24h"])
    def test_a_namesake_that_does_not_fit_is_no_user(self, lint, content):
        files = chart(POOL, "ttl: Never") | {"ci/pools.yaml": content}
        assert never(lint(files)) == ["pools/values.yaml"]

    def test_a_namesake_fits_by_a_key_that_only_a_template_reads(self, lint):
        assert never(lint(chart(POOL) | {"live/pools.yaml": "ttl: Never"})) == ["live/pools.yaml"]

    def test_given_values_are_layered_in_order(self, lint):
        files = chart(POOL) | {"a.yaml": "ttl: Never", "b.yaml": "ttl: 24h"}
        assert never(lint(files, "--values", "a.yaml", "--values", "b.yaml")) == []
        assert never(lint(files, "--values", "b.yaml", "--values", "a.yaml")) == ["a.yaml"]

    def test_a_values_file_of_a_release_is_not_judged_again_by_itself(self, lint):
        files = chart(POOL, "ttl: 1h", others={"values-a.yaml": "ttl: Never"})
        files["app.yaml"] = application("{ttl: 24h}", more="valueFiles: [values-a.yaml]")
        assert never(lint(files)) == []

    def test_naming_a_values_file_gives_the_findings_that_it_takes_part_in(self, lint):
        users = {"values-a.yaml": "size: 1", "values-b.yaml": "ttl: 24h"}
        files = chart(POOL, "ttl: Never", others=users)
        assert never(lint(files | {".nodevet.yaml": "{}"}, "pools/values-a.yaml")) == [
            "pools/values.yaml"
        ]
        assert never(lint(files, "pools/values-b.yaml")) == []
        (finding,) = lint(files).of(TTL)
        related = {place["path"] for place in finding["related"]}
        assert related >= {"pools/values-a.yaml", "pools/templates/nodes.yaml"}
        assert "pools/values-b.yaml" not in related

    def test_applications_that_a_chart_renders_are_users(self, lint):
        apps = chart(application("{ttl: {{ .Values.life }} }"), "life: Never", folder="zapps")
        assert never(lint(chart(POOL, "ttl: Never") | apps)) == ["zapps/values.yaml"]

    def test_an_application_may_manage_its_own_chart(self, lint):
        report = lint(chart({"self.yaml": application(), "pool.yaml": POOL}, "ttl: Never"))
        assert (never(report), report.skipped) == (["pools/values.yaml"], [])

    def test_objects_in_the_values_of_a_generic_chart_are_found(self, lint):
        template = "{{- range .Values.objects }}\n---\n{{- toYaml . }}\n{{- end }}"
        pool = node_pool(template="expireAfter: Never").replace("\n", "\n  ")
        assert never(lint(chart(template, f"objects:\n- {pool}"))) == ["pools/values.yaml"]


class TestSubcharts:
    def parent(self, dependency, values, folder="top/charts/pools"):
        top = chart({}, values, folder="top", description=f"dependencies: [{dependency}]")
        return top | chart(POOL, "ttl: Never", folder=folder)

    def test_an_alias_takes_the_parents_values(self, lint):
        files = self.parent("{name: pools, version: 0.1.0, alias: web}", "web: {ttl: Never}")
        assert never(lint(files)) == ["top/values.yaml"]

    def test_a_file_dependency_is_judged_only_through_its_parent(self, lint):
        dependency = "{name: pools, repository: 'file://../pools'}"
        report = lint(self.parent(dependency, "pools: {ttl: 1h}", folder="pools"))
        assert (never(report), report.summary["objects"]) == ([], 1)

    def test_a_subchart_that_is_switched_off_is_judged_as_if_on(self, lint):
        report = lint(self.parent("{name: pools, condition: pools.use}", "pools: {use: false}"))
        assert never(report) == ["top/charts/pools/values.yaml"]
        assert "switched off" in reasons(report)["top/charts/pools/templates/nodes.yaml"]

    def test_charts_that_depend_on_each_other_end(self, lint):
        needs = "dependencies: [{{name: {0}, repository: 'file://../{0}'}}]".format
        files = chart(POOL, "ttl: Never", description=needs("other"))
        files |= chart({}, folder="other", description=needs("pools"))
        assert never(lint(files)) == ["pools/values.yaml"]

    def test_a_wrapper_installs_karpenter(self, lint):
        description = "dependencies: [{name: karpenter, version: 1.8.2, repository: 'oci://a/b'}]"
        values = "karpenter:\n  settings: {clusterName: larch}\n"
        report = lint(chart({}, values, folder="karpenter", description=description))
        assert report.one("missing-interruption-queue")["path"].startswith("karpenter/")
        report = lint({"karpenter/values.yaml": values.replace("larch", '""')})
        assert report.of("missing-interruption-queue") == []


class TestUnknowns:
    OPTIONAL_ROLE = node_class().replace(
        "  role: node\n", "  {{- with .Values.role }}\n  role: {{ . }}\n  {{- end }}\n"
    )

    def test_a_blank_that_the_installer_fills_is_no_error_until_a_release_omits_it(self, lint):
        files = chart(self.OPTIONAL_ROLE, 'role: ""')
        assert errors(lint(files)) == []
        assert "role" in errors(lint(files | {"app.yaml": application()}))[0]
        assert errors(lint({"app.yaml": application(more="valueFiles: [$other/a.yaml]")})) == []

    def test_a_field_that_no_value_can_add_is_missed(self, lint):
        template = POOL.replace("      requirements:\n        []\n", "")
        assert "requirements" in errors(lint(chart(template, "ttl: 1h")))[0]

    def test_blanks_inside_passed_through_defaults_are_unknown(self, lint):
        template = (
            node_class().partition("spec:")[0] + "spec: {{ toYaml .Values.spec | nindent 2 }}"
        )
        values = (
            'spec: {role: "", subnetSelectorTerms: [], amiSelectorTerms: [{alias: al2023@latest}]}'
        )
        report = lint(chart(template, values))
        assert (errors(report), report.underlined("floating-ami")) == ([], ["al2023@latest"])

    @pytest.mark.parametrize(("condition", "count"), [(".Values.limit", 1), ("lookup 1 2 3 4", 0)])
    def test_only_a_decided_arm_leaves_a_field_absent(self, lint, condition, count):
        limits = f"  {{{{- if {condition} }}}}\n  limits: {{cpu: 100}}\n  {{{{- end }}}}\n"
        assert len(lint(chart(POOL + limits)).of("missing-limits")) == count

    @pytest.mark.parametrize(("version", "count"), [("1.34", 0), ("1.31", 1)])
    def test_the_given_kubernetes_version_picks_the_arm(self, lint, version, count):
        is_new = 'semverCompare ">=1.33-0" .Capabilities.KubeVersion.Version'
        ttl = f'expireAfter: {{{{ ternary "1h" "Never" ({is_new}) }}}}'
        report = lint(chart(node_pool(template=ttl)), "--kubernetes-version", version)
        assert len(never(report)) == count

    SWITCHED = f"{{{{- if .Values.enabled }}}}\n{POOL}---\n{node_class()}{{{{- end }}}}\n"

    def test_a_chart_that_is_off_by_default_is_judged_with_its_other_defaults(self, lint):
        report = lint(chart(self.SWITCHED, "enabled: false\nttl: Never"))
        assert report.places("floating-ami") == [("pools/templates/nodes.yaml", "al2023@latest")]
        assert (never(report), errors(report)) == (["pools/values.yaml"], [])
        assert "switched off" in reasons(report)["pools/templates/nodes.yaml"]

    def test_the_defaults_of_what_every_user_switches_off_are_dead(self, lint):
        files = chart(self.SWITCHED, "enabled: true\nttl: Never")
        report = lint(files | {"app.yaml": application("{enabled: false}")})
        assert (never(report), len(report.of("floating-ami"))) == ([], 1)

    def test_a_switched_off_class_whose_head_is_included_is_judged(self, lint):
        head = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass"
        computed = 'apiVersion: {{ include "api" . }}\nkind: {{ include "kind" . }}'
        helpers = '{{ define "api" }}karpenter.k8s.aws/v1{{ end }}'
        helpers += '{{ define "kind" }}EC2NodeClass{{ end }}'
        template = "{{ if .Values.on }}\n" + node_class().replace(head, computed) + "{{ end }}"
        assert computed in template
        assert lint(chart({"_a.tpl": helpers, "class.yaml": template})).of("floating-ami")

    def test_a_command_that_helm_refuses_only_when_it_runs_spoils_nothing(self, lint):
        template = POOL + "{{ $v := 1 }}{{ if false }}{{ range $v .sizes }}a{{ end }}{{ end }}"
        report = lint(chart(template, "ttl: Never"))
        assert (never(report), report.skipped) == (["pools/values.yaml"], [])


class TestFiles:
    def test_a_script_is_reported_in_its_own_file(self, lint):
        template = node_class(user_data='{{- .Files.Get "files/boot.sh" | nindent 4 }}')
        report = lint(chart(template, others={"files/boot.sh": "#!/bin/bash\ndnf update -y\n"}))
        finding = report.one("unpinned-package-upgrade")
        assert (finding["path"], finding["line"]) == ("pools/files/boot.sh", 2)

    def test_manifests_that_a_template_fetches_are_judged_only_as_rendered(self, lint):
        template = '{{ range .Files.Glob "pools/*" }}{{ tpl (toString .) $ }}{{ end }}'
        report = lint(chart(template, "ttl: Never", others={"pools/web.yaml": POOL}))
        assert (never(report), report.summary["objects"]) == (["pools/values.yaml"], 1)

    def test_an_ignored_template_is_not_rendered(self, lint):
        templates = {"a.yaml": POOL, "a.yaml.bak": POOL}
        assert lint(chart(templates, others={".helmignore": "*.bak"})).summary["objects"] == 1


class TestBadInput:
    @pytest.mark.parametrize(
        "other",
        ["{{ if }}", '{{ fail "no" }}', "a: [", '{{ tpl "{{ tpl . . }}" . }}', '{{ define "a" }}'],
    )
    def test_a_broken_template_hides_no_other(self, lint, other):
        report = lint(chart({"pool.yaml": POOL, "z.yaml": other}, "ttl: Never"))
        assert (never(report), report.skipped) == (["pools/values.yaml"], [])

    @pytest.mark.parametrize(
        ("addition", "reason"),
        [
            ("{{ 0x1p-2 }}", "does not parse"),
            ("{{ until 9999999 }}", "steps (the limit)"),
            ('  {{- include "remote.spec" . | nindent 2 }}', "`remote.spec` cannot be found"),
            ('# {{ .Files.Get "../../secret" }}', "`../../secret` cannot be found"),
            ("  a: 1\n  {{ .Values.blank }}\n    weight: 1", "does not parse"),
        ],
    )
    def test_what_cannot_be_rendered_is_listed_and_the_rest_is_checked(
        self, lint, addition, reason
    ):
        templates = {"pool.yaml": POOL + addition, "class.yaml": node_class()}
        report = lint(chart(templates, "ttl: 1h", description="dependencies: [{name: remote}]"))
        assert reason in reasons(report)["pools/templates/pool.yaml"]
        assert (errors(report), len(report.of("floating-ami"))) == ([], 1)

    def test_output_that_helm_would_refuse_is_an_error(self, lint):
        finding = lint(chart(POOL, "ttl: 'a: b'")).one("does-not-render")
        assert finding["path"] == "pools/values.yaml"

    def test_only_a_key_that_the_template_itself_repeats_is_a_duplicate(self, lint):
        template = POOL + "  weight: 1\n  {{- toYaml .Values.more | nindent 2 }}\n"
        assert errors(lint(chart(template, "ttl: 1h\nmore: {weight: 2}"))) == []
        assert lint(chart(POOL + "  weight: 1\n  weight: 2\n", "ttl: 1h")).of("duplicate-key")

    @pytest.mark.parametrize("values", ["ttl: [", "- a", b"\xff\xfe\xfd"])
    def test_broken_defaults_are_an_error_and_hide_nothing(self, lint, values):
        report = lint(chart({"pool.yaml": POOL, "class.yaml": node_class()}, values))
        failing = [one["path"] for one in report.findings if one["severity"] == "error"]
        assert (failing, len(report.of("floating-ami"))) == (["pools/values.yaml"], 1)

    @pytest.mark.parametrize(
        "description",
        ["[", "- a", "name: [a]\ndependencies: [1, {name: a, tags: 2, condition: []}]"],
    )
    def test_a_malformed_description_does_not_stop_the_rendering(self, lint, description):
        files = chart(POOL, "ttl: Never") | {"pools/Chart.yaml": description}
        assert never(lint(files)) == ["pools/values.yaml"]


class TestUnseenCharts:
    def test_node_settings_are_checked_at_any_depth_without_a_schema(self, lint):
        values = "{a: [{expireAfter: Never}], b: {c: {amiSelectorTerms: [{alias: al2023@latest}]}}}"
        report = lint({"app.yaml": application(values, source="chart: nodes")})
        assert (never(report), errors(report)) == (["app.yaml"], [])
        assert report.underlined("floating-ami") == ["al2023@latest"]
        assert "the chart `nodes`" in reasons(report)["app.yaml"]

    @pytest.mark.parametrize(
        "values", ["{cache: {expireAfter: 5m}}", "{pool: {enabled: false, expireAfter: Never}}"]
    )
    def test_foreign_and_dead_settings_are_left_alone(self, lint, values):
        report = lint({"app.yaml": application(values, source="chart: redis")})
        assert (report.summary["objects"], report.skipped) == (0, [])

    CLASS = "{class: {amiFamily: AL2023, subnets: 5, userData: %s}}"

    def test_the_other_fields_of_a_class_are_checked_too(self, lint):
        values = self.CLASS % '"#!/bin/bash\\ndnf update -y"'
        report = lint({"app.yaml": application(values, source="chart: nodes")})
        assert (len(report.of("unpinned-package-upgrade")), errors(report)) == (1, [])

    def test_lines_that_the_chart_may_wrap_are_no_user_data(self, lint):
        report = lint({"app.yaml": application(self.CLASS % "echo a", source="chart: nodes")})
        assert (report.summary["objects"], report.findings) == (1, [])

    SPECS = """pools:
  - spec:
      disruption: {consolidationPolicy: WhenEmpty}
      template:
        spec:
          expireAfter: Never
          requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]
"""

    def test_the_fields_of_one_pool_make_one_object(self, lint):
        files = {"v/a.yaml": self.SPECS}
        files["app.yaml"] = application(source="chart: nodes", more="valueFiles: [$v/v/a.yaml]")
        report = lint(files)
        assert (report.summary["objects"], never(report)) == (1, ["v/a.yaml"])
        assert "v/a.yaml" not in reasons(report)

    def test_values_with_specs_that_nothing_reads_are_listed(self, lint):
        report = lint({"a.yaml": self.SPECS, "b.yaml": "cache: {expireAfter: 5m, limits: 1}"})
        assert (report.findings, list(reasons(report))) == ([], ["a.yaml"])

    def test_the_values_for_a_remote_dependency_are_checked(self, lint):
        description = "dependencies: [{name: nodes, repository: 'https://example.org'}]"
        files = chart({}, "nodes: {web: {expireAfter: Never}}", description=description)
        assert never(lint(files)) == ["pools/values.yaml"]
