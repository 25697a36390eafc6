"""An object that is deployed another way keeps its findings. A further deployment is new."""

import pytest

from tests.support.diffing import change
from tests.support.manifests import node_pool
from tests.support.running import check
from tests.support.samples import TTL, immortal_pool, mortal_pool

POOL = immortal_pool()
CHART = {
    "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
    "chart/values.yaml": "enabled: true",
    "chart/templates/pool.yaml": f"{{{{ if .Values.enabled }}}}\n{POOL}{{{{ end }}}}",
    "chart/templates/other.yaml": mortal_pool("other"),
}
SWITCHED_OFF = CHART | {"chart/values.yaml": "enabled: false"}


def overlay(folder, *pools):
    listed = {f"{folder}/kustomization.yaml": "resources: [pools.yaml]"}
    return listed | {f"{folder}/pools.yaml": "---\n".join(pools)}


def root(folder, *pools):
    blocks = (
        f'resource "kubectl_manifest" "pool{number}" {{\nyaml_body = <<END\n{pool}END\n}}\n'
        for number, pool in enumerate(pools)
    )
    return {f"{folder}/main.tf": "".join(blocks)}


def caller(folder, source="../module"):
    return {f"{folder}/main.tf": f'module "nodes" {{ source = "{source}" }}\n'}


def values(name):
    return {f"chart/values-{name}.yaml": "enabled: true"}


A, B = mortal_pool("a"), mortal_pool("b")
CHANGES = {
    "from Terraform to an overlay that exists": (
        root("tf", A, POOL) | overlay("prod", B),
        root("tf", A) | overlay("prod", B, POOL),
        False,
    ),
    "copied from Terraform to an overlay": (
        root("tf", POOL) | overlay("prod", B),
        root("tf", POOL) | overlay("prod", B, POOL),
        True,
    ),
    "from Terraform to a new chart": (root("tf", A, POOL), root("tf", A) | CHART, False),
    "split off into an overlay": (
        overlay("all", A, POOL),
        overlay("all", A) | overlay("pools", POOL),
        False,
    ),
    "from one cluster to another": (
        overlay("dev", A, POOL) | overlay("prod", B),
        overlay("dev", A) | overlay("prod", B, POOL),
        True,
    ),
    "a module loses its caller": (
        root("module", POOL) | caller("prod"),
        root("module", POOL),
        False,
    ),
    "a module gains an example": (
        root("module", POOL),
        root("module", POOL) | caller("example"),
        False,
    ),
    "a module gains a cluster": (root(".", POOL), root(".", POOL) | caller("prod", "../"), True),
    "a chart gains its first values": (CHART, CHART | values("dev"), False),
    "a chart gains more values": (
        CHART | values("dev"),
        CHART | values("dev") | values("prod"),
        True,
    ),
    "switched off": (CHART, SWITCHED_OFF, False),
    "switched on": (SWITCHED_OFF, CHART, True),
    "renamed with its file": ({"web.yaml": POOL}, {"api.yaml": immortal_pool("api")}, False),
    "replaced by another pool": (
        {"web.yaml": POOL},
        {
            "gpu.yaml": node_pool(
                "gpu", ref="gpu", template="expireAfter: Never", spec="weight: 9\nlimits:\n  cpu: 8"
            )
        },
        True,
    ),
    "renamed by its overlay": (
        overlay("prod", POOL),
        overlay("prod", POOL)
        | {"prod/kustomization.yaml": "{resources: [pools.yaml], namePrefix: a-}"},
        False,
    ),
}


@pytest.mark.parametrize(("before", "after", "is_new"), CHANGES.values(), ids=CHANGES)
def test_only_a_further_deployment_is_new(project, before, after, is_new):
    change(project, before, dict.fromkeys(before) | after)
    assert bool(check(project, "--since", "HEAD").of(TTL)) == is_new
    assert check(project).of(TTL)
