import pytest

from tests.support.capacity import (
    disks,
    together,
)

RULE = "invalid-volume"


@pytest.mark.parametrize(
    ("document", "graded"),
    [
        (
            disks("xvda 60Gi volumeType:gp2 iops:3000 throughput:125"),
            [("error", "3000"), ("error", "125")],
        ),
        (disks("xvda 60Gi volumeType:io2 iops:3000 throughput:0"), []),
        (disks("xvda 60Gi volumeType:gp3 iops:3000 throughput:125"), []),
        (disks("xvda 60Gi iops:3000 throughput:125"), []),
        (disks("xvda 60Gi volumeType:${TYPE} throughput:125"), []),
        (disks("xvdb 125G volumeType:st1", "xvdc 125Gi volumeType:sc1"), [("error", "125G")]),
        (disks("xvda 20G"), [("warning", "20G")]),
        (disks("xvda 21G", "xvdb 1Gi"), []),
        (disks("xvda 10Gi snapshotID:snap-1"), []),
        (disks("xvda 10Gi", ami="id: ami-1", family="AL2023"), []),
        (disks("xvda 3Gi", alias="bottlerocket"), [("warning", "3Gi")]),
        (disks("xvda 4G", alias="bottlerocket"), []),
    ],
)
def test_each_setting_that_ec2_refuses_is_underlined(lint, document, graded):
    assert lint(together(document)).graded(RULE) == graded
