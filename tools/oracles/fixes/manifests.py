"""Plain manifests, and a Kustomize base with two overlays."""

from textwrap import indent

from tools.oracles.fixes import faults
from tools.oracles.fixes.faults import LABELS, LIMITS, NO_LIFETIME, POLICY, WAIT, WEIGHT
from tools.oracles.fixes.parts import NODE_CLASS, UNIT, UNIT_TEXT, Layout, Use

_CIPHER = "ENC[AES256_GCM,data:c2hvcA==,iv:aXY=,tag:dGFn,type:str]"
SOPS = f"sops:\n  mac: {_CIPHER}\n  encrypted_regex: ^(data|stringData)$\n  version: 3.9.0\n"
_SEALED = ("kind: NodePool\n", f"kind: NodePool\n{SOPS}")
_SECRET = (
    f"apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nstringData:\n  a: {_CIPHER}\n{SOPS}"
)
_HEAD = "apiVersion: karpenter.sh/v1\n"
_NOTES = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {wait: none}\n"

PLAIN = Layout(
    "",
    "pool.yaml",
    lambda pool: {"pool.yaml": pool, "class.yaml": NODE_CLASS},
    [["pool.yaml", "class.yaml"]],
    {
        "alone": Use(),
        "beside another object": Use(edits={"pool.yaml": (_HEAD, f"{_NOTES}---\n{_HEAD}")}),
        "frozen for every reason": Use(ties=faults.FROZEN_FOR_EVERY_REASON),
        "frozen all day": Use(ties=faults.FROZEN_ALL_DAY),
        "encrypted": Use(edits={"pool.yaml": _SEALED}, sealed=("pool.yaml",)),
        "beside an encrypted secret": Use(
            edits={"pool.yaml": (_HEAD, f"{_SECRET}---\n{_HEAD}")}, sealed=("pool.yaml",)
        ),
        "excluded": Use(excluded=("pool.yaml",)),
    },
)

_PROD = "prod/kustomization.yaml"


def _overlay(more: str) -> dict[str, str]:
    return {_PROD: f"resources: [../base]\n{more}\n"}


def _patches(patch: str, target: str = "kind: NodePool") -> str:
    return f"patches:\n- target: {{{target}}}\n  patch: |\n{indent(patch, '    ')}\n"


def _merge(spec: str, target: str = "kind: NodePool") -> dict[str, str]:
    patch = f"{_HEAD}kind: NodePool\nmetadata: {{name: web}}\nspec: {spec}"
    return _overlay(_patches(patch, target))


def _copy(field: str, kind: str, to: str) -> str:
    return (
        f"replacements:\n- source: {{kind: NodePool, fieldPath: {field}}}\n  targets:\n"
        f"  - {{select: {{kind: {kind}}}, fieldPaths: [{to}], options: {{create: true}}}}\n"
    )


_RAISE = _patches("- {op: replace, path: /spec/limts/cpu, value: 9000}")
_GRACE = "{template: {spec: {terminationGracePeriod: 1h}}}"
_COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
_FLUX = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: nodes}
spec:
  path: ./PART/prod
  sourceRef: {kind: GitRepository, name: flux-system}
"""
_ARGO = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: nodes}
spec:
  source:
    repoURL: https://example.com/shop/nodes
    path: PART/prod
    kustomize:
"""
_VARIABLE = """\
vars:
- name: WAIT
  objref: {apiVersion: karpenter.sh/v1, kind: NodePool, name: web}
  fieldref: {fieldPath: spec.disruption.consolidateAfter}
"""
JOB = """\
apiVersion: batch/v1
kind: Job
metadata: {name: janitor}
spec:
  template:
    spec:
      containers:
      - name: main
        args: ["%s"]
"""

KUSTOMIZE = Layout(
    "kustomize",
    "base/pool.yaml",
    lambda pool: {
        "base/pool.yaml": pool,
        "base/class.yaml": NODE_CLASS,
        "base/notes.yaml": _NOTES,
        "base/kustomization.yaml": "resources: [pool.yaml, class.yaml, notes.yaml]\n",
        "dev/kustomization.yaml": "resources: [../base]\nnamespace: dev\n",
        **_overlay(""),
    },
    [["build", "--load-restrictor=LoadRestrictionsNone", one] for one in ("dev", "prod")],
    {
        "merged with another field": Use(_merge(_GRACE), frees=LIMITS),
        "patched in another field": Use(
            _overlay(_patches("- {op: add, path: /metadata/annotations, value: {a: b}}")),
            frees=NO_LIFETIME,
        ),
        "key patched": Use(_overlay(_RAISE), LIMITS),
        "key patched by an excluded overlay": Use(_overlay(_RAISE), LIMITS, excluded=("prod/**",)),
        "key patched by a component": Use(
            _overlay("components: [../big]") | {"big/kustomization.yaml": _COMPONENT + _RAISE},
            LIMITS,
        ),
        "key patched by Flux": Use({"flux/nodes.yaml": _FLUX + indent(_RAISE, "  ")}, LIMITS),
        "key patched by Argo CD": Use({"argo/nodes.yaml": _ARGO + indent(_RAISE, " " * 6)}, LIMITS),
        "key moved by a patch": Use(
            _overlay(_patches("- {op: move, from: /spec/limts, path: /spec/limits}")), LIMITS
        ),
        "value in a variable": Use(
            _overlay(_VARIABLE) | {"base/job.yaml": JOB % "$(WAIT)"},
            WAIT,
            edits={"base/kustomization.yaml": ("notes.yaml", "job.yaml")},
            is_opaque=True,
        ),
        "key deleted by a merge": Use(_merge("{limts: null}"), LIMITS),
        "value tested": Use(
            _overlay(_patches("- {op: test, path: /spec/weight, value: '10'}")), WEIGHT
        ),
        "label selected": Use(_merge(_GRACE, "labelSelector: tier=front"), LABELS),
        "value copied to nodes": Use(
            _overlay(_copy(POLICY.field, "EC2NodeClass", "spec.tags.policy")), POLICY
        ),
        "value copied to another kind": Use(
            _overlay(_copy(WAIT.field, "ConfigMap", "data.wait")), WAIT
        ),
        "file in a generator": Use(
            _overlay("configMapGenerator: [{name: copy, files: [../base/pool.yaml]}]"),
            sealed=("base/pool.yaml",),
        ),
        "unit in a generator": Use(
            _overlay(f"configMapGenerator: [{{name: unit, files: [../{UNIT}]}}]")
            | {UNIT: UNIT_TEXT},
            sealed=(UNIT,),
        ),
        "encrypted": Use(edits={"base/pool.yaml": _SEALED}, sealed=("base/pool.yaml",)),
    },
)
