import pytest

from tests.support.capacity import (
    disks,
    together,
)
from tests.support.manifests import node_class

RULE = "unencrypted-volume"


@pytest.mark.parametrize(
    ("document", "underlined"),
    [
        (disks("xvda 20Gi", "xvdb 20Gi encrypted:false"), ["ebs", "false"]),
        (disks("xvda 20Gi encrypted:true"), []),
        (disks("xvda 20Gi encrypted:${ENCRYPT}"), []),
        (disks("xvda 20Gi kmsKeyID:${KEY}", "xvdb 20Gi snapshotID:snap-1"), []),
        (node_class(spec="blockDeviceMappings: [7, {deviceName: /dev/xvda, ebs: big}]"), []),
        (node_class(), []),
    ],
)
def test_each_mapping_must_ask_for_encryption(lint, document, underlined):
    assert lint(together(document)).underlined(RULE) == underlined


def test_nothing_is_missing_from_a_fragment(lint):
    whole = disks("xvda 20Gi", "xvdb 20Gi encrypted:false")
    fragment = whole.replace("  subnetSelectorTerms: [{id: subnet-1}]\n", "")
    assert lint(together(fragment)).underlined(RULE) == ["false"]
