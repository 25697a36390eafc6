"""Older pools, workloads and Karpenter releases for tests to vary. Arguments are flow YAML."""

from nodevet.core.versions import Version, Versions
from nodevet.engine.workspace import Request, Workspace
from tests.support.manifests import node_pool
from tests.support.running import write_files


def scan_of(project, files, karpenter=""):
    write_files(project, files)
    versions = Versions(None, Version.parse(karpenter))
    return Workspace(Request([str(project)], versions=versions)).scan()


def manifest(api, kind, name, spec, metadata=""):
    return (
        f"apiVersion: {api}\nkind: {kind}\nmetadata: {{name: {name}, {metadata}}}\nspec: {spec}\n"
    )


def beta_pool(**parts):
    return node_pool(**parts).replace("karpenter.sh/v1", "karpenter.sh/v1beta1")


def auto_mode_pool(**parts):
    pool = node_pool(**parts).replace("group: karpenter.k8s.aws", "group: eks.amazonaws.com")
    return pool.replace("EC2NodeClass", "NodeClass")


def provisioner(more=""):
    spec = f"{{providerRef: {{name: default}}, {more}}}"
    return manifest("karpenter.sh/v1alpha5", "Provisioner", "old", spec)


def pool_patch(spec="{weight: 1}"):
    return manifest("karpenter.sh/v1", "NodePool", "web", spec)


def budgeted_pool(*budgets, disruption="consolidateAfter: 1m", spec=""):
    listed = ", ".join(f"{{{budget}}}" for budget in budgets)
    return node_pool(spec=f"disruption: {{{disruption}, budgets: [{listed}]}}\n{spec}")


def window(nodes, schedule, duration, more=""):
    return f'nodes: "{nodes}", schedule: "{schedule}", duration: "{duration}", {more}'


def workload(name="app", *, metadata="", pod_metadata="", pod_spec="", replicas=1):
    labels = "" if "labels" in pod_metadata else f"labels: {{app: {name}}}, "
    containers = "containers: [{image: app}]"
    pod = f"{{metadata: {{{labels}{pod_metadata}}}, spec: {{{containers}, {pod_spec}}}}}"
    spec = f"{{replicas: {replicas}, selector: {{}}, template: {pod}}}"
    return manifest("apps/v1", "Deployment", name, spec, metadata)


def release(settings="", *, values="", version="1.14.1", partial=False):
    """A Flux release of Karpenter. It is partial if it does not name its cluster."""
    cluster = "" if partial else "clusterName: shop, "
    chart = f'{{spec: {{chart: karpenter, version: "{version}"}}}}'
    spec = f"{{chart: {chart}, values: {{settings: {{{cluster}{settings}}}, {values}}}}}"
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "karpenter", spec)
