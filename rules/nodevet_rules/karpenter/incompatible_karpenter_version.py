from nodevet.api import Controller, Finding, Findings, Pinned, Rule, Severity
from nodevet.api.lifecycle import incompatibility

RULE = Rule(
    "incompatible-karpenter-version",
    Severity.WARNING,
    "A Karpenter release does not support the cluster's version",
)


@RULE.on(Controller)
def check(controller: Controller) -> Findings:
    karpenter, kubernetes = controller.pinned, controller.kubernetes
    if not karpenter or not kubernetes or not (found := incompatibility(karpenter, kubernetes)):
        return
    supported = found.supported
    if kubernetes.minor < supported.oldest.minor:
        remedy = f"Upgrade the cluster to {supported.oldest} before Karpenter."
    else:
        target = f"{found.first_fit} or later" if found.first_fit else "a release that supports it"
        remedy = f"Upgrade Karpenter to {target} before the cluster."
    yield Finding(
        controller.release.version.span,
        f"{controller.label} is version {karpenter}, which supports Kubernetes {supported.oldest} "
        f"to {supported.newest}, so on {kubernetes.described} it "
        f"{'panics at start-up' if found.panics else 'runs unsupported'}.",
        remedy,
        kubernetes.at_most(Severity.ERROR if found.panics else Severity.WARNING),
        pinned=Pinned("karpenter", str(karpenter))
        if kubernetes.minor > supported.newest.minor
        else None,
    )
