from nodevet.api import OS, Finding, Findings, NodeClass, Rule, Severity
from nodevet_rules.karpenter._remedies import REPLACES_NODES

RULE = Rule(
    "wrong-volume-device", Severity.WARNING, "Disk space is on a device that pods do not use"
)

_OS_DISK, _DATA_DISK = "/dev/xvda", "/dev/xvdb"
_LARGEST_OS_DISK_GIB = 20
_ROOT_DEVICES = {OS.AL2: "/dev/xvda", OS.AL2023: "/dev/xvda", OS.WINDOWS: "/dev/sda1"}


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    policy = node_class.spec.get("instanceStorePolicy")
    if policy.unknown or policy.string == "RAID0" or not node_class.volumes.listed:
        return
    if node_class.family is OS.BOTTLEROCKET:
        yield from _large_os_disk(node_class)
        yield from _os_disk_as_root(node_class)
    elif node_class.family:
        yield from _root_unlisted(node_class)


def _large_os_disk(node_class: NodeClass) -> Findings:
    volumes = node_class.volumes
    system, data = volumes.on(_OS_DISK), volumes.on(_DATA_DISK)
    if system is None or system.gib is None or system.gib <= _LARGEST_OS_DISK_GIB:
        return
    if volumes.omit(_DATA_DISK) or (data and data.gib and data.gib < system.gib):
        yield Finding(
            system.size.span,
            f"{node_class.label} gives {system.gib:,} GiB to `{_OS_DISK}`, which Bottlerocket "
            f"cannot use for images or pods: they go on `{_DATA_DISK}`, which "
            + (f"has {data.gib:,} GiB." if data else "keeps the AMI's size."),
            f"Give `{_OS_DISK}` `4Gi`, and the space to `{_DATA_DISK}`. {REPLACES_NODES}",
        )


def _os_disk_as_root(node_class: NodeClass) -> Findings:
    system = node_class.volumes.on(_OS_DISK)
    if system and (flag := system.mapping.get("rootVolume")).boolean:
        yield Finding(
            flag.span,
            f"{node_class.label} marks Bottlerocket's OS disk `{_OS_DISK}` as `rootVolume`, so "
            "Karpenter takes its size for the pods' storage and may find that nothing fits.",
            f"Move the flag to `{_DATA_DISK}`, or remove it. {REPLACES_NODES}",
        )


def _root_unlisted(node_class: NodeClass) -> Findings:
    alias, volumes = node_class.alias, node_class.volumes
    root = _ROOT_DEVICES.get(alias.os) if alias and alias.os else None
    # User data may mount the listed disks where they are needed.
    if alias and root and volumes.omit(root) and node_class.spec.get("userData").absent:
        first = volumes.listed[0]
        yield Finding(
            first.mapping.get("deviceName").span,
            f"{node_class.label} has no mapping for `{root}`, the root disk of {alias.os}, so that "
            f"keeps the AMI's size and nothing mounts {first.label}.",
            f"Name the device `{root}`. {REPLACES_NODES}",
        )
