from nodevet.api import OS, Finding, Findings, Image, NodeClass, Rule, Severity
from nodevet.api.wording import quoted

RULE = Rule("unusable-ami-selector", Severity.ERROR, "An AMI selector can give no working node")

_FIRST_WITH_WINDOWS_2025 = (1, 35)


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    for image in node_class.images:
        yield from (_alias if image.form == "alias" else _other_system)(node_class, image)


def _other_system(node_class: NodeClass, image: Image) -> Findings:
    family = node_class.family
    # Ubuntu's user data calls the same bootstrap script as AL2's.
    if not family or image.os in (None, family) or (family, image.os) == (OS.UBUNTU, OS.AL2):
        return
    if not node_class.spec.get("launchTemplate").present:
        yield Finding(
            image.text.span(),
            f"{node_class.label} selects the {image.os} image {quoted(image.text.value)} but gets "
            f"user data for family {family}, so its instances start and never join the cluster.",
            f"Set `amiFamily: {image.os}`, or select an image of family {family}. Karpenter then "
            "replaces any nodes of the class.",
        )


def _alias(node_class: NodeClass, image: Image) -> Findings:
    alias, version = image.text.value, node_class.kubernetes
    if not image.can_name_release:
        form = "`v1.57.0`" if image.os is OS.BOTTLEROCKET else "`v20260714`, with the `v`"
        yield Finding(
            (image.alias_version or image.text).span(),
            f"{node_class.label} has the alias {quoted(alias)}, whose version can name no "
            f"{image.os} release, so it finds no AMI and no node launches.",
            f"Give one whole release in the form {form}. Wildcards do not work.",
        )
    elif alias == "windows2025@latest" and version and version.minor < _FIRST_WITH_WINDOWS_2025:
        yield Finding(
            image.text.span(),
            f"{node_class.label} selects Windows Server 2025, which has no AMI for Kubernetes "
            f"{version.described}, so no node launches.",
            "Use `windows2022@latest` until the cluster runs 1.35.",
            version.at_most(Severity.ERROR),
        )
