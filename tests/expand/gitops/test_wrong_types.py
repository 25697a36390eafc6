"""Any one value of a working setup may be of any other type without ending the scan."""

import json

import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.expanding import built, expanded
from tests.support.gitops import (
    application,
    application_set,
    config_map,
    flux,
    karpenter,
    ttl_patch,
)
from tests.support.manifests import node_pool

HELM = "helm: {valueFiles: [$v/x.yaml], values: 'a: 1', parameters: [{name: a.b, value: c}]}"
GENERATORS = "{list: {elements: [{a: nodes}]}}, {git: {files: [{path: '*.yaml'}]}}"
SETUP = {
    "c/flux.yaml": flux(
        "nodes",
        f"{ttl_patch('1h')}, targetNamespace: a, commonMetadata: {{labels: {{a: b}}}}, "
        "postBuild: {substitute: {a: b}, substituteFrom: [{kind: ConfigMap, name: v}]}",
    ),
    "c/vars.yaml": config_map("v", "ttl: 1h, values.yaml: 'a: 1'"),
    "c/hr.yaml": karpenter("1.8.2", "valuesFrom: [{kind: ConfigMap, name: v, targetPath: a}]"),
    "c/app.yaml": application(f"chart: karpenter, {HELM}", "destination: {name: a}"),
    "c/set.yaml": application_set(
        f"{{matrix: {{generators: [{GENERATORS}]}}}}",
        "{{a}}",
        "path: '{{a}}', directory: {exclude: x}",
    ),
    "helmfile.yaml": "releases: [{name: a, chart: a/karpenter, values: [x], set: [{name: a}]}]",
    "nodes/pool.yaml": node_pool(template="expireAfter: ${ttl}"),
    "nodes/kustomization.yaml": """
        resources: [pool.yaml]
        namePrefix: a-
        labels: [{pairs: {a: b}, fields: [{path: spec/a, create: true}]}]
        helmCharts: [{name: karpenter, valuesFile: x}]
        configMapGenerator: [{name: a, literals: [a=b], files: [pool.yaml], envs: [x]}]
        patches:
          - target: {kind: NodePool, labelSelector: "!x"}
            patch: [{op: move, from: /spec/template, path: /spec/b}]
          - patch: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: web}, spec: {}}
        replacements:
          - source: {kind: ConfigMap, fieldPath: data.a, options: {delimiter: b, index: 0}}
            targets:
              - {select: {name: web}, fieldPaths: [spec.c], options: {create: true, delimiter: a}}
    """,
}
JUNK = [None, "", "/", "a\0b", "${x}", -1, 1.5, True, [], {}, [[]], [None], {"a": {"b": 1}}]


def slots(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from slots(holder[key])


@given(st.sampled_from(list(SETUP)), st.data())
def test_the_other_deployments_are_still_built(tmp_path_factory, path, data):
    tree = yaml.safe_load(SETUP[path])
    holder, key = data.draw(st.sampled_from(list(slots(tree))))
    holder[key] = data.draw(st.sampled_from(JUNK))
    files = SETUP | {path: json.dumps(tree), "other/pool.yaml": node_pool("other")}
    # In any bundle: a Flux Kustomization that lost its path applies the whole repository.
    names = built(expanded(tmp_path_factory.mktemp("any"), files), "metadata", "name")
    assert any("other" in of_bundle for of_bundle in names.values())
