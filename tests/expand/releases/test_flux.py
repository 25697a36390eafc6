import pytest

from tests.support.expanding import built, expanded, releases_of
from tests.support.gitops import TTL, config_map, flux, helm_release, karpenter, pool_chart
from tests.support.manifests import node_pool

SOURCE = "sourceRef: {kind: GitRepository, name: flux-system}"


@pytest.mark.parametrize(
    ("fields", "ttl"),
    [
        ("valuesFiles: [other.yaml]", None),
        ("valuesFiles: [chart/values.yaml, other.yaml]", "24h"),
        ("valuesFiles: [values.yaml]", "24h"),
        ("valuesFiles: [gone.yaml, short.yaml], ignoreMissingValuesFiles: true", "1h"),
    ],
)
def test_values_files_replace_the_defaults(tmp_path, fields, ttl):
    release = helm_release(f"chart: {{spec: {{chart: chart, {SOURCE}, {fields}}}}}", "pools")
    files = {"hr.yaml": release, "other.yaml": "a: 1", "short.yaml": "ttl: 1h"}
    plan = expanded(tmp_path, pool_chart() | files)
    assert (built(plan, *TTL)["pools"], releases_of(plan)[0].partial) == ([ttl], False)


def target(path, key="x", kind="ConfigMap", more=""):
    return f"{{kind: {kind}, name: v, valuesKey: {key}, targetPath: '{path}', {more}}}"


@pytest.mark.parametrize(
    ("references", "a"),
    [
        (target("a"), {"b": 1, "l": [1]}),
        (target("a.b"), {"b": 2, "l": [1]}),
        (target("a.l[0]"), {"b": 1, "l": [2]}),
        (f"{{kind: ConfigMap, name: v}}, {target('a.b')}", {"b": 1, "l": [1], "c": 3}),
        (f"{target('a.c')}, {{kind: ConfigMap, name: v}}", {"b": 1, "l": [1], "c": 2}),
        (target("a.b", "quoted"), {"b": "2", "l": [1]}),
        (target("a.b", "comma", more="literal: true"), {"b": "1,5", "l": [1]}),
        (target("a.b", "none", more="optional: true"), {"b": 1, "l": [1]}),
        (target("a.b", kind="Secret"), {"b": None, "l": [1]}),
    ],
)
def test_a_target_path_beats_only_the_inline_values_that_it_changes_in_place(
    tmp_path, references, a
):
    files = {
        "hr.yaml": karpenter(
            "1.8.2", f"values: {{a: {{b: 1, l: [1]}}}}, valuesFrom: [{references}]"
        ),
        "v.yaml": config_map(
            "v", "x: '2', quoted: '\"2\"', comma: '1,5', values.yaml: 'a: {c: 3}'"
        ),
    }
    (release,) = releases_of(expanded(tmp_path, files))
    assert (release.values.get("a").plain(), release.partial) == (a, False)


@pytest.mark.parametrize(
    ("post_build", "count"),
    [
        ("substitute: {}", 1),
        ("substituteFrom: [{kind: ConfigMap, name: empty}]", 1),
        ("substitute: {other: x}", 0),
        ("substituteFrom: [{kind: Secret, name: s}]", 0),
        ("substituteStrategy: Always", 0),
    ],
)
def test_nothing_is_substituted_without_a_variable(lint, post_build, count):
    files = {
        "nodes/pool.yaml": node_pool(template="expireAfter: ${ttl:=24h}"),
        "c.yaml": flux("nodes", f"postBuild: {{{post_build}}}") + config_map("empty", ""),
    }
    assert lint(files).severities("schema-violation") == ["error"] * count
