"""Flux and Argo CD objects for tests to vary. `spec` is YAML in flow style, without its braces."""

from tests.support.manifests import node_pool

TTL = ("spec", "template", "spec", "expireAfter")


def _object(api_version, kind, name, body):
    return f"---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\n{body}\n"


def flux(path, spec="", name="nodes", source="flux-system"):
    body = f"spec: {{path: '{path}', sourceRef: {{kind: GitRepository, name: {source}}}, {spec}}}"
    return _object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, body)


def helm_release(spec, name="karpenter"):
    return _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, f"spec: {{{spec}}}")


def karpenter(version, spec=""):
    return helm_release(f"chart: {{spec: {{chart: karpenter, version: {version}}}}}, {spec}")


def application(source, spec="", name="nodes"):
    body = f"spec: {{source: {{{source}}}, {spec}}}"
    return _object("argoproj.io/v1alpha1", "Application", name, body)


def application_set(generator, name, source):
    template = f"{{metadata: {{name: '{name}'}}, spec: {{source: {{{source}}}}}}}"
    body = f"spec: {{generators: [{generator}], template: {template}}}"
    return _object("argoproj.io/v1alpha1", "ApplicationSet", "fleet", body)


def config_map(name, data):
    return _object("v1", "ConfigMap", name, f"data: {{{data}}}")


def ttl_patch(value, target="kind: NodePool"):
    operation = f"{{op: add, path: /{'/'.join(TTL)}, value: {value}}}"
    return f"patches: [{{target: {{{target}}}, patch: '- {operation}'}}]"


def git_repository(name, url, spec=""):
    body = f"spec: {{url: '{url}', {spec}}}"
    return _object("source.toolkit.fluxcd.io/v1", "GitRepository", name, body)


def pool_chart(folder="chart", values="ttl: 24h"):
    """A chart of one pool, whose `expireAfter` is the value `ttl`."""
    return {
        f"{folder}/Chart.yaml": "name: pools\nversion: 1.0.0\n",
        f"{folder}/values.yaml": values,
        f"{folder}/templates/pool.yaml": node_pool(template="expireAfter: {{ .Values.ttl }}"),
    }
