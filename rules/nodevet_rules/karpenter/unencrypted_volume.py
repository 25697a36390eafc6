from nodevet.api import Finding, Findings, Mapping, NodeClass, Rule, Severity
from nodevet_rules.karpenter._remedies import REPLACES_NODES

RULE = Rule(
    "unencrypted-volume", Severity.NOTE, "A volume does not ask for encryption", security=True
)


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    for volume in node_class.volumes.listed:
        ebs = volume.ebs
        encrypted = ebs.get("encrypted")
        is_off = encrypted.boolean is False or encrypted.absent
        if not is_off or not (ebs.absent or isinstance(ebs, Mapping)):
            continue
        if not any(ebs.get(field).present for field in ("kmsKeyID", "snapshotID")):
            yield Finding(
                volume.mapping.span if ebs.absent else encrypted.span,
                f"{node_class.label} does not ask to encrypt {volume.label}, so that is left to "
                "the account's default and the AMI.",
                "Set `ebs.encrypted: true`: any mapping replaces Karpenter's encrypted default "
                f"disks. {REPLACES_NODES}",
            )
