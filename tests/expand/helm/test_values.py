"""Which values reach a chart and its subcharts."""

import pytest

from tests.expand.helm.test_charts import POOL, application, chart, errors, never
from tests.support.manifests import node_pool

INNER = "top/charts/pools"
APP = {"app.yaml": application(source="path: top")}


def umbrella(dependencies, values="", inner="ttl: Never", template=POOL, **options):
    description = f"dependencies: [{dependencies}]"
    top = chart({}, values, folder="top", description=description, **options)
    return top | chart(template, inner, folder=INNER)


@pytest.mark.parametrize(("version", "path"), [("0.1.x", "top"), ("2.0.0", INNER), ("''", INNER)])
def test_an_alias_applies_only_if_the_version_fits(lint, version, path):
    files = umbrella(f"{{name: pools, version: {version}, alias: web}}", "web: {ttl: Never}")
    assert never(lint(files)) == [f"{path}/values.yaml"]


def test_an_import_reaches_a_sibling(lint):
    base = "{name: base, version: 0.1.0, import-values: [{child: shared, parent: pools}]}"
    files = umbrella(f"{base}, {{name: pools, version: 0.1.0}}", inner="")
    files |= chart({}, "shared: {ttl: Never}", folder="top/charts/base")
    assert never(lint(files)) == ["top/charts/base/values.yaml"]


def test_a_second_import_to_one_place_also_fills_the_first_source(lint):
    imports = "[{child: a, parent: both}, {child: b, parent: both}]"
    dependency = f"{{name: pools, version: 0.1.0, import-values: {imports}}}"
    template = POOL.replace(".Values.ttl", ".Values.a.ttl")
    files = umbrella(dependency, "", "a: {size: 1}\nb: {ttl: Never}", template)
    assert never(lint(files)) == [f"{INNER}/values.yaml"]


@pytest.mark.parametrize(("tag", "count"), [("true", 1), ("false", 0)])
def test_the_tags_of_a_subchart_switch_its_dependencies(lint, tag, count):
    files = chart({}, folder="top", description="dependencies: [{name: mid, version: 0.1.0}]")
    inner = "dependencies: [{name: pools, version: 0.1.0, tags: [a]}]"
    files |= chart({}, f"tags: {{a: {tag}}}", folder="top/charts/mid", description=inner)
    files |= chart(POOL + '# {{ fail "on" }}', "ttl: 1h", folder="top/charts/mid/charts/pools")
    assert len(lint(files | APP).of("does-not-render")) == count


def test_a_null_on_a_global_deletes_the_default_of_a_subchart(lint):
    template = node_pool(template='expireAfter: {{ .Values.global.ttl | default "1h" }}')
    files = umbrella("{name: pools, version: 0.1.0}", "", "global: {ttl: Never}", template)
    assert never(lint(files)) == [f"{INNER}/values.yaml"]
    assert never(lint({"app.yaml": application("{global: {ttl: null}}", source="path: top")})) == []


@pytest.mark.parametrize(("alias", "count"), [("a", 0), ("b", 1)])
def test_helm_3_renders_the_subcharts_of_only_the_last_alias(lint, alias, count):
    twice = ", ".join(f"{{name: mid, version: 0.1.0, alias: {one}}}" for one in "ab")
    values = f"{alias}: {{pools: {{stop: true}}}}"
    files = chart({}, values, folder="top", description=f"dependencies: [{twice}]")
    template = POOL + '{{ if .Values.stop }}{{ fail "no" }}{{ end }}'
    files |= chart({}, folder="top/charts/mid")
    files |= chart(template, "ttl: 1h", folder="top/charts/mid/charts/pools")
    assert len(lint(files | APP).of("does-not-render")) == count


def test_what_helm_3_and_4_coalesce_differently_is_unknown(lint):
    files = umbrella("{name: pools, version: 0.1.0}", "pools: {ttl: null}", "ttl: 30d")
    assert errors(lint(files | APP)) == []


@pytest.mark.parametrize("text", ["ttl: 30d\n---\nttl: 1h", "ttl: 1h\n---\nttl: 30d"])
def test_what_a_second_document_changes_is_unknown(lint, text):
    assert errors(lint(chart(POOL, text))) == []
    files = chart(POOL, others={"a.yaml": text})
    assert errors(lint(files | {"app.yaml": application(more="valueFiles: [a.yaml]")})) == []


def test_a_key_that_a_second_document_deletes_may_be_there_or_not(lint):
    check = '{{ if hasKey .Values.more "a" }}{{ fail "no" }}{{ end }}'
    files = chart(POOL + check, "ttl: 1h", others={"a.yaml": "more: {a: 1}\n---\nmore: {a: null}"})
    assert errors(lint(files | {"app.yaml": application(more="valueFiles: [a.yaml]")})) == []


@pytest.mark.parametrize(("holder", "count"), [("top", 1), (INNER, 2)])
def test_only_the_top_charts_ignore_file_counts(lint, holder, count):
    files = umbrella("", template={"a.yaml": POOL, "a.bak": node_pool("old")})
    assert lint(files | {f"{holder}/.helmignore": "*.bak"}).summary["objects"] == count


@pytest.mark.parametrize("path", ["values/prod.yaml", "envs/eu/prod.yaml", "prod-values.yaml"])
@pytest.mark.parametrize("has_defaults", [True, False])
def test_values_in_subfolders_are_users(lint, path, has_defaults):
    files = chart(POOL, "ttl: 1h", others={path: "ttl: Never"})
    if not has_defaults:
        del files["pools/values.yaml"]
    assert never(lint(files)) == [f"pools/{path}"]


def test_the_values_of_a_charts_tests_are_no_user(lint):
    assert never(lint(chart(POOL, "ttl: 1h", others={"tests/values.yaml": "ttl: Never"}))) == []


class TestKarpenterAsDependency:
    PIN = "dependencies: [{name: karpenter, version: 1.0.0, condition: karpenter.enabled}]"
    VALUES = "karpenter:\n  enabled: %s\n  settings: {clusterName: a, interruptionQueue: 'arn:a:b'}"

    def test_one_that_only_a_default_switches_off_is_judged(self, lint):
        report = lint(chart({}, self.VALUES % "false", description=self.PIN))
        assert len(report.of("missing-interruption-queue")) == 1

    def test_one_that_every_user_switches_off_is_dead(self, lint):
        files = chart({}, self.VALUES % "true", description=self.PIN)
        report = lint(files | {"app.yaml": application("{karpenter: {enabled: false}}")})
        assert report.of("missing-interruption-queue") == []

    def test_a_blank_is_for_the_installer_until_a_release_leaves_it(self, lint):
        values = (self.VALUES % "true").replace("arn:a:b", "")
        assert not lint(chart({}, values, description=self.PIN)).of("missing-interruption-queue")
        assert lint({"app.yaml": application()}).of("missing-interruption-queue")


def test_a_default_that_only_a_second_document_deletes_may_stay(lint):
    files = chart(POOL + "# {{ .Values.disk.size }}", "ttl: 1h\ndisk: {size: 1}")
    files |= {"app.yaml": application(more="valueFiles: [a.yaml]")}
    assert errors(lint(files | {"pools/a.yaml": "a: 1\n---\ndisk: null"})) == []
    assert lint({"pools/a.yaml": "disk: null"}).one("does-not-render")


@pytest.mark.parametrize("is_installed", [True, False])
@pytest.mark.parametrize("path", ["values.yaml", "values-prod.yaml"])
@pytest.mark.parametrize(("text", "count"), [("ttl: 1h\n---\na: [", 0), ("a: [\n---\nttl: 1h", 1)])
def test_helm_3_does_not_see_a_fault_in_a_second_document(lint, is_installed, path, text, count):
    users = {"app.yaml": application(more=f"valueFiles: [{path}]")} if is_installed else {}
    report = lint(chart(POOL, "ttl: 1h") | {f"pools/{path}": text} | users)
    assert (len(report.of("yaml-syntax")), len(report.skipped)) == (count, 1 - count)


@pytest.mark.parametrize(("default", "count"), [("'{{ .Release.Name }}'", 1), ("${MORE}", 0)])
def test_a_map_replaces_a_quoted_placeholder_whole(lint, default, count):
    files = chart(POOL + '# {{ required "it" .Values.more.a }}', f"ttl: 1h\nmore: {default}")
    report = lint(files | {"app.yaml": application("{more: {b: 1}}")})
    assert len(report.of("does-not-render")) == count
