from textwrap import indent

import pytest

from tests.support.expanding import expanded
from tests.support.gitops import application, helm_release
from tests.support.manifests import node_pool

CODE = "{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool' }"
OBJECT = "{apiVersion: karpenter.sh/v1, kind: NodePool, spec: {}}"


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        ({"lib/pools.libsonnet": CODE}, ["lib/pools.libsonnet"]),
        ({"iac/Pulumi.yaml": "name: a", "iac/src/a.ts": CODE, "web/a.ts": CODE}, ["iac/src/a.ts"]),
        ({"karpenter.py": CODE, "test_karpenter.py": CODE}, ["karpenter.py"]),
        ({"a.yaml": f"kind: ConfigMap\ndata:\n  a: |\n{indent(node_pool(), '    ')}"}, ["a.yaml"]),
        ({"a.yaml": helm_release(f"values: {{extra: [{OBJECT}]}}")}, ["a.yaml"]),
        ({"a.yaml": application(f"kustomize: {{patches: [{{patch: '{OBJECT}'}}]}}")}, []),
        ({"a.yaml": f"kind: ConfigMap\n---\n{node_pool()}"}, []),
    ],
)
def test_objects_out_of_reach_are_listed(tmp_path, files, paths):
    assert [one.path for one in expanded(tmp_path, files).diagnostics.skipped] == paths
