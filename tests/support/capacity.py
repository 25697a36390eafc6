"""Short ways to write requirements, and objects of the older and other APIs."""

import json

from tests.support.lifecycle import scan_of
from tests.support.manifests import node_class, node_pool

_KEYS = {
    "arch": "kubernetes.io/arch",
    "os": "kubernetes.io/os",
    "type": "node.kubernetes.io/instance-type",
    "capacity": "karpenter.sh/capacity-type",
    "zone": "topology.kubernetes.io/zone",
}
_EC2_REF = "group: karpenter.k8s.aws\n        kind: EC2NodeClass"


def entry(line):
    """`family In m5 c5`. `.cpu` is Auto Mode's label, `=team` is just `team`, `+3` is minValues."""
    key, operator, *values = line.split()
    if key[0] in ".=":
        key = key[1:] if key[0] == "=" else f"eks.amazonaws.com/instance-{key[1:]}"
    elif "/" not in key:
        key = _KEYS.get(key, f"karpenter.k8s.aws/instance-{key}")
    least = f", minValues: {values.pop()[1:]}" if values and values[-1][0] == "+" else ""
    return f'{{key: "{key}", operator: {operator}, values: {json.dumps(values)}{least}}}'


def entries(lines):
    """Requirements, separated by `;`, as a YAML block list. `...` is a templated line."""
    parts = [part.strip() for part in lines.split(";") if part.strip()]
    return "\n".join("${more}" if one == "..." else f"- {entry(one)}" for one in parts) or "[]"


def pool(lines="", *, labels=None, **more):
    text = node_pool(requirements=entries(lines), **more)
    metadata = f"    metadata:\n      labels: {labels}\n" if labels else ""
    return text.replace("  template:\n", f"  template:\n{metadata}", 1)


def auto_pool(lines="", **more):
    return pool(lines, **more).replace(
        _EC2_REF, "group: eks.amazonaws.com\n        kind: NodeClass"
    )


def azure_pool(lines="", **more):
    foreign = "group: karpenter.azure.com\n        kind: AKSNodeClass"
    return pool(lines, **more).replace(_EC2_REF, foreign)


def beta_pool(lines="", **more):
    text = pool(lines, **more).replace("karpenter.sh/v1\n", "karpenter.sh/v1beta1\n")
    return text.replace(f"        {_EC2_REF}\n", "")


def beta_class(family):
    return (
        "apiVersion: karpenter.k8s.aws/v1beta1\nkind: EC2NodeClass\nmetadata: {name: default}\n"
        f"spec:\n  amiFamily: {family}\n  role: node\n  subnetSelectorTerms: [{{id: subnet-1}}]\n"
        "  securityGroupSelectorTerms: [{id: sg-1}]\n"
    )


def provisioner(lines="", spec=""):
    listed = ", ".join(entry(part) for part in lines.split(";") if part)
    return (
        "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: old}\n"
        f"spec:\n  providerRef: {{name: default}}\n  requirements: [{listed}]\n  {spec}\n"
    )


def node_template(spec=""):
    return (
        "apiVersion: karpenter.k8s.aws/v1alpha1\nkind: AWSNodeTemplate\nmetadata: {name: default}\n"
        f"spec:\n  subnetSelector: {{a: b}}\n  securityGroupSelector: {{a: b}}\n  {spec}\n"
    )


def together(*documents):
    return {"nodes.yaml": "---\n".join(documents)}


def capacities(folder, *documents, karpenter=""):
    """Scan the documents, and return what each pool among them can launch."""
    return [one.capacity for one in scan_of(folder, together(*documents), karpenter).pools]


def disks(*mappings, alias="al2023", more="", **others):
    """A class with mappings like `xvda 20Gi iops:3000`; `root` sets rootVolume."""
    items = []
    for mapping in mappings:
        device, size, *words = mapping.split()
        ebs = "".join(f", {word.replace(':', ': ')}" for word in words if word != "root")
        root = ", rootVolume: true" if "root" in words else ""
        items.append(f"{{deviceName: /dev/{device}{root}, ebs: {{volumeSize: {size}{ebs}}}}}")
    others.setdefault("ami", f"alias: {alias}@latest")
    return node_class(spec=f"blockDeviceMappings: [{', '.join(items)}]\n{more}", **others)


def kubelet_class(settings, alias="al2023", **others):
    others.setdefault("ami", f"alias: {alias}@latest")
    return node_class(spec=f"kubelet: {settings}", **others)
