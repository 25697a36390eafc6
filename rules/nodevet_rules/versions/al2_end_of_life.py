from nodevet.api import OS, Finding, Findings, Image, NodeClass, Rule, Severity, Span
from nodevet.api.support import today_of
from nodevet_rules.versions._al2 import ANY_AL2, NO_AL2, lacking_al2, support_ends
from nodevet_rules.versions._remedies import replaces_nodes

RULE = Rule("al2-end-of-life", Severity.WARNING, "A class selects Amazon Linux 2", upkeep=True)

_REMEDY = "Move to AL2023 or Bottlerocket, and port the user data."


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    images = node_class.images
    if node_class.spec.get("launchTemplate").present:
        return
    if named := [image for image in images if image.os is OS.AL2]:
        findings = (_selected(node_class, image, image.text.span()) for image in named)
        yield max(findings, key=lambda finding: finding.severity or Severity.WARNING)
    elif node_class.family is OS.AL2:
        family = node_class.spec.get("amiFamily")
        span = family.span if family.present else node_class.span
        if node_class.takes_default_image:
            yield _selected(node_class, None, span)
        elif images and all(map(_reveals_nothing, images)):
            yield Finding(
                span,
                f"{node_class.label} has family AL2, so its AMIs are likely Amazon Linux 2, "
                f"{support_ends(today_of(node_class.deployment.scan))}.",
                _REMEDY + replaces_nodes(node_class.launch),
                Severity.NOTE,
                pinned=ANY_AL2,
            )


def _selected(node_class: NodeClass, image: Image | None, span: Span) -> Finding:
    unsupported = Severity.WARNING, support_ends(today_of(node_class.deployment.scan))
    lack = lacking_al2(node_class.launch, image)
    severity, clause = lack or unsupported
    message = f"{node_class.label} selects Amazon Linux 2, {clause}."
    remedy = _REMEDY + replaces_nodes(node_class.launch)
    return Finding(span, message, remedy, severity, pinned=NO_AL2 if lack else ANY_AL2)


def _reveals_nothing(image: Image) -> bool:
    texts = (node.text.value.lower() for node in image.node.walk() if node.text)
    return image.os is None and not any("ubuntu" in text for text in texts)
