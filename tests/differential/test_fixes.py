"""What real Helm and Kustomize build before and after `--fix`."""

import shutil
from collections import Counter

import pytest

from tests.support.manifests import node_pool
from tests.support.running import write_files
from tools.compare_fixes import compare

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("helm", "kustomize"))), reason="there is no helm or kustomize"
)

SOUND = {"template": "expireAfter: 48h", "spec": "weight: 5\nlimits: {cpu: 100}"}
MISSPELT = node_pool(**SOUND).replace("limits", "limts")
NOTES = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata:\n"
FILES = {
    "loose/pool.yaml": MISSPELT,
    "base/pool.yaml": MISSPELT,
    "base/kustomization.yaml": "resources: [pool.yaml]",
    "prod/kustomization.yaml": "resources: [../base]",
    "apart/notes.yaml": NOTES,
    "apart/kustomization.yaml": "resources: [notes.yaml]",
    "chart/Chart.yaml": "{apiVersion: v2, name: nodes, version: 1.0.0}",
    "chart/values.yaml": "note: a",
    "chart/templates/pool.yaml": MISSPELT,
    "chart/templates/notes.yaml": NOTES + "  a: {{ .Values.note }}\n  b: x{{ randAlpha 20 }}",
}


def test_each_build_that_a_fix_reaches_is_compared(project):
    write_files(project, FILES)
    found = compare(project)
    assert (found.differences, found.left_out) == ([], [])
    assert found.counts["fixes applied"] == found.counts["files edited"] == 3
    assert found.counts["builds compared, kustomize"] == 3
    assert found.counts["builds compared, helm"] == 1
    assert (project / "base/pool.yaml").read_text() == MISSPELT


def test_planted_typos_are_fixed_or_left(project):
    write_files(project, {f"{name}.yaml": node_pool(name, **SOUND) for name in "abcd"})
    found = compare(project, typos=5)
    assert found.differences == []
    assert found.counts["typos planted"] == 5
    assert found.counts["objects changed"] > 0


@pytest.mark.parametrize(
    ("path", "old", "new", "difference"),
    [
        ("loose/pool.yaml", "48h", "24h", "nodes are replaced, as expireAfter changes"),
        ("chart/values.yaml", "note: a", "note: b", "ConfigMap notes: data.a changes"),
        ("prod/kustomization.yaml", "../base", "../gone", "prod: it no longer builds"),
        ("base/pool.yaml", "name: web", "name: big", "spec.weight changes, and no fix says so"),
    ],
)
def test_a_harmful_fix_would_be_noticed(project, path, old, new, difference):
    patch = "{target: {name: big}, patch: '- {op: add, path: /spec/weight, value: 9}'}"
    overlay = f"resources: [../base]\npatches: [{patch}]"
    write_files(project, FILES | {"prod/kustomization.yaml": overlay})

    def edit(root):
        (root / path).write_text((root / path).read_text().replace(old, new))
        return Counter()

    assert difference in "\n".join(compare(project, fix=edit).differences)
