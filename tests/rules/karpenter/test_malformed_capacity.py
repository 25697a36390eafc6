"""A value of the wrong type, anywhere in a pool or class, crashes no rule."""

import copy
import json

import pytest
import yaml

from tests.support.capacity import beta_pool, disks, pool, provisioner

KUBELET = (
    "{maxPods: 110, podsPerCore: 8, kubeReserved: {memory: 1Gi}, systemReserved: {memory: 1Gi},"
    " evictionHard: {memory.available: 5%}, evictionSoft: {nodefs.available: 9%}}"
)
POOL = pool(
    "type In t3.micro m5.large +2; cpu Gt 1; capacity In spot",
    labels="{team: web}",
    template="taints: [{key: a, value: b, effect: NoSchedule}]",
    spec="weight: 3\nlimits: {cpu: 10, memory: 10Gi}",
)
CLASS = disks(
    "xvda 30Gi root volumeType:st1 iops:5 encrypted:false",
    alias="bottlerocket",
    more=f"kubelet: {KUBELET}\ninstanceProfile: a\nmetadataOptions: {{httpTokens: optional}}",
    user_data="a = 1",
)
OLDER = (beta_pool("size In large", template=f"kubelet: {KUBELET}"), provisioner("cpu Lt 9"))


def places(data, path):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from places(data[key], (*path, key))


def with_value(document, path, value):
    changed = holder = copy.deepcopy(document)
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    return changed


@pytest.mark.parametrize(
    "value",
    [None, True, -3, 1e300, "", "9" * 5000, "${X}", [[]], {"a": {}}],
    ids=lambda value: repr(value)[:9],
)
def test_every_field_may_hold_anything(lint, value):
    documents = [yaml.safe_load(text) for text in (POOL, CLASS, *OLDER)]
    files = {}
    for document in documents:
        for path in places(document["spec"], ("spec",)):
            changed = with_value(document, path, value)
            rival = {**documents[0], "metadata": {"name": "rival"}}
            partner = documents[0] if document is documents[1] else documents[1]
            files[f"{len(files)}/nodes.yaml"] = "\n---\n".join(
                map(json.dumps, (changed, rival, partner))
            )
    report = lint(files, "--ignore", "schema-violation,unknown-field")  # a crash fails in `lint`
    assert len(report.of("unsafe-metadata-options")) > len(files) / 2
