import json

import pytest

from tests.support.expanding import expanded, releases_of

CHART = {"charts/pools/Chart.yaml": "name: pools\nversion: 1.0.0\n# for karpenter\n"}
UPSTREAM = {"spec": {"chart": "karpenter", "version": "1.8.2"}}


def manifest(api_version, kind, name, **fields):
    body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}
    return json.dumps(body, indent=1) + "\n---\n"


def helm_release(name="karpenter", **spec):
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec=spec)


def application(**spec):
    return manifest("argoproj.io/v1alpha1", "Application", "nodes", spec=spec)


@pytest.fixture
def release(tmp_path):
    def the_only_one(files):
        (found,) = releases_of(expanded(tmp_path, files))
        return found

    return the_only_one


def test_flux_values_are_merged_in_order(release):
    references = [
        {"kind": "ConfigMap", "name": "one", "valuesKey": "c", "targetPath": "c.d"},
        {"kind": "ConfigMap", "name": "all"},
    ]
    found = release(
        {
            "hr.yaml": helm_release(
                chart=UPSTREAM, values={"b": 2, "c": {"d": 2}}, valuesFrom=references
            ),
            "map.yaml": manifest("v1", "ConfigMap", "all", data={"values.yaml": "a: 1\nb: 1"}),
            "key.yaml": manifest("v1", "ConfigMap", "one", data={"c": "3"}),
        }
    )
    assert (found.chart, found.version.string, found.partial) == ("karpenter", "1.8.2", False)
    assert found.values.plain() == {"a": 1, "b": 2, "c": {"d": 3}}
    assert found.values.get("a").span.path == "map.yaml"


def test_a_config_map_of_another_deployment_is_out_of_sight(release):
    references = [{"kind": "ConfigMap", "name": "all"}]
    found = release(
        {
            "a/hr.yaml": helm_release(chart=UPSTREAM, valuesFrom=references),
            "b/map.yaml": manifest("v1", "ConfigMap", "all", data={"values.yaml": "a: 1"}),
        }
    )
    assert (found.partial, found.values.plain()) == (True, {})


def test_a_chart_reference_gives_name_and_version(release):
    source = {"url": "oci://registry.example/karpenter/karpenter", "ref": {"tag": "1.5.0"}}
    found = release(
        {
            "a/hr.yaml": helm_release(chartRef={"kind": "OCIRepository", "name": "scaler"}),
            "b/oci.yaml": manifest(
                "source.toolkit.fluxcd.io/v1", "OCIRepository", "scaler", spec=source
            ),
        }
    )
    assert (found.chart, found.version.string) == ("karpenter", "1.5.0")


def test_flux_values_files_of_a_local_chart(release):
    chart = {
        "chart": "./charts/pools",
        "sourceRef": {"kind": "GitRepository"},
        "valuesFiles": ["v.yaml"],
    }
    found = release(
        {**CHART, "v.yaml": "a: 1", "c/hr.yaml": helm_release("x", chart={"spec": chart})}
    )
    assert (found.local_chart, found.defaults.plain()) == ("charts/pools", {"a": 1})


def test_argo_layers_and_a_values_file_that_is_not_counted_again(release):
    helm = {
        "valueFiles": ["$values/karpenter/values.yaml"],
        "values": "ignored: 1",
        "valuesObject": {"a": 2, "b": 2},
        "parameters": [
            {"name": "b", "value": "3"},
            {"name": "c", "value": "4", "forceString": True},
        ],
    }
    found = release(
        {
            "app.yaml": application(
                sources=[{"chart": "karpenter", "helm": helm}, {"ref": "values"}]
            ),
            "karpenter/values.yaml": "a: 1\nsettings: {clusterName: x}",
        }
    )
    assert found.values.plain() == {"a": 2, "b": 3, "c": "4", "settings": {"clusterName": "x"}}
    assert [related.span.path for related in found.shaped_by] == ["karpenter/values.yaml"]
    assert not found.partial


def test_a_missing_values_file_is_skipped(tmp_path):
    source = {"path": "charts/pools", "helm": {"valueFiles": ["gone.yaml"]}}
    expansion = expanded(tmp_path, {**CHART, "app.yaml": application(source=source)})
    assert releases_of(expansion)[0].partial
    assert ("app.yaml", "the values file gone.yaml does not exist") in expansion.diagnostics.skipped


def test_helmfile(release):
    found = release(
        {
            "helmfile.yaml": """
                templates: {usual: {values: [v.yaml, {b: 2}]}}
                releases:
                  - {name: k, chart: oci://host/karpenter/karpenter, version: 1.2.3,
                     inherit: [{template: usual}], set: [{name: c.d, value: true}]}
                  - {name: off, chart: aws/karpenter, installed: false}
                  - {name: other, chart: bitnami/redis}
            """,
            "v.yaml": "a: 1",
        }
    )
    assert (found.chart, found.version.string) == ("karpenter", "1.2.3")
    assert found.values.plain() == {"a": 1, "b": 2, "c": {"d": True}}


@pytest.mark.parametrize(
    ("path", "content", "count"),
    [
        ("karpenter/values.yaml", "settings: {clusterName: x}", 1),
        ("prod.yaml", "karpenter: {settings: {aws: {clusterName: x}}}", 1),
        ("other/values.yaml", "settings: {clusterName: x}", 0),
        ("karpenter/values.yaml", "kind: Other\nsettings: {clusterName: x}", 0),
        ("hr.yaml", helm_release(chart={"spec": {"chart": "karpenter-crd"}}), 0),
        ("hr.yaml", helm_release("x", values={"pools": [{"expireAfter": "1h"}]}), 1),
        ("hr.yaml", helm_release(chart=[1], values=3, valuesFrom=[1, [2]]), 0),
    ],
)
def test_which_files_are_releases_that_matter(tmp_path, path, content, count):
    assert len(releases_of(expanded(tmp_path, {path: content}))) == count
