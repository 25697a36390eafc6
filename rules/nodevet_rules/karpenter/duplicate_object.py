from nodevet.api import Deployment, Finding, Findings, KarpenterObject, Maker, Rule, Severity, Text

RULE = Rule("duplicate-object", Severity.WARNING, "One file defines a pool or class twice")


@RULE.on(Deployment)
def check(deployment: Deployment) -> Findings:
    # Keyed by the text that was read: two here-documents in one script are applied apart.
    earliest: dict[tuple[Text, str, str], KarpenterObject] = {}
    for one in (*deployment.pools, *deployment.classes):
        document = one.document
        # Two Terraform resources may go to two clusters, and two arms of a condition to one each.
        may_be_apart = document.conditional or document.made_by is Maker.TERRAFORM
        if one.name is None or may_be_apart or one.fragment or one.patch:
            continue
        first = earliest.setdefault((document.root.source, one.kind, one.name), one)
        if first.document.root.start != document.root.start:
            yield Finding(
                one.span,
                f"{one.label} is defined twice in one file, so only one of the two can exist.",
                f"Rename or remove one. A namespace does not set them apart: {one.kind} is "
                "cluster-scoped.",
                related=[*first.places("first defined here"), *one.document.shaped_by],
            )
