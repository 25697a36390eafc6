import pytest

from tests.support.expanding import built, expanded, releases_of
from tests.support.gitops import TTL, application, application_set, pool_chart, ttl_patch
from tests.support.manifests import node_pool

NAME = ("metadata", "name")
ELEMENTS = "list: {elements: [{name: a, tier: one, ttl: 1h}, {name: b, ttl: 2h}]}"
LATER = "{list: {elements: [{name: b, ttl: 3h}, {name: c, ttl: 4h}]}}"
BY_FILE = "{git: {files: [{path: '{{name}}.json'}]}, selector: {matchLabels: {use: 'true'}}}"
BY_TTL = "path: chart, helm: {parameters: [{name: ttl, value: '{{ttl}}'}]}"


def ttls(tmp_path, files):
    return [one for values in built(expanded(tmp_path, files), *TTL).values() for one in values]


@pytest.mark.parametrize(
    ("overrides", "ttl"),
    [
        ({"": "helm: {valuesObject: {ttl: 2h}, parameters: null}"}, "2h"),
        ({"": "helm: {parameters: [{name: other, value: x}]}"}, "24h"),
        ({"": "helm: {parameters: []}", "-nodes": "helm: {valueFiles: [../v.yaml]}"}, "3h"),
        ({"-other": "helm: {parameters: []}"}, "1h"),
        ({"": "path: elsewhere"}, "1h"),
    ],
)
def test_source_files_are_merge_patches(tmp_path, overrides, ttl):
    files = {f"chart/.argocd-source{name}.yaml": text for name, text in overrides.items()}
    files["app.yaml"] = application("path: chart, helm: {parameters: [{name: ttl, value: 1h}]}")
    assert ttls(tmp_path, pool_chart() | files | {"v.yaml": "ttl: 3h"}) == [ttl]


def test_a_source_file_patches_a_kustomization_and_is_checked_by_name(lint):
    files = {
        "nodes/kustomization.yaml": "resources: [pool.yaml]",
        "nodes/pool.yaml": node_pool(),
        "nodes/.argocd-source.yaml": f"kustomize: {{{ttl_patch('30d')}}}",
        "app.yaml": application("path: nodes"),
    }
    report = lint(files | {".nodevet.yaml": "{}"}, "nodes/.argocd-source.yaml")
    assert report.places("schema-violation") == [("nodes/.argocd-source.yaml", "30d")]


def test_a_source_file_sets_the_options_of_a_directory(tmp_path):
    files = {
        "nodes/.argocd-source.yaml": "directory: {recurse: true}",
        "nodes/kustomization.yaml": "resources: []",
        "nodes/sub/a.yaml": node_pool("a"),
        "nodes/sub/b.yaml": "# +argocd:skip-file-rendering\n" + node_pool("b"),
        "app.yaml": application("path: nodes"),
    }
    assert built(expanded(tmp_path, files), *NAME)["nodes"] == ["a"]


@pytest.mark.parametrize(
    ("listed", "ttl"),
    [
        ("'../env/*.yaml'", "2h"),
        ("'../env/*.yaml', ../env/a.yaml", "1h"),
        ("../env/b.yaml, '../env/?.yaml'", "1h"),
        ("../env/a.yaml, ../env/b.yaml, ../env/a.yaml", "2h"),
        ("'/env/**/*.yaml'", "3h"),
        ("'$values/env/[a].yaml'", "1h"),
    ],
)
def test_each_values_file_counts_once_and_globs_are_expanded(tmp_path, listed, ttl):
    files = {"env/a.yaml": "ttl: 1h", "env/b.yaml": "ttl: 2h", "env/a/c.yaml": "ttl: 3h"}
    files["app.yaml"] = application(f"path: chart, helm: {{valueFiles: [{listed}]}}")
    assert ttls(tmp_path, pool_chart() | files) == [ttl]


def test_parameters_keep_their_commas_and_strings_come_last(tmp_path):
    listed = "{name: a, value: '1', forceString: true}, {name: a, value: '2'}, {name: e}"
    listed += ", {name: b, value: 'x,y'}, {name: c, value: '{x,2}'}"
    files = {"app.yaml": application(f"chart: karpenter, helm: {{parameters: [{listed}]}}")}
    (release,) = releases_of(expanded(tmp_path, files))
    assert release.values.plain() == {"a": "1", "b": "x,y", "c": ["x", 2], "e": ""}


def expression(operator, values=""):
    return f"selector: {{matchExpressions: [{{key: tier, operator: {operator}, {values}}}]}}"


@pytest.mark.parametrize(
    ("generator", "expected"),
    [
        (f"{ELEMENTS}, selector: {{matchLabels: {{tier: one}}}}", ["1h"]),
        (f"{ELEMENTS}, {expression('NotIn', 'values: [one]')}", ["2h"]),
        (f"{ELEMENTS}, {expression('DoesNotExist')}", ["2h"]),
        (f"{ELEMENTS}, {expression('In', 'values: [none]')}", ["24h"]),
        (
            f"matrix: {{generators: [{{clusters: {{}}}}, {{{ELEMENTS}, {expression('Exists')}}}]}}",
            ["1h"],
        ),
        (
            f"matrix: {{generators: [{{clusters: {{}}}}, {{{ELEMENTS}}}]}}, {expression('Exists')}",
            ["1h", "2h"],
        ),
        (
            f"merge: {{mergeKeys: [name], generators: [{{{ELEMENTS}}}, {LATER}]}}",
            ["1h", "3h"],
        ),
        (
            f"matrix: {{generators: [{{{ELEMENTS}}}, {BY_FILE}]}}",
            ["2h"],
        ),
        ("clusters: {values: {x: y}}", [None]),
        ("list: {elementsYaml: '[{ttl: 5h}]'}", ["5h"]),
    ],
)
def test_generators(tmp_path, generator, expected):
    files = {"a.json": '{"use": false}', "b.json": '{"use": true}'}
    files["set.yaml"] = application_set(f"{{{generator}}}", "{{name}}", BY_TTL)
    assert ttls(tmp_path, pool_chart() | files) == expected


OWN = "template: {metadata: {}, spec: {source: {path: '', helm: {parameters: [%s]}}}}"
WITH_OWN = f"{{list: {{elements: [{{ttl: 1h}}], {OWN % '{name: ttl, value: 9h}'}}}}}"


@pytest.mark.parametrize(
    ("generator", "ttl"),
    [(WITH_OWN, "9h"), (f"{{matrix: {{generators: [{{clusters: {{}}}}, {WITH_OWN}]}}}}", "1h")],
)
def test_only_a_top_generator_has_a_template_of_its_own(tmp_path, generator, ttl):
    files = {"set.yaml": application_set(generator, "n", BY_TTL)}
    assert ttls(tmp_path, pool_chart() | files) == [ttl]
