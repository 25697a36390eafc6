from nodevet.api import Finding, Findings, KarpenterObject, Pinned, Rule, Severity

RULE = Rule(
    "deprecated-api",
    Severity.WARNING,
    "An object uses an API that Karpenter has dropped",
    upkeep=True,
)


# The releases in which each API was superseded, and then removed.
_ALPHA, _BETA = ((0, 32), (0, 33)), ((1, 0), (1, 1))
_RETIRED = {
    "karpenter.sh/v1alpha5": _ALPHA,
    "karpenter.k8s.aws/v1alpha1": _ALPHA,
    "karpenter.sh/v1beta1": _BETA,
    "karpenter.k8s.aws/v1beta1": _BETA,
}
_MIGRATIONS = {
    "Provisioner": "Rewrite it as a NodePool, by way of v1beta1: most fields move under "
    "`spec.template`, and expiry and consolidation become the default.",
    "AWSNodeTemplate": "Rewrite it as an EC2NodeClass, by way of v1beta1: selectors become lists "
    "of terms, and in v1 the metadata hop limit falls to 1, which cuts pods off from IMDS.",
    "NodePool": "Migrate it to v1: `expireAfter` moves to `spec.template.spec` and `kubelet` to "
    "the class, `nodeClassRef` needs `group` and `kind`, and `WhenUnderutilized` becomes "
    "`WhenEmptyOrUnderutilized`.",
    "EC2NodeClass": "Migrate it to v1: `amiSelectorTerms` is required, the Ubuntu family is gone, "
    "and the metadata hop limit falls to 1, which cuts pods off from IMDS.",
}


@RULE.on(KarpenterObject)
def check(subject: KarpenterObject) -> Findings:
    api = subject.written.get("apiVersion")
    retirement, karpenter = _RETIRED.get(api.string or ""), subject.karpenter
    if retirement is None or subject.kind not in _MIGRATIONS or subject.document.inferred:
        return
    superseded_in, removed_in = retirement
    # The controller must be upgraded before its objects can be, so that upgrade is not to blame.
    is_current = karpenter and karpenter.minor < superseded_in
    if (is_current and not subject.deployment.scan.options.is_base) or _is_fallback(subject):
        return
    opening = f"{subject.label} uses `{api.string}`, which Karpenter"
    remedy = f"{_MIGRATIONS[subject.kind]} Do not just change the version."
    # The way to v1 leads through v1beta1. Losing an API is a step back, whichever it is.
    removal = ".".join(map(str, removed_in))
    is_served = not karpenter or karpenter.minor < removed_in
    pinned = Pinned("api", f"{is_served:d}.{removal}")
    # A patch is never sent to the server, and a template may choose its arm by the version.
    is_applied = not subject.patch and not subject.document.conditional
    if karpenter and not is_served and is_applied:
        message = f"{opening} {karpenter.described} no longer serves, so it cannot be applied."
        yield Finding(api.span, message, remedy, karpenter.at_most(Severity.ERROR), pinned=pinned)
    else:
        message = f"{opening} no longer serves from {removal} on."
        yield Finding(api.span, message, remedy, pinned=pinned)


def _is_fallback(subject: KarpenterObject) -> bool:
    """Whether another arm of its template makes the same object on a current API."""
    return subject.document.conditional and any(
        (other.kind, other.name, other.version) == (subject.kind, subject.name, "v1")
        and other.document.conditional
        and _home(other) == _home(subject)
        for other in subject.deployment.objects
    )


def _home(one: KarpenterObject) -> str:
    return one.written.get("kind").key_span.path
