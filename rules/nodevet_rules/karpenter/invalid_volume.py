from nodevet.api import OS, Finding, Findings, NodeClass, Rule, Severity
from nodevet.api.capacity import Volume
from nodevet.api.wording import quoted
from nodevet_rules.karpenter._remedies import REPLACES_NODES

RULE = Rule("invalid-volume", Severity.ERROR, "EC2 refuses a volume's settings")

# Each setting, the types that refuse it, and those that take it.
_TUNING = (
    ("iops", ("gp2", "st1", "sc1", "standard"), "`gp3`, `io1` or `io2`"),
    ("throughput", ("gp2", "io1", "io2", "st1", "sc1", "standard"), "`gp3`"),
)
_LEAST_GIB = {"st1": 125, "sc1": 125}
_IMAGES = {
    OS.AL2023: (20, "the AL2023 image"),
    OS.BOTTLEROCKET: (4, "Bottlerocket's NVIDIA image, which the alias includes"),
}


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    for volume in node_class.volumes.listed:
        yield from _unfit_for_type(node_class, volume)
        yield from _smaller_than_image(node_class, volume)


def _unfit_for_type(node_class: NodeClass, volume: Volume) -> Findings:
    kind = volume.ebs.get("volumeType").string or ""
    for field, refusing, taking in _TUNING:
        if kind in refusing and (written := volume.ebs.get(field)).integer:
            yield Finding(
                written.span,
                f"{node_class.label} sets `{field}` on {volume.label}, whose type `{kind}` takes "
                "none, so EC2 refuses every launch.",
                f"Remove `{field}`, or use {taking}. {REPLACES_NODES}",
            )
    if volume.gib and volume.gib < (least := _LEAST_GIB.get(kind, 0)):
        yield Finding(
            volume.size.span,
            f"{node_class.label} gives {volume.label} {volume.gib} GiB, and its type `{kind}` "
            f"starts at {least}, so EC2 refuses every launch.",
            f"Use at least `{least}Gi`, or `gp3`. {REPLACES_NODES}",
        )


def _smaller_than_image(node_class: NodeClass, volume: Volume) -> Findings:
    alias = node_class.alias
    if alias is None or alias.os not in _IMAGES or volume.device != "/dev/xvda":
        return
    least, image = _IMAGES[alias.os]
    if volume.gib and volume.gib < least and volume.ebs.get("snapshotID").absent:
        yield Finding(
            volume.size.span,
            f"{node_class.label} gives {volume.label} {quoted(volume.size.plain())}, which is "
            f"{volume.gib} GiB and below the {least} GiB of {image}, so launches can fail.",
            f"Use at least `{least}Gi`. {REPLACES_NODES}",
            Severity.WARNING,
        )
