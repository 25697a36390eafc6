import pytest

from tests.support.capacity import (
    disks,
    together,
)

RULE = "wrong-volume-device"


def bottlerocket(*mappings, **more):
    return disks(*mappings, alias="bottlerocket", **more)


@pytest.mark.parametrize(
    ("document", "underlined"),
    [
        (bottlerocket("xvda 21Gi"), ["21Gi"]),
        (bottlerocket("xvda 100Gi", "xvdb 99Gi"), ["100Gi"]),
        (bottlerocket("xvda 4Gi root", "xvdb 99Gi"), ["true"]),
        (bottlerocket("xvda 20Gi"), []),
        (bottlerocket("xvda 100Gi", "xvdb 100Gi root"), []),
        (bottlerocket("xvda 100Gi", "xvdb ${SIZE}"), []),
        (bottlerocket("xvda 100Gi", "${DEVICE} 200Gi"), []),
        (bottlerocket("xvda 100Gi", more="instanceStorePolicy: RAID0"), []),
        (bottlerocket("xvda 100Gi", family="Custom"), []),
        (disks("sda1 100Gi"), ["/dev/sda1"]),
        (disks("xvda 100Gi", alias="windows2022"), ["/dev/xvda"]),
        (disks("xvda 100Gi", "xvdb 100Gi"), []),
        (disks("xvdb 100Gi", user_data="mount /dev/xvdb /data"), []),
        (disks("sda1 100Gi", ami="name: ubuntu-eks/*", family="AL2"), []),
        (disks(), []),
    ],
)
def test_space_on_an_unused_device_is_underlined(lint, document, underlined):
    assert lint(together(document)).underlined(RULE) == underlined
