"""Pools, classes and their neighbours, and the paths in them."""

from collections.abc import Iterator
from random import Random
from typing import Any

from tools.oracles.kustomize.writing import Raw, scalar

Object = dict[str, Any]
Path = tuple[str | int, ...]

API_VERSIONS = {
    "NodePool": "karpenter.sh/v1",
    "EC2NodeClass": "karpenter.k8s.aws/v1",
    "ConfigMap": "v1",
    "Deployment": "apps/v1",
}
KEYS = ("team", "tier", "example.com/spot", "on", "size")
REQUIREMENTS = ("karpenter.k8s.aws/instance-generation", "generation", "kubernetes.io/arch")


def pairs(random: Random) -> dict[str, Any]:
    keys = random.sample(KEYS, random.randint(1, 3))
    return {key: None if random.random() < 0.04 else scalar(random) for key in keys}


def requirement(random: Random) -> Object:
    values = [scalar(random) for _ in range(random.randint(1, 2))]
    return {"key": Raw(random.choice(REQUIREMENTS)), "operator": "In", "values": values}


def new_object(random: Random, kind: str, name: str) -> Object:
    def some(fields: Object) -> Object:
        return {key: one for key, one in fields.items() if random.random() < 0.65}

    metadata = {"name": Raw(name), **some({"labels": pairs(random), "annotations": pairs(random)})}
    if random.random() < 0.1:
        metadata["namespace"] = random.choice(("default", "nodes"))
    made = {"apiVersion": Raw(API_VERSIONS[kind]), "kind": Raw(kind), "metadata": metadata}
    if kind == "ConfigMap":
        return made | {"data": pairs(random)}
    if kind == "Deployment":
        return made | {"spec": {"replicas": 2, "template": {"metadata": {"labels": {"a": "b"}}}}}
    if kind == "EC2NodeClass":
        optional = {
            "tags": pairs(random),
            "kubelet": {"maxPods": scalar(random), "kubeReserved": {"cpu": scalar(random)}},
            "userData": "#!/bin/bash\necho a-b\n",
        }
        terms = [{"alias": Raw("al2023@v20260714")}]
        return made | {
            "spec": {"role": scalar(random), "amiSelectorTerms": terms, **some(optional)}
        }
    inner = {
        "nodeClassRef": {"kind": "EC2NodeClass", "name": Raw(name)},
        "requirements": [requirement(random) for _ in range(random.randint(1, 3))],
        "expireAfter": scalar(random),
    }
    template = {"spec": inner, **some({"metadata": {"labels": pairs(random)}})}
    optional = {"weight": scalar(random), "limits": {"cpu": scalar(random)}, "disruption": {}}
    return made | {"spec": {"template": template, **some(optional)}}


def places(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield all that is inside an object, but for what identifies it."""
    inner = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for step, one in inner:
        below = (*path, step)
        if below not in (
            ("apiVersion",),
            ("kind",),
            ("metadata", "name"),
            ("metadata", "namespace"),
        ):
            if len(below) > 1:
                yield below, one
            yield from places(one, below)


def like(random: Random, old: Any) -> Any:
    """Return another value for a place, nearly always of the same sort."""
    if random.random() < 0.012:
        old = random.choice(({}, [], None))
    if isinstance(old, dict):
        kept = {key: like(random, one) for key, one in old.items() if random.random() < 0.5}
        return kept or pairs(random)
    if isinstance(old, list):
        return [like(random, random.choice(old or [None])) for _ in range(random.randint(1, 2))]
    return scalar(random)
