"""Every overlay here is built by nodevet and by the real Kustomize, with equal objects."""

import shutil
from textwrap import dedent

import pytest

from tests.support.manifests import node_class, node_pool
from tests.support.running import write_files
from tools.compare_kustomize import NODE_KINDS, Verdict, compare

pytestmark = pytest.mark.skipif(not shutil.which("kustomize"), reason="there is no kustomize")

KINDS = (*NODE_KINDS, "Deployment", "PodDisruptionBudget", "HelmRelease")
POOL = "apiVersion: karpenter.sh/v1, kind: NodePool"
REQUIREMENTS = """
    - {key: kubernetes.io/arch, operator: In, values: [amd64]}
    - {key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}
"""
LIMITS = "weight: 10\nlimits: {cpu: 100, memory: 1Ti}"
FILES = {
    "base/kustomization.yaml": "resources: [pools.yaml, class.yaml, others.yaml]",
    "base/pools.yaml": "---\n".join(
        node_pool(
            name, requirements=REQUIREMENTS, template="expireAfter: 24h", spec=LIMITS
        ).replace(
            "metadata:\n", f"metadata:\n  labels: {{tier: {tier}}}\n  annotations: {{of: {name}}}\n"
        )
        for name, tier in (("web", "front"), ("web-arm", "front"), ("batch", "back"))
    ),
    "base/class.yaml": node_class(spec="tags: {a/b: '${TAG}'}", user_data="#!/bin/sh\necho $HOME"),
    "base/others.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: shop}
        spec:
          selector: {matchLabels: {app: shop}}
          template:
            metadata: {labels: {app: shop}}
            spec:
              containers:
                - {name: main, image: shop, env: [{name: A, value: a}, {name: B, value: b}]}
                - {name: side, image: proxy}
        ---
        apiVersion: v1
        kind: List
        items:
          - apiVersion: policy/v1
            kind: PodDisruptionBudget
            metadata: {name: shop}
            spec: {maxUnavailable: 0, selector: {matchLabels: {app: shop}}}
          - apiVersion: helm.toolkit.fluxcd.io/v2
            kind: HelmRelease
            metadata: {name: scaler, namespace: system}
            spec: {values: {replicas: 2, list: [a, b]}}
    """,
    "parts/ttl/kustomization.yaml": """
        apiVersion: kustomize.config.k8s.io/v1alpha1
        kind: Component
        resources: [extra.yaml]
        patches: [{path: ttl.yaml, target: {kind: NodePool}}]
    """,
    "parts/ttl/extra.yaml": node_pool("extra"),
    "parts/ttl/ttl.yaml": "- {op: add, path: /spec/template/spec/expireAfter, value: Never}",
    "parts/east/kustomization.yaml": "{resources: [../../base], namePrefix: east-, namespace: n1}",
    "overlay/two.yaml": f"{{{POOL}, metadata: {{name: web}}, spec: {{weight: 1}}}}\n---\n"
    f"{{{POOL}, metadata: {{name: batch}}, spec: {{weight: 2}}}}",
    "overlay/site.env": "# the site\nROLE=nodes\nCPU=64\nAMI=al2023@v20260714\n",
    "overlay/copy.yaml": """
        source: {kind: EC2NodeClass, fieldPath: spec.role}
        targets: [{select: {kind: NodePool}, fieldPaths: [metadata.labels.tier]}]
    """,
    "overlay/references.yaml": """
        nameReference:
          - kind: EC2NodeClass
            fieldSpecs: [{kind: NodePool, path: spec/template/spec/nodeClassRef/name}]
        commonLabels: [{kind: NodePool, path: spec/template/metadata/labels, create: true}]
    """,
    "overlay/plugins.yaml": """
        apiVersion: builtin
        kind: LabelTransformer
        metadata: {name: one}
        labels: {team: shop}
        fieldSpecs: [{kind: EC2NodeClass, path: spec/tags, create: true}]
        ---
        apiVersion: builtin
        kind: PrefixSuffixTransformer
        metadata: {name: two}
        suffix: -2
        fieldSpecs: [{path: metadata/name}, {path: spec/template/spec/requirements/key}]
        ---
        apiVersion: builtin
        kind: PatchTransformer
        metadata: {name: three}
        target: {name: batch}
        patch: '[{"op": "remove", "path": "/spec/limits"}]'
    """.replace("-2", "'-2'"),
}


def merge(body, more=""):
    return f"patches:\n- patch: '{{{POOL}, metadata: {{name: web}}, {body}}}'\n  {more}"


def operations(*listed, target="kind: NodePool"):
    lines = "".join(f"\n    - {{{one}}}" for one in listed)
    return f"patches:\n- target: {{{target}}}\n  patch: |{lines}\n"


def targeting(target):
    return operations("op: add, path: /spec/weight, value: 77", target=target)


def replacement(source, target):
    site = "configMapGenerator: [{name: site, envs: [site.env], literals: ['ZONE=\"a\"']}]\n"
    return f"{site}replacements:\n- source: {{{source}}}\n  targets: [{{{target}}}]"


def from_site(key, paths, more=""):
    source = f"kind: ConfigMap, name: site, fieldPath: data.{key}"
    return replacement(source, f"select: {{kind: NodePool}}, fieldPaths: [{paths}], {more}")


SPEC = "/spec/template/spec"
OVERLAYS = {
    "maps merge": merge("spec: {limits: {cpu: 5}, disruption: {consolidateAfter: 1m}}"),
    "lists are replaced": merge("spec: {template: {spec: {requirements: [{key: a}]}}}"),
    "an empty list": merge("spec: {template: {spec: {requirements: []}}}"),
    "an empty map": merge("spec: {limits: {}, disruption: {}}"),
    "null deletes": merge("spec: {limits: {cpu: null}, weight: null, other: null}"),
    "delete a map": merge("spec: {limits: {$patch: delete}}"),
    "replace a map": merge("spec: {limits: {$patch: replace, cpu: 1}}"),
    "delete an object": merge("$patch: delete"),
    "replace an object": merge("$patch: replace, spec: {weight: 3}"),
    "delete by target": merge("$patch: delete", "target: {name: web.*}"),
    "a target overrides the name": merge("spec: {weight: 3}", "target: {kind: EC2NodeClass}"),
    "rename": merge(
        "spec: {}", "target: {name: batch}\n  options: {allowNameChange: true}"
    ).replace("name: web", "name: jobs"),
    "two patches in a file": "patches: [{path: two.yaml}]",
    "the old fields": """
        patchesStrategicMerge: [two.yaml]
        nameSuffix: -x
        patchesJson6902:
          - target: {group: karpenter.sh, version: v1, kind: NodePool, name: web}
            path: ../parts/ttl/ttl.yaml
    """,
    "list operations": operations(
        f"op: add, path: {SPEC}/requirements/-, value: {{key: last}}",
        f"op: add, path: {SPEC}/requirements/0, value: {{key: first}}",
        f"op: remove, path: {SPEC}/requirements/1",
        f"op: replace, path: {SPEC}/requirements/1/values/-1, value: reserved",
        f"op: add, path: {SPEC}/requirements/1/values/-2, value: other",
    ),
    "map operations": operations(
        "op: test, path: /spec/weight, value: 10",
        "op: replace, path: /spec/replicas, value: 2",
        "op: add, path: /metadata/labels/a~1b~0c, value: d",
        "op: copy, from: /spec/limits, path: /spec/copied",
        f"op: move, from: {SPEC}/expireAfter, path: {SPEC}/terminationGracePeriod",
    ),
    "a name is anchored": targeting("name: web"),
    "a name pattern": targeting("name: 'web-.*|b.tch', kind: Node.*"),
    "group and version": targeting("group: karpenter.sh, version: v1"),
    "another version": targeting("kind: NodePool, version: v1beta1"),
    "the default namespace": targeting("namespace: default, group: karpenter.*"),
    "label equality": targeting("labelSelector: 'tier=front,other!=x'"),
    "label sets": targeting("labelSelector: 'tier in (back, middle), !other'"),
    "annotations": targeting("kind: NodePool, annotationSelector: 'of notin (web)'"),
    "names and labels": """
        namePrefix: a-
        nameSuffix: -z
        namespace: nodes
        commonLabels: {one: "1"}
        commonAnnotations: {note: text}
        labels: [{pairs: {two: b}}, {pairs: {three: c}, includeTemplates: true}]
    """,
    "a component": "components: [../parts/ttl]\n" + targeting("name: extra"),
    "references follow renames": """
        namePrefix: a-
        commonLabels: {one: a}
        configurations: [references.yaml]
    """,
    "built-in plugins": "transformers: [plugins.yaml]",
    "workloads": """
        replicas: [{name: shop, count: 3}]
        patches:
          - patch: |
              apiVersion: apps/v1
              kind: Deployment
              metadata: {name: shop}
              spec:
                template:
                  spec:
                    containers:
                      - {name: side, $patch: delete}
                      - {name: new, image: agent}
                      - {name: main, env: [{name: B, value: c}]}
          - target: {kind: PodDisruptionBudget}
            patch: '[{"op": "replace", "path": "/spec/maxUnavailable", "value": 1}]'
          - target: {kind: HelmRelease}
            patch: '{apiVersion: v1, kind: Any, metadata: {name: any}, spec: {values: {list: [c]}}}'
    """,
    "a number stays a number": from_site("CPU", "spec.limits.cpu, spec.limits.memory"),
    "creating fields": from_site(
        "CPU", "spec.new.field, 'spec.taints.[key=a].value', spec.list.0", "options: {create: true}"
    ),
    "a quoted literal": from_site("ZONE", "'spec.template.spec.requirements.*.values.0'"),
    "an item by key": from_site(
        "ROLE", "'spec.template.spec.requirements.[key=kubernetes.io/arch].operator'"
    ),
    "rejects": from_site(
        "ROLE", "metadata.labels.tier", "reject: [{name: web}, {labelSelector: tier=back}]"
    ),
    "delimiters": replacement(
        "name: site, fieldPath: data.AMI, options: {delimiter: '@', index: 1}",
        "select: {kind: EC2NodeClass}, fieldPaths: [spec.amiSelectorTerms.0.alias, spec.role],"
        " options: {delimiter: '@', index: 1}",
    ),
    "a part of a number is a number": replacement(
        "name: batch, fieldPath: spec.weight, options: {delimiter: '0', index: 0}",
        "select: {kind: NodePool, name: web}, fieldPaths: [spec.limits]",
    ),
    "a source that is its own target": replacement(
        "name: web, kind: NodePool, fieldPath: metadata.labels.tier",
        "select: {kind: NodePool}, fieldPaths: [metadata.labels.tier, metadata.annotations.of],"
        " options: {delimiter: '-', index: -1}",
    ),
    "a given value loses its quotes": """
        replacements:
          - sourceValue: "2.0"
            targets: [{select: {kind: NodePool}, fieldPaths: [spec.limits]}]
    """,
    "an empty mark of local configuration": """
        patches:
          - target: {name: batch}
            patch: |
              - op: add
                path: /metadata/annotations/config.kubernetes.io~1local-config
                value: ""
    """,
    "a prefix by delimiter": from_site(
        "ROLE", "metadata.name", "options: {delimiter: '-', index: -1}"
    ),
    "copying a map": replacement(
        "name: batch, fieldPath: metadata.labels",
        "select: {kind: EC2NodeClass}, fieldPaths: [spec.tags]",
    ),
    "replacements in a file": "namePrefix: a-\nreplacements: [{path: copy.yaml}]",
}
ON_A_RENAMED_BASE = {
    "by the first name": "patches: [{path: two.yaml}]",
    "by the new name": targeting("name: east-web, namespace: n1"),
    "by the first name in a target": targeting("name: web"),
    "references of a base": "configurations: [references.yaml]\nnameSuffix: -1x",
}


@pytest.mark.parametrize("name", [*OVERLAYS, *ON_A_RENAMED_BASE])
def test_an_overlay_builds_as_kustomize_builds_it(tmp_path, name):
    base = "../base" if name in OVERLAYS else "../parts/east"
    fields = dedent((OVERLAYS | ON_A_RENAMED_BASE)[name])
    write_files(tmp_path, {**FILES, "overlay/kustomization.yaml": f"resources: [{base}]\n{fields}"})
    (overlay,) = compare(tmp_path, KINDS, only="overlay")
    assert overlay.verdict is Verdict.EQUAL, overlay.detail


@pytest.mark.parametrize(
    "field", ["resources: [pool.yaml, {}]", "resources: [pool.yaml]\ncrds: [{}]"]
)
def test_kustomize_is_not_run_where_it_would_fetch(tmp_path, monkeypatch, field):
    monkeypatch.setattr("tools.compare_kustomize._compared", lambda *_: pytest.fail("it would run"))
    files = {"pool.yaml": node_pool(), "kustomization.yaml": field.format("https://git.invalid/a")}
    write_files(tmp_path, files)
    assert [one.verdict for one in compare(tmp_path)] == [Verdict.NOT_LOCAL]
